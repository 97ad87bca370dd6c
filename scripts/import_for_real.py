"""Run by an environment's own Python, for compare_with_imports.py: loads the native files of one package.

Reads {"package": NAME, "files": [[PATH, MODULE or null]]} and writes {PATH: the loader's error, or ""} to the file
that is its argument. The package is imported once, and each file is then tried in a fork of that process.
"""

import contextlib
import ctypes
import importlib
import json
import os
import signal
import sys
from pathlib import Path

SECONDS_FOR_ONE_IMPORT = 120


def try_import(module: str) -> str:
    try:
        importlib.import_module(module)
    except BaseException as error:
        return f"{type(error).__name__}: {error}"
    return ""


def load(path: str, module: str | None) -> str:
    """What Python code raises after the file has loaded, or before it is reached, is no failure of the loader."""
    error = try_import(module) if module else ""
    if "does not define module export function" in error and module and module.rpartition(".")[2] in error:
        return error
    if path in Path("/proc/self/maps").read_text():
        return ""
    try:
        ctypes.CDLL(path)
    except OSError as refusal:
        return str(refusal)
    return ""


def load_in_fork(path: str, module: str | None) -> str | None:
    """None if the process died. A library that aborts or exits with 1 was loaded: the loader does neither."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        signal.alarm(SECONDS_FOR_ONE_IMPORT)
        with contextlib.suppress(BaseException):
            os.write(writer, json.dumps(load(path, module)[:2000]).encode())
        os._exit(0)
    os.close(writer)
    _, status = os.waitpid(child, 0)
    os.set_blocking(reader, False)
    with os.fdopen(reader, "rb") as pipe:
        answer: str | None = json.loads(pipe.read() or b"null")
    gave_up = module is None and os.waitstatus_to_exitcode(status) in (1, -signal.SIGABRT)
    return "aborted" if gave_up else answer


def main() -> None:
    request = json.load(sys.stdin)
    try_import(request["package"])
    results = {}
    for path, module in request["files"]:
        result = load_in_fork(path, module)
        if result is None:
            result = load_in_fork(path, None)
        results[path] = "the process died" if result is None else result
    Path(sys.argv[1]).write_text(json.dumps(results))
    os._exit(0)


if __name__ == "__main__":
    main()
