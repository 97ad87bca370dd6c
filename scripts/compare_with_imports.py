#!/usr/bin/env python3
"""Compares ldscope's verdict on each extension module and plugin in site-packages with a real load.

    scripts/make_environments.sh
    scripts/compare_with_imports.py build/release/bin/ldscope ~/.cache/ldscope/environments/{good,drift,wheels}

This runs the environments' code, which ldscope itself never does. Exits with 1 on any disagreement.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

Binary = dict[str, Any]
PROBE = Path(__file__).resolve().with_name("import_for_real.py")
PLAIN_VARIABLES = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "QT_QPA_PLATFORM": "offscreen"}


def package_of(binary: Binary) -> str:
    return str(binary["module"] or binary["path"].partition("site-packages/")[2].replace("/", ".")).partition(".")[0]


def load_for_real(prefix: Path, bytecode: str, binaries: list[Binary]) -> dict[str, str]:
    files = [(str(prefix / binary["path"]), binary["module"]) for binary in binaries]
    with tempfile.TemporaryDirectory() as home:
        answer = Path(home, "answer.json")
        subprocess.run(
            [prefix / "bin/python", "-I", "-X", f"pycache_prefix={bytecode}", PROBE, answer],
            input=json.dumps({"package": package_of(binaries[0]), "files": files}).encode(),
            env={**PLAIN_VARIABLES, "HOME": home},
            cwd=home,
            capture_output=True,
            check=False,
        )
        if not answer.exists():
            return {path: "importing its package killed the process" for path, _ in files}
        results: dict[str, str] = json.loads(answer.read_text())
        return results


def compare(ldscope: Path, prefix: Path, native_packages: set[str]) -> Counter[str]:
    checked = subprocess.run(
        [ldscope, "check", prefix, "--json"], env=PLAIN_VARIABLES, stdout=subprocess.PIPE, check=False
    )
    report = json.loads(checked.stdout)
    by_package: dict[str, list[Binary]] = defaultdict(list)
    for binary in report["binaries"]:
        if "site-packages/" in binary["path"] and binary["role"] in ("extension", "plugin"):
            by_package[package_of(binary)].append(binary)
            native_packages.add(str(binary["package"]).lower())
    with tempfile.TemporaryDirectory() as bytecode, ThreadPoolExecutor(os.cpu_count()) as pool:
        answers = list(pool.map(partial(load_for_real, prefix, bytecode), by_package.values()))

    counts: Counter[str] = Counter()
    for binaries, answer in zip(by_package.values(), answers, strict=True):
        for binary in binaries:
            error = answer[str(prefix / binary["path"])]
            if binary["verdict"] == "unknown":
                outcome = "unknown"
            elif error == "aborted" and binary["verdict"] == "loads":
                outcome = "loads, then aborts in its own code"
            elif binary["verdict"] == "fails":
                outcome = "both fail" if error else "false failure"
            else:
                outcome = "missed failure" if error else "both load"
            counts[outcome] += 1
            if outcome != "both load":
                print(f"  {outcome}: {binary['path']}\n    real: {error or 'loads'}")
                print(f"    ldscope: {binary['reason'] or 'loads'}")
    for finding in report["findings"]:
        print(f"  {finding['severity']} {finding['kind']}: {finding['summary']}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ldscope", type=Path)
    parser.add_argument("environments", type=Path, nargs="+")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    native_packages: set[str] = set()
    for prefix in options.environments:
        print(prefix.name, flush=True)
        counts = compare(options.ldscope.resolve(), prefix.resolve(), native_packages)
        print(f"  {dict(counts)}", flush=True)
        total += counts
    print(f"{total.total()} files of {len(native_packages)} different packages: {dict(total)}")
    return 1 if total["false failure"] or total["missed failure"] or not total else 0


if __name__ == "__main__":
    sys.exit(main())
