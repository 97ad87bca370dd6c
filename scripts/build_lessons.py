"""Builds each lesson's environments from resources/lessons, and the snapshots of them that the explorer ships.

    ./dev exec python scripts/build_lessons.py --ship build/release/bin/ldscope [LESSON...]
    ./dev exec python scripts/build_lessons.py --out FOLDER [LESSON...]

It needs x86-64 Linux with GCC, and clang and lld for the other platforms.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from lesson_kit import GCC, LESSONS, SITE_PACKAGES, Platform, Tree


def name_mangling(root: Path, side: str) -> None:
    add_digest(Tree(root), "digest.cpp" if side == "broken" else "digest_fixed.cpp")


def add_digest(tree: Tree, source: str) -> None:
    library = tree.library("digest.libs/libchecksum.so", ["name-mangling/checksum.c"])
    search = tree.platform.search_path("../digest.libs")
    tree.module("digest", [f"name-mangling/{source}"], "-Wl,--no-as-needed", library, "-Wl,--as-needed", search)
    tree.install("digest", "1.0")


def signature_drift(root: Path, side: str) -> None:
    add_vision(Tree(root), "2.0" if side == "broken" else "1.0")


def add_vision(tree: Tree, tensor_version: str) -> None:
    library = tree.library("tensor/lib/libtensor.so", ["signature-drift/1.0/tensor.cpp"])
    search = tree.platform.search_path("../tensor/lib")
    tree.module("vision", ["signature-drift/vision.cpp"], "-Isignature-drift/1.0", library, search)
    tree.library("tensor/lib/libtensor.so", [f"signature-drift/{tensor_version}/tensor.cpp"])
    tree.install("tensor", tensor_version)
    tree.install("vision", "0.9", requires=["tensor"])


def string_abi(root: Path, side: str) -> None:
    tree = Tree(root)
    library = tree.library("words/lib/libwords.so", ["string-abi/words.cpp"], "-D_GLIBCXX_USE_CXX11_ABI=0")
    tree.install("words", "1.0")
    abi = f"-D_GLIBCXX_USE_CXX11_ABI={int(side == 'broken')}"
    flags = ["-Wl,--no-as-needed", str(library), "-lstdc++", "-Wl,--as-needed"]
    tree.module("search", ["string-abi/search.cpp"], abi, *flags, tree.platform.search_path("../words/lib"))
    tree.install("search", "1.0", requires=["words"], tag="cp39-abi3-linux_x86_64")


def symbol_versions(root: Path, side: str) -> None:
    tree = Tree(root)

    def runtime(gcc: int) -> Path:
        script = f"-Wl,--version-script=symbol-versions/gcc-{gcc}.map"
        return tree.library("../../libstdc++.so.6", ["symbol-versions/runtime.cpp"], f"-DGCC={gcc}", script)

    sources = ["symbol-versions/workers.cpp", "answer.c"]
    tree.module("workers", sources, runtime(12), tree.platform.search_path("../../.."))
    tree.install("workers", "1.0", tag="cp39-abi3-linux_x86_64")
    if side == "broken":
        runtime(11)


def search_paths(root: Path, side: str) -> None:
    tree = Tree(root, Platform.MACOS if side == "macos" else Platform.LINUX)
    add_imaging(tree, *(["-Wl,--disable-new-dtags"] if side == "good" else []))
    tree.install("imaging", "1.0")


def add_imaging(tree: Tree, *flags: str) -> None:
    suffix = tree.platform.library_suffix
    pack = tree.library(f"imaging.libs/libpack{suffix}", ["search-paths/pack.c"])
    codec = tree.library(f"imaging.libs/libcodec{suffix}", ["search-paths/codec.c"], pack)
    tree.module("imaging", ["search-paths/imaging.c"], codec, tree.platform.search_path("../imaging.libs"), *flags)


def namespaces(root: Path, side: str) -> None:
    add_plot(Tree(root, Platform.LINUX if side == "linux" else Platform.MACOS), "1.0" if side == "good" else "2.0")


def add_plot(tree: Tree, geometry_version: str) -> None:
    def geometry(home_of_area: str) -> list[Path]:
        return [
            tree.library(
                f"geometry/lib/lib{name}{tree.platform.library_suffix}",
                [f"namespaces/{name}.c", *(["namespaces/area.c"] if name == home_of_area else [])],
            )
            for name in ("shapes", "measure")
        ]

    tree.module("plot", ["namespaces/plot.c"], *geometry("shapes"), tree.platform.search_path("../geometry/lib"))
    if geometry_version == "2.0":
        geometry("measure")
    tree.install("geometry", geometry_version)
    tree.install("plot", "1.0", requires=["geometry"])


def import_order(root: Path, side: str) -> None:
    tree = Tree(root)
    for package, version, digest in (("maps", 1, "5e1f09c2"), ("routes", 2, "b7a4d310")):
        name = "libgrid.so.1" if side == "broken" else f"libgrid-{digest}.so.1"
        grid = tree.library(f"{package}.libs/{name}", ["import-order/grid.cpp"], f"-DVERSION={version}")
        tree.module(package, [f"import-order/{package}.cpp"], grid, tree.platform.search_path(f"../{package}.libs"))
        tree.install(package, "1.0" if side == "broken" else "1.1")


def formats(root: Path, side: str) -> None:
    tree = Tree(root)
    for package, built_on in (("records", Platform.MACOS), ("sensors", Platform.LINUX_ARM)):
        if side == "broken":
            tree.module(package, ["answer.c"], on=built_on)
            tree.install(package, "1.0", tag="py3-none-any")
        else:
            tree.module(package, ["answer.c"])
            tree.install(package, "1.1")


def python_abi(root: Path, side: str) -> None:
    tree = Tree(root)
    python = "39" if side == "broken" else "312"
    tree.module("fastjson", ["answer.c"], tag=f"cpython-{python}-x86_64-linux-gnu")
    tree.install("fastjson", "1.0", tag=f"cp{python}-cp{python}-{tree.platform.value}")


def demo(root: Path, side: str) -> None:
    tree = Tree(root)
    add_digest(tree, "digest_fixed.cpp")
    add_plot(tree, "1.0")
    add_vision(tree, "2.0" if side == "broken" else "1.0")
    add_imaging(tree, "-Wl,--disable-new-dtags")
    if side == "broken":
        (tree.site / "imaging.libs/libpack.so").unlink()
    tree.install("imaging", "1.1" if side == "broken" else "1.0")


RECIPES: dict[str, Callable[[Path, str], None]] = {
    "demo": demo,
    "name-mangling": name_mangling,
    "signature-drift": signature_drift,
    "string-abi": string_abi,
    "symbol-versions": symbol_versions,
    "search-paths": search_paths,
    "namespaces": namespaces,
    "import-order": import_order,
    "formats": formats,
    "python-abi": python_abi,
}


def build_link_inputs(lesson: str, folder: Path) -> list[Path]:
    """The link lab reads code, which a snapshot does not keep, so these ship as they are."""
    members = ["registry", "add", "mul"]
    folder.mkdir(parents=True)
    for name in ("main", *members):
        command = [GCC, "-c", "-O1", "-fno-ident", f"{name}.cpp", "-o", str(folder / f"{name}.o")]
        subprocess.run(command, cwd=LESSONS / lesson, check=True)
    subprocess.run(["ar", "rcsD", "libops.a", *(f"{name}.o" for name in members)], cwd=folder, check=True)
    return [folder / "main.o", folder / "libops.a"]


def snapshot(ldscope: Path, root: Path, output: Path) -> None:
    """As a sysroot and with no variables, so that nothing of this machine gets in."""
    command = [str(ldscope), "snapshot", f"/{SITE_PACKAGES}", "--sysroot", str(root), "-o", str(output)]
    if output.parent.name == "formats":  # here the files are no guide to the platform
        command += ["--platform", Platform.LINUX.value]
    subprocess.run(command, env={}, check=True)


def main() -> None:
    lessons = {lesson["name"]: lesson for lesson in json.loads((LESSONS / "lessons.json").read_text())}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="LESSON", help=f"default: all of {', '.join(lessons)}")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--out", type=Path, metavar="FOLDER", help="build into FOLDER/LESSON/SIDE, and ship nothing")
    mode.add_argument("--ship", type=Path, metavar="LDSCOPE", help="renew the shipped files with this ldscope")
    options = parser.parse_args()
    for name in options.names:
        if name not in lessons:
            parser.error(f"there is no lesson named {name}")

    with tempfile.TemporaryDirectory() as scratch:
        for name in options.names or lessons:
            folder = (options.out or Path(scratch)).resolve() / name
            if folder.exists():
                parser.error(f"{folder} exists already")
            for side in lessons[name]["findings"]:
                RECIPES[name](folder / side, side)
                if options.ship:
                    snapshot(options.ship.resolve(), folder / side, LESSONS / name / f"{side}.ldscope")
            for built in build_link_inputs(name, folder) if "link" in lessons[name] else []:
                if options.ship:
                    shutil.copyfile(built, LESSONS / name / built.name)


if __name__ == "__main__":
    main()
