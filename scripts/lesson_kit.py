"""Compiles the lessons' sources into small installed packages. See build_lessons.py."""

import base64
import hashlib
import os
import subprocess
from collections.abc import Sequence
from enum import Enum
from pathlib import Path

LESSONS = Path(__file__).resolve().parent.parent / "resources" / "lessons"
SITE_PACKAGES = "env/lib/python3.12/site-packages"
# The system's own, because a conda compiler writes its folder into every search path.
GCC = "/usr/bin/gcc"


class Platform(Enum):
    LINUX = "manylinux_2_28_x86_64"
    LINUX_ARM = "manylinux_2_28_aarch64"
    MACOS = "macosx_12_0_arm64"

    @property
    def library_suffix(self) -> str:
        return ".dylib" if self is Platform.MACOS else ".so"

    def search_path(self, folder: str) -> str:
        """The linker flag for a folder that is relative to the file being linked."""
        return f"-Wl,-rpath,{'@loader_path' if self is Platform.MACOS else '$ORIGIN'}/{folder}"

    def compiler(self) -> list[str]:
        if self is Platform.LINUX:
            return [GCC, "-Wl,--as-needed,--enable-new-dtags"]
        clang = [os.environ.get("CLANG", "clang"), "--no-default-config", "-fuse-ld=lld", "-nostdlib"]
        if self is Platform.LINUX_ARM:
            return [*clang, "--target=aarch64-linux-gnu"]
        return [*clang, "--target=arm64-apple-macos12", "-Wl,-fixup_chains", "-fno-stack-protector"]


class Tree:
    """One side of a lesson: a folder that stands for a machine, with an environment in /env."""

    def __init__(self, root: Path, platform: Platform = Platform.LINUX) -> None:
        self.platform = platform
        self.site = root / SITE_PACKAGES
        self.site.mkdir(parents=True)

    def library(self, path: str, sources: Sequence[str], *flags: str | Path) -> Path:
        """Builds a library, or replaces one, as an upgrade does."""
        name = Path(path).name
        naming = f"-Wl,-install_name,@rpath/{name}" if self.platform is Platform.MACOS else f"-Wl,-soname,{name}"
        return self._link(self.platform, path, sources, ["-shared", naming, *flags])

    def module(
        self, package: str, sources: Sequence[str], *flags: str | Path, tag: str = "abi3", on: Platform | None = None
    ) -> None:
        platform = on or self.platform
        kind = ["-bundle", "-Wl,-undefined,dynamic_lookup"] if platform is Platform.MACOS else ["-shared"]
        self._link(platform, f"{package}/_native.{tag}.so", ["module.c", *sources], [*kind, *flags])

    def install(self, package: str, version: str, requires: Sequence[str] = (), tag: str | None = None) -> None:
        """Adds what pip would: the Python side of the files that were built, and their metadata."""
        folder = self.site / package
        folder.mkdir(exist_ok=True)
        imports = [f"import {name}\n" for name in requires]
        if any(folder.glob("_native.*")):
            imports.append(f"from {package}._native import run\n")
        (folder / "__init__.py").write_text("".join(imports))

        info = self.site / f"{package}-{version}.dist-info"
        info.mkdir()
        metadata = ["Metadata-Version: 2.1", f"Name: {package}", f"Version: {version}"]
        (info / "METADATA").write_text("\n".join([*metadata, *(f"Requires-Dist: {name}" for name in requires), ""]))
        (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nTag: {tag or f'cp39-abi3-{self.platform.value}'}\n")
        (info / "INSTALLER").write_text("pip\n")
        (info / "REQUESTED").touch()
        owned = [path for top in (folder, self.site / f"{package}.libs", info) for path in sorted(top.rglob("*"))]
        rows = [self._record_row(path) for path in owned if path.is_file()]
        (info / "RECORD").write_text("".join([*rows, f"{info.name}/RECORD,,\n"]))

    def _record_row(self, path: Path) -> str:
        content = path.read_bytes()
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        return f"{path.relative_to(self.site)},sha256={digest},{len(content)}\n"

    def _link(self, platform: Platform, path: str, sources: Sequence[str], flags: Sequence[str | Path]) -> Path:
        output = Path(os.path.normpath(self.site / path))
        output.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*platform.compiler(), "-O1", "-fPIC", *sources, *flags, "-o", output], cwd=LESSONS, check=True)
        return output
