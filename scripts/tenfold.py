"""Makes an environment with ten times the files, packages and symbols of a conda prefix, for bench.py.

Nine copies of the prefix go inside a tenth, and join its import path. Each copy's Python packages are renamed, in
their folders, sources and records, so that each is imported, and bound to that copy's own libraries.
"""

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path


def copy_tree(source: Path, target: Path, rewrite: Callable[[Path], bytes | None]) -> None:
    def copy(old: str, new: str) -> None:
        if (content := rewrite(Path(old))) is not None:
            Path(new).write_bytes(content)
        elif ".so" in Path(old).name:
            shutil.copy(old, new)  # a hard link would be the same file to a loader
        else:
            os.link(old, new)

    shutil.copytree(source, target, symlinks=True, copy_function=copy)


def add_copy(prefix: Path, site: Path, target: Path, number: int) -> None:
    home = Path("copies", str(number))
    packages = [path.parent.name for path in (prefix / site).glob("*/__init__.py")]
    names = re.compile(rf"\b({'|'.join(packages)})\b".encode())

    def rewrite(path: Path) -> bytes | None:
        if path.suffix == ".py" and path.is_relative_to(prefix / site):
            return names.sub(rb"\g<1>%d" % number, path.read_bytes())
        return None

    copy_tree(prefix, target / home, rewrite)
    for package in packages:
        (target / home / site / package).rename(target / home / site / f"{package}{number}")
    for metadata in (target / home / site).glob("*-info"):
        if metadata.is_dir():
            shutil.rmtree(metadata)
    for record in (prefix / "conda-meta").glob("*.json"):
        text = re.sub(rb"(?<=site-packages/)(\w+)(?=/)", rb"\g<1>%d" % number, record.read_bytes())
        text = re.sub(rb'"(?=(?:lib|bin|include|share)/)', f'"{home}/'.encode(), text)
        text = text.replace(b'"name": "', b'"name": "copy%d-' % number)
        (target / "conda-meta" / f"copy{number}-{record.name}").write_bytes(text)
    (target / site / f"copy{number}.pth").write_text(f"../../../{home / site}\n")


def make_tenfold(prefix: Path, target: Path) -> None:
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    copy_tree(prefix, partial, lambda _: None)
    site = next(prefix.glob("lib/python3.*/site-packages")).resolve().relative_to(prefix.resolve())
    for number in range(1, 10):
        add_copy(prefix, site, partial, number)
    partial.rename(target)
