"""Run by an environment's own Python: imports MODULE, and writes what happened to ANSWER as JSON.

    probe.py MODULE ANSWER

It imports nothing before the module, so that the process is the one that a user's `import` would meet.
"""

import os
import sys


def mapped_files() -> set[str]:
    with open("/proc/self/maps") as maps:
        lines = [line.rstrip("\n").split(None, 5) for line in maps]
    return {line[5] for line in lines if len(line) == 6 and "x" in line[1] and line[5].startswith("/")}


def messages_of(error: BaseException | None) -> list[str]:
    """The exception that was raised, and then those that led to it."""
    messages: list[str] = []
    while error is not None and len(messages) < 5:
        messages.append(f"{type(error).__name__}: {' '.join(str(error).split())}"[:4000])
        error = error.__cause__ or error.__context__
    return messages


def main() -> None:
    module, answer = sys.argv[1:]
    del sys.argv[1:]
    at_start = mapped_files()
    extensions: set[str] = set()

    def note_extension(event: str, arguments: tuple[object, ...]) -> None:
        # The event has a file name only when an extension module is loaded.
        if event == "import" and isinstance(arguments[1], str):
            extensions.add(os.path.realpath(arguments[1]))

    sys.addaudithook(note_extension)
    messages, top_imports = [], False
    try:
        __import__(module.partition(".")[0])
        top_imports = True
        __import__(module)
    except BaseException as error:
        messages = messages_of(error)
    opened = mapped_files() - at_start

    import json

    with open(answer, "w") as out:
        json.dump({"messages": messages, "top_imports": top_imports, "libraries": sorted(opened - extensions)}, out)
    os._exit(0)


if __name__ == "__main__":
    main()
