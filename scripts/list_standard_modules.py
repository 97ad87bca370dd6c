"""Writes resources/facts/python_modules.tsv from the interpreters named, which must be 3.10 or later."""

import subprocess
import sys
from pathlib import Path

TABLE = Path(__file__).resolve().parent.parent / "resources" / "facts" / "python_modules.tsv"


def main() -> None:
    names = {"__main__"}
    for python in sys.argv[1:]:
        names |= set(
            subprocess.check_output([python, "-c", "import sys; print(*sys.stdlib_module_names)"], text=True).split()
        )
    header = "# The top-level modules of Python's standard library. Written by scripts/list_standard_modules.py.\n"
    TABLE.write_text(header + "".join(f"{name}\n" for name in sorted(names)))


if __name__ == "__main__":
    main()
