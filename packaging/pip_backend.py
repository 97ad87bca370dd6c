"""Lets pip and uv build ldscope from source. ./dev does the work, with the toolchain and caches that it always uses."""

from __future__ import annotations

import io
import os
import platform
import subprocess
import sys
import tarfile
from pathlib import Path

from project_metadata import FULL_NAME, METADATA, ROOT


def build_wheel(
    wheel_directory: str, config_settings: dict[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        sys.exit("ldscope builds on Linux for x86-64. Elsewhere, pack the environment with packaging/ldscope_pack.py.")
    explorer = (config_settings or {}).get("explorer", "yes")
    if explorer not in ("yes", "no"):
        sys.exit(f"the setting `explorer` takes yes or no, not {explorer}")
    kind = "explorer-wheel" if explorer == "yes" else "wheel"
    command = ["bash", str(ROOT / "dev"), "package", "--out-dir", os.path.abspath(wheel_directory), kind]
    return Path(subprocess.check_output(command, text=True).strip()).name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    name = f"{FULL_NAME}.tar.gz"
    files = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for file in filter(None, files):
            archive.add(ROOT / file, f"{FULL_NAME}/{file}")
        entry = tarfile.TarInfo(f"{FULL_NAME}/PKG-INFO")
        entry.size = len(METADATA.encode())
        archive.addfile(entry, io.BytesIO(METADATA.encode()))
    return name
