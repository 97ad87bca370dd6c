"""Gives each package an environment of its own, from built packages only."""

import fcntl
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from .packages import Package, census_folder

PYTHON_VERSION = "3.11"
UV_VERSION = "0.13.15"
# The list pins each package, and this date pins what it requires. Move it forward with the pins.
NEWEST_UPLOAD = "2026-12-26T00:00:00Z"


class InstallError(Exception):
    pass


def run(*command: str | Path) -> None:
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise InstallError(" ".join((result.stderr or result.stdout).split())[-500:])


@cache
def base_python() -> str:
    """The system's comes first. A conda Python, such as the toolchain's, would lend its own libraries to the venv."""
    python = shutil.which(f"python{PYTHON_VERSION}", path=os.pathsep.join(["/usr/bin", *os.get_exec_path()]))
    if python is None:
        raise InstallError(f"python{PYTHON_VERSION} is not on PATH")
    return python


def pip_install(*arguments: str | Path, python: str | Path = sys.executable) -> None:
    options = ["--quiet", "--no-compile", "--only-binary", ":all:"]
    run(sys.executable, "-m", "pip", "--python", python, "install", *options, *arguments)


@cache
def find_uv() -> str | None:
    if found := shutil.which("uv"):
        return found
    folder = census_folder() / f"uv-{UV_VERSION}"
    program = folder / "bin/uv"
    with (census_folder() / "uv.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            if not program.exists():
                pip_install("--upgrade", "--target", folder, f"uv=={UV_VERSION}")
        except InstallError as error:
            print(f"census: using pip, since uv did not install: {error}", file=sys.stderr)
            return None
    return str(program)


def make_venv(package: Package) -> None:
    run(base_python(), "-I", "-m", "venv", "--without-pip", package.prefix)
    python = package.prefix / "bin/python"
    if uv := find_uv():
        # With uv's cache on the same file system, environments share their files through hard links.
        options = ["--quiet", "--only-binary", ":all:", "--link-mode", "hardlink", "--exclude-newer", NEWEST_UPLOAD]
        wheels = census_folder() / "uv-cache"
        run(uv, "pip", "install", "--python", python, "--cache-dir", wheels, *options, *package.requirements)
    else:
        pip_install(*package.requirements, python=python)


def make_conda_prefix(package: Package) -> None:
    tool = os.environ["LDSCOPE_CONDA"]
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    if Path(tool).name == "micromamba":
        options.append("--no-pyc")
    run(tool, "create", *options, "--prefix", package.prefix, f"python={PYTHON_VERSION}", *package.requirements)


def install(package: Package) -> None:
    """Keeps a finished installation of the same requirements. Any other starts again, and its truth is dropped."""
    mark = package.folder / "installed"
    wanted = " ".join([f"python={PYTHON_VERSION}", *package.requirements])
    if mark.exists() and mark.read_text() == wanted and (package.prefix / "bin/python").exists():
        return
    mark.unlink(missing_ok=True)
    (package.folder / "truth.json").unlink(missing_ok=True)
    shutil.rmtree(package.prefix, ignore_errors=True)
    if package.from_conda:
        make_conda_prefix(package)
    else:
        make_venv(package)
    mark.write_text(wanted)
