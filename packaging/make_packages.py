"""Repacks a finished build as packages, or installs it. Use it through `./dev package` and `./dev install`."""

import argparse
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bundle_libraries import PRIVATE, bundle, glibc_needed
from bundle_licences import FOLDER as LICENCES
from bundle_licences import add_licences
from project_metadata import FULL_NAME
from write_wheel import write_wheel

TOOLCHAIN = Path(sys.prefix).resolve()
OLDEST_GLIBC = 28  # the toolchain's sysroot


@contextmanager
def staged(build: Path, components: list[str], rename: bool = False) -> Iterator[Path]:
    """A temporary tree with bin/, libexec/ and share/ that needs nothing but glibc."""
    with tempfile.TemporaryDirectory(prefix="ldscope-") as name:
        tree = Path(name)
        for component in components:
            command = ["cmake", "--install", str(build), "--prefix", name, "--component", component]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        add_licences(tree, TOOLCHAIN, bundle(tree, TOOLCHAIN, rename))
        yield tree


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    mode = 0o755 if entry.isdir() or entry.mode & 0o100 else 0o644
    return entry.replace(uid=0, gid=0, uname="", gname="", mode=mode, deep=False)


def make_tarball(build: Path, folder: Path) -> Path:
    name = f"{FULL_NAME}-linux-x86_64"
    path = folder / f"{name}.tar.gz"
    with staged(build, ["cli", "gui"]) as tree, tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(tree, name, filter=anonymous)
    return path


def make_wheel(build: Path, components: list[str], folder: Path) -> Path:
    with staged(build, components, rename=True) as tree:
        return write_wheel(tree, f"manylinux_2_{max(OLDEST_GLIBC, glibc_needed(tree))}_x86_64", folder)


def desktop_word(path: Path) -> str:
    """One word of an Exec line. A backslash is escaped twice: for the word, and for the file."""
    word = re.sub(r'(["`$\\])', r"\\\1", str(path))
    return '"' + word.replace("\\", "\\\\").replace("%", "%%") + '"'


def install(build: Path, prefix: Path) -> Path:
    with staged(build, ["cli", "gui"]) as tree:
        # A desktop's PATH may not hold the prefix.
        entry = tree / "share/applications/ldscope.desktop"
        program = desktop_word(prefix / "bin/ldscope-gui")
        entry.write_text(entry.read_text().replace("Exec=ldscope-gui", f"Exec={program}"))
        for earlier in filter(Path.exists, [prefix / PRIVATE, prefix / LICENCES]):
            shutil.rmtree(earlier)
        for file in filter(Path.is_file, tree.rglob("*")):
            copy = prefix / file.relative_to(tree)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.unlink(missing_ok=True)  # a program that is running cannot be written to
            shutil.copy(file, copy)
    for tool, folder in [("update-mime-database", "mime"), ("update-desktop-database", "applications")]:
        if shutil.which(tool):
            subprocess.run([tool, prefix / "share" / folder], check=False, capture_output=True)
    return prefix / "bin/ldscope"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="CMake's build folder")
    parser.add_argument("folder", type=Path, help="where the results go")
    parser.add_argument("kinds", nargs="+", choices=["tarball", "wheel", "explorer-wheel", "install"])
    options = parser.parse_args()
    build, folder = options.build, options.folder.absolute()
    makers = {
        "tarball": lambda: make_tarball(build, folder),
        "wheel": lambda: make_wheel(build, ["cli"], folder),
        "explorer-wheel": lambda: make_wheel(build, ["cli", "gui"], folder),
        "install": lambda: install(build, folder),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for kind in options.kinds:
            print(makers[kind](), flush=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"dev: {error}")


if __name__ == "__main__":
    main()
