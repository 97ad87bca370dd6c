"""Makes an installed tree independent of the toolchain, by copying what it loads into libexec/ldscope."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

PRIVATE = Path("libexec/ldscope")  # `pip install --target` would drop a folder under lib/
PLUGINS = [
    "iconengines/libqsvgicon.so",
    "imageformats/libqsvg.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "platforms/libqoffscreen.so",
    "platforms/libqwayland.so",
    "platforms/libqxcb.so",
    "platformthemes/libqxdgdesktopportal.so",
    "wayland-decoration-client/libbradient.so",
    "wayland-shell-integration/libxdg-shell.so",
]
FONTS = ["DejaVuSans.ttf", "SourceCodePro-Regular.ttf", "SourceCodePro-Bold.ttf"]
GLIBC = re.compile(r"lib(c|m|dl|rt|util|pthread|resolv|mvec)\.so\.\d+|ld-linux.*")
# DT_RPATH outranks LD_LIBRARY_PATH. Naming glibc's usual folders there protects the libraries that cannot be bundled.
GLIBC_FOLDERS = ["/lib/x86_64-linux-gnu", "/lib64", "/usr/lib"]


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def loaded_by(file: Path) -> dict[str, Path]:
    """Each library that `file` loads, by the name that asks for it. Those of glibc stay with the system."""
    found = dict(re.findall(r"^\t(\S+) => (.*?)(?: \(0x\w+\))?$", output("ldd", file), re.MULTILINE))
    if missing := [name for name, path in found.items() if path == "not found"]:
        raise SystemExit(f"{file}: cannot find {', '.join(missing)}")
    return {name: Path(path).resolve() for name, path in found.items() if not GLIBC.fullmatch(Path(name).name)}


def without_prefix(content: bytes, prefix: Path) -> bytes:
    """conda writes its prefix into libraries. This gives them the system's /etc, /var and /usr instead."""
    old = os.fsencode(prefix)

    def replace(text: re.Match[bytes]) -> bytes:
        new = text[0].replace(old + b"/etc", b"/etc").replace(old + b"/var", b"/var")
        return new.replace(old + b"/usr", b"/usr").replace(old, b"/usr").ljust(len(text[0]), b"\0")

    return re.sub(re.escape(old) + rb"[^\0]*", replace, content)


def adapt(file: Path, libraries: Path, toolchain: Path, names: dict[str, str]) -> None:
    subprocess.run(["strip", "--strip-unneeded", file], check=True)
    file.write_bytes(without_prefix(file.read_bytes(), toolchain))
    changes = []
    for needed in output("patchelf", "--print-needed", file).split():
        if names.get(needed, needed) != needed:
            changes += ["--replace-needed", needed, names[needed]]
    if file.parent == libraries and file.name not in names:
        changes += ["--set-soname", file.name]
    if changes:
        subprocess.run(["patchelf", *changes, file], check=True)
    own = str(Path("$ORIGIN", os.path.relpath(libraries, file.parent)))
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", ":".join([own, *GLIBC_FOLDERS]), file], check=True)


def bundle(tree: Path, toolchain: Path, rename: bool) -> list[Path]:
    """Returns the originals of the files that it added.

    With `rename`, libfoo.so.1 becomes ldscope.foo.so.1. A wheel lands inside the environment under inspection,
    where a file with the usual name would pass for a copy of that environment's own library.
    """
    libraries = tree / PRIVATE
    programs = sorted((tree / "bin").iterdir())
    has_explorer = (tree / "bin/ldscope-gui").exists()
    plugins = {libraries / "plugins" / name: toolchain / "lib/qt6/plugins" / name for name in PLUGINS if has_explorer}
    fonts = {libraries / "fonts" / name: toolchain / "fonts" / name for name in FONTS if has_explorer}
    needed = {name: path for file in [*programs, *plugins.values()] for name, path in loaded_by(file).items()}
    names = {name: "ldscope." + name.removeprefix("lib") if rename else name for name in needed}
    binaries = {libraries / names[name]: path for name, path in needed.items()} | plugins

    for copy, original in (binaries | fonts).items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    if fonts:
        shutil.copyfile(Path(__file__).parent / "desktop/fonts.conf", libraries / "fonts/fonts.conf")
    for file in [*programs, *binaries]:
        adapt(file, libraries, toolchain, names)
    return [*binaries.values(), *fonts.values()]


def binaries_in(tree: Path) -> Iterator[Path]:
    yield from (tree / "bin").iterdir()
    yield from (tree / PRIVATE).rglob("*.so*")


def glibc_needed(tree: Path) -> int:
    """The N of the oldest glibc 2.N that can load all of the tree."""
    versions = output("readelf", "--wide", "--version-info", *binaries_in(tree))
    return max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", versions)))
