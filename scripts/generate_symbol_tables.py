#!/usr/bin/env python3
"""Writes the tables in resources/facts that say which release first exported a symbol.

Give it the newest libstdc++ and glibc at hand: their version labels record their whole history. CPython has no
labels, so it needs one prefix for each minor version from 3.6 on. Uses nm; runs nothing that it inspects.
"""

import argparse
import itertools
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

FACTS = Path(__file__).resolve().parent.parent / "resources" / "facts"
GCC_5_LABELS = {"GLIBCXX": (3, 4, 21), "CXXABI": (1, 3, 9)}
GLIBC_FILES = ["libc.so.6", "libm.so.6", "libmvec.so.1"]
OLDEST_MANYLINUX_GLIBC = (2, 5)

Label = tuple[str, tuple[int, ...]]


def exports(library: Path) -> list[str]:
    command = ["nm", "--dynamic", "--defined-only", "--with-symbol-versions", str(library)]
    rows = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    return [name for _, kind, name in rows if kind != "A"]


def first_labels(libraries: Iterable[Path]) -> dict[str, Label]:
    first: dict[str, Label] = {}
    for entry in itertools.chain.from_iterable(map(exports, libraries)):
        if match := re.fullmatch(r"([^@]+)@@?([A-Z]+)_([\d.]+)", entry):
            label = (match[2], tuple(map(int, match[3].split("."))))
            first[match[1]] = min(label, first.get(match[1], label))
    return first


def dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def python_rows(prefixes: list[Path]) -> dict[str, str]:
    minors: dict[str, set[int]] = defaultdict(set)
    for prefix in prefixes:
        program = (prefix / "bin" / "python3").resolve()
        minor = int(re.findall(r"3\.(\d+)", program.name)[0])
        for binary in [program, *(prefix / "lib").glob("libpython3.*.so.1.0")]:
            for name in exports(binary):
                if re.match(r"_?Py(?!Init_)", name):
                    minors[name].add(minor)
    return {name: as_ranges(sorted(found)) for name, found in minors.items()}


def as_ranges(numbers: list[int]) -> str:
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    return ",".join(f"{start}-{end}" for start, end in zip(starts, ends, strict=True))


def write_table(name: str, meaning: str, rows: dict[str, str]) -> None:
    header = f"# {meaning}\n# Written by scripts/{Path(__file__).name}.\n"
    (FACTS / f"{name}.tsv").write_text(header + "".join(f"{key}\t{rows[key]}\n" for key in sorted(rows)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libstdcxx", type=Path, metavar="FILE")
    parser.add_argument("--glibc", type=Path, metavar="FOLDER", help="the folder that holds libc.so.6")
    parser.add_argument("--python", type=Path, nargs="+", metavar="PREFIX")
    options = parser.parse_args()
    if options.libstdcxx:
        labels = first_labels([options.libstdcxx]).items()
        rows = {name: f"{family}_{dotted(at)}" for name, (family, at) in labels if at >= GCC_5_LABELS[family]}
        write_table("libstdcxx_symbols", "A symbol of libstdc++ from GCC 5 on, and its first label.", rows)
    if options.glibc:
        labels = first_labels(options.glibc / name for name in GLIBC_FILES).items()
        rows = {name: dotted(at) for name, (_, at) in labels if at > OLDEST_MANYLINUX_GLIBC}
        write_table("glibc_symbols", "A symbol that glibc 2.5 lacks, and the first release with it on x86-64.", rows)
    if options.python:
        meaning = "A C API symbol, and the minor versions of CPython 3 that export it on Linux."
        write_table("python_symbols", meaning, python_rows(options.python))


if __name__ == "__main__":
    main()
