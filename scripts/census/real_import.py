"""Imports one module for real, in a process of its own."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from .packages import Package, census_folder

PROBE = Path(__file__).with_name("probe.py")
SECONDS_FOR_ONE_IMPORT = 600
OPENED_AT_RUN_TIME = re.compile(r"file=(\S+) \[\d+\];\s+dynamically loaded by")


@dataclass(frozen=True)
class Import:
    module: str
    messages: list[str]  # empty if the import worked
    top_imports: bool = False  # whether the top-level package imported, before the module was tried
    libraries: list[str] = field(default_factory=list)  # real paths of what it loaded, other than extension modules
    opened_by_name: list[str] = field(default_factory=list)  # file names given to dlopen
    timed_out: bool = False


def plain_variables(package: Package, home: str) -> dict[str, str]:
    """The real import and ldscope both get these, and nothing from the caller's shell."""
    return {
        "PATH": f"{package.prefix}/bin:/usr/bin:/bin",
        "HOME": home,
        "LANG": "C.UTF-8",
        "QT_QPA_PLATFORM": "offscreen",
    }


def bytecode_folder() -> Path:
    """Outside the environments, so that an import leaves them as they were installed."""
    return census_folder() / "bytecode"


@cache
def without_network() -> list[str]:
    """Some packages download files or report their use on import. This stops them where user namespaces are allowed."""
    command = ["unshare", "--user", "--map-current-user", "--net"]
    with contextlib.suppress(OSError):
        if subprocess.run([*command, "true"], capture_output=True, check=False).returncode == 0:
            return command
    return []


def import_for_real(package: Package, module: str) -> Import:
    python = [f"{package.prefix}/bin/python", "-I", "-X", f"pycache_prefix={bytecode_folder()}"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        answer, output = Path(home, "answer.json"), Path(home, "output")
        with output.open("w") as stream:
            process = subprocess.Popen(
                [*without_network(), *python, str(PROBE), module, str(answer)],
                env={**plain_variables(package, home), "LD_DEBUG": "files", "LD_DEBUG_OUTPUT": f"{home}/trace"},
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
            )
        try:
            status = process.wait(SECONDS_FOR_ONE_IMPORT)
        except subprocess.TimeoutExpired:
            return Import(module, [f"no answer in {SECONDS_FOR_ONE_IMPORT} seconds"], timed_out=True)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if not answer.exists():
            last_words = " ".join(output.read_text(errors="replace").split())[-1000:]
            return Import(module, [f"the process ended with status {status}: {last_words}"])
        trace = Path(home, f"trace.{process.pid}")
        names = OPENED_AT_RUN_TIME.findall(trace.read_text(errors="replace")) if trace.exists() else []
        return Import(module, **json.loads(answer.read_text()), opened_by_name=sorted({Path(n).name for n in names}))
