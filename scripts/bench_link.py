#!/usr/bin/env python3
"""Times `ldscope link` on 500 MB of archives, beside GNU ld and lld on the same command.

    ./dev exec python scripts/bench_link.py build/release/bin/ldscope

The archives are the toolchain's static LLVM libraries, and as many copies with renamed symbols as the size takes.
Exits with 1 if ldscope takes 5 s or 500 MB, or if its members differ from a linker's own map.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

MOST_SECONDS = 5
MOST_MEGABYTES = 500
PROGRAM = """
void LLVMInitializeX86Target(void), LLVMInitializeX86TargetMC(void), LLVMInitializeX86TargetInfo(void);
void LLVMRunPasses(void);
void (*volatile used)(void) = LLVMRunPasses;
int main(void) { LLVMInitializeX86TargetInfo(); LLVMInitializeX86Target(); LLVMInitializeX86TargetMC(); }
"""


def llvm_config(*arguments: str) -> list[str]:
    return subprocess.check_output(["llvm-config", "--link-static", *arguments], text=True).split()


def gather_archives(folder: Path, megabytes: int) -> list[Path]:
    archives = [Path(path) for path in llvm_config("--libfiles", "all")]
    for original in cycle(sorted(archives, key=lambda path: -path.stat().st_size)):
        if sum(path.stat().st_size for path in archives) >= megabytes * 1e6:
            break
        prefix = f"copy{len(archives)}_"
        archives.append(folder / (prefix + original.name))
        subprocess.run(["llvm-objcopy", f"--prefix-symbols={prefix}", original, archives[-1]], check=True)
    return archives


def run_once(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds and peak megabytes. The output goes to folder/out."""
    with (folder / "out").open("wb") as out:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=out)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    found_errors = child.returncode == 1 and "--need" in command
    if child.returncode != 0 and not found_errors:
        sys.exit(f"{command[0]} failed with exit code {child.returncode}")
    return seconds, usage.ru_maxrss * 1024 / 1e6


def measure(title: str, command: list[str], folder: Path, runs: int) -> bool:
    """Prints a row, and tells whether it is within the limits."""
    results = [run_once(command, folder) for _ in range(runs)]
    seconds = statistics.median(result[0] for result in results)
    megabytes = max(result[1] for result in results)
    print(f"| {title} | {seconds:.2f} s | {megabytes:.0f} MB |", flush=True)
    return seconds < MOST_SECONDS and megabytes < MOST_MEGABYTES


def mapped_members(path: Path) -> set[str]:
    with path.open(errors="replace") as lines:
        return {found for line in lines if ".a(" in line for found in re.findall(r"[^\s/()]+\.a\([^\s()]+\)", line)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ldscope", type=Path, help="the program to measure")
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    ldscope = [str(options.ldscope.resolve()), "link", "--json"]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archives = gather_archives(folder, options.megabytes)
        subprocess.run(["gcc", "-x", "c", "-c", "-", "-o", folder / "main.o"], input=PROGRAM, text=True, check=True)
        command = ["g++", "main.o", *map(str, archives), *llvm_config("--ldflags"), "-lz", "-lzstd", "-ldl", "-pthread"]
        print(f"{len(archives)} archives, {sum(path.stat().st_size for path in archives) / 1e6:.0f} MB\n")
        print("| | median time | peak memory |\n|---|---|---|")
        passed = True
        for title, needs in [
            ("ldscope link", []),
            ("ldscope link --need, found", ["--need", "amdgpu-early-inline-all"]),
            ("ldscope link --need, in no member", ["--need", "absent::name"]),
        ]:
            passed &= measure(title, [*ldscope, *needs, "--", *command], folder, options.runs)
        linkers = {"GNU ld": "-fuse-ld=bfd", "lld": "-fuse-ld=lld"}
        for title, flag in linkers.items():
            measure(f"the link itself, {title}", [*command, flag], folder, options.runs)

        print()
        for title, flag in linkers.items():
            run_once([*command, flag, "-Wl,-Map=map"], folder)
            run_once([*ldscope, "--", *command, flag], folder)
            members = json.loads((folder / "out").read_text())["members"]
            predicted = {f"{Path(one['archive']).name}({one['member']})" for one in members if one["linked"]}
            differing = predicted ^ mapped_members(folder / "map")
            print(f"{title}: {len(predicted)} of {len(members)} members linked; {len(differing)} differ from its map")
            passed &= not differing
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
