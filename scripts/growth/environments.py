"""Environments and folders of wheels that are large in one way."""

import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from growth.files import CORE, Arguments, Files, Shapes, library, make_environment, module, package, packages


def base(symbols: Sequence[str]) -> Files:
    return package("base", {"libbase.so": library("libbase.so", symbols)}, "")


def word(prefix: str, number: int) -> str:
    return f"{len(prefix) + len(str(number))}{prefix}{number}"


def drifted(count: int, name_of: Callable[[int], str]) -> Files:
    user = package("user", {CORE: module([name_of(i) + "i" for i in range(count)], ["libbase.so"])})
    return base([name_of(i) + "l" for i in range(count)]) | user


def drifted_packages(count: int, parameter: str = "l") -> Files:
    names = [f"_ZN2ns{word('f', i)}E" for i in range(count)]
    return base([name + parameter for name in names]) | packages(
        count, lambda i: {CORE: module([names[i] + "i"], ["libbase.so"])}
    )


def modules(count: int, is_broken: bool = False, are_imported: bool = True) -> Files:
    files = {f"m{i}{EXTENSION_SUFFIXES[0]}": module([f"gone{i}"] * is_broken, name=f"m{i}") for i in range(count)}
    return package("big", files, "".join(f"from . import m{i}\n" for i in range(count) if are_imported))


def chain(count: int, reach: int, is_broken: bool = False, rpath: bool = False) -> Files:
    """Each library needs the next `reach`."""
    end = count + is_broken
    links = {
        f"lib{i}.so": library(
            f"lib{i}.so", needs=[f"lib{j}.so" for j in range(i + 1, min(end, i + 1 + reach))], rpath=rpath
        )
        for i in range(count)
    }
    return package("deep", {CORE: module(needs=["lib0.so"]), **links})


def bundling(count: int, name_of: Callable[[int], str]) -> Files:
    return packages(
        count, lambda i: {CORE: module([f"f{i}"], [name_of(i)]), name_of(i): library(name_of(i), [f"f{i}"])}
    )


def evaluated_calls(count: int) -> Files:
    calls = "".join(f"def f{i}(): return load('lib{i}.so')\nf{i}()\n" for i in range(count))
    return package("big", {CORE: module()}, f"import ctypes\nctypes.CDLL('libm.so.6')\n{calls}from . import _core\n")


def importing(count: int, imports_of: Callable[[int], str]) -> Files:
    every = (package(f"p{i}", {CORE: module()}, imports_of(i) + "from . import _core\n") for i in range(count))
    return {path: content for files in every for path, content in files.items()}


def python_files(count: int, code_of: Callable[[int], str]) -> Files:
    sources = {f"s{i}.py": code_of(i).encode() for i in range(count)}
    return package("big", {CORE: module(), **sources}, "".join(f"from . import s{i}\n" for i in range(count)))


def cycles(count: int) -> Files:
    return python_files(count, lambda i: "".join(f"from .s{(i + 1) * step % count} import *\n" for step in (1, 3, 7)))


def definitions(count: int) -> Files:
    functions = "".join(f"def f{i}(value): return checked(library.g{i}(value))\n" for i in range(count))
    return package("big", {CORE: module()}, f"import ctypes\n{functions}from . import _core\n")


def bound_symbols(count: int) -> Files:
    names = [f"_ZN2ns{word('f', i)}Ev" for i in range(count)]
    return base(names) | package("user", {CORE: module(names, ["libbase.so"])})


def path_files(count: int) -> Files:
    sources = {f"src{i}/e{i}/{CORE}": module() for i in range(count)}
    sources |= {f"src{i}/e{i}/__init__.py": b"import json\nfrom . import _core\n" for i in range(count)}
    return sources | {f"e{i}.pth": f"src{i}\n".encode() for i in range(count)}


ENVIRONMENTS: dict[str, tuple[int, Callable[[int], Files]]] = {
    "healthy packages": (100, lambda n: bundling(n, lambda i: f"lib{i}.so")),
    "packages that import a large one": (100, lambda n: modules(50) | importing(n, lambda _: "import big\n")),
    "packages that import each other": (100, lambda n: importing(n, lambda i: f"import p{i // 2}, p{i // 3}\n")),
    "modules that one package imports": (100, modules),
    "modules that nothing imports": (100, lambda n: modules(n, are_imported=False)),
    "symbols that are bound": (10000, bound_symbols),
    "libraries that each need three more": (200, lambda n: chain(n, 3)),
    "libraries in a chain of RPATHs": (200, lambda n: chain(n, 1, rpath=True)),
    "Python files": (1000, lambda n: python_files(n, lambda _: "import os, sys\n")),
    "Python files that import each other": (300, cycles),
    "functions that a module defines": (10000, definitions),
    "modules that each lack a symbol": (100, lambda n: modules(n, is_broken=True)),
    "packages that each lack a library": (100, lambda n: packages(n, lambda i: {CORE: module(needs=[f"lib{i}.so"])})),
    "packages that lack one library": (100, lambda n: packages(n, lambda _: {CORE: module(needs=["libgone.so"])})),
    "packages that have drifted": (100, drifted_packages),
    "drifted overloads of one function": (100, lambda n: drifted(n, lambda i: f"_ZN2ns4callE{word('T', i)}")),
    "drifted instances of one template": (100, lambda n: drifted(n, lambda i: f"_ZN3BoxI{word('T', i)}E3getE")),
    "drifted members of one name": (300, lambda n: drifted(n, lambda i: f"_ZN2ns{word('C', i)}4callE")),
    "drifted functions of many names": (300, lambda n: drifted(n, lambda i: f"_ZN2ns{word('f', i)}E")),
    "drifted C functions": (300, lambda n: drifted(n, lambda i: f"lib_f{i}_")),
    "libraries in a chain whose end is gone": (200, lambda n: chain(n, 1, is_broken=True)),
    "copies of one library": (30, lambda n: bundling(n, lambda _: "libsame.so.1")),
    "OpenMP runtimes": (30, lambda n: bundling(n, lambda i: f"libgomp-{i:08x}.so.1")),
    "functions that a loader's module calls": (2000, evaluated_calls),
    ".pth files": (100, path_files),
}


def check_environment(files_of: Callable[[int], Files], folder: Path, count: int) -> Arguments:
    make_environment(folder, files_of(count))
    return ["check", folder]


def check_search_path(folder: Path, count: int) -> Arguments:
    make_environment(folder / "env", packages(200, lambda _: {CORE: module(needs=["libm.so.6"])}))
    for i in range(count):
        (folder / str(i)).mkdir()
    return ["check", folder / "env", "--env", "LD_LIBRARY_PATH=" + ":".join(f"{folder}/{i}" for i in range(count))]


def diff_drift(folder: Path, count: int) -> Arguments:
    make_environment(folder / "good", drifted_packages(count, parameter="i"))
    make_environment(folder / "broken", drifted_packages(count))
    return ["diff", folder / "good", folder / "broken"]


# These give each wheel's name and version, and the number of its data files.
WHEELS: dict[str, tuple[int, Callable[[int], list[tuple[str, str, int]]]]] = {
    "wheels in a folder": (200, lambda n: [(f"p{i}", "1.0", 0) for i in range(n)]),
    "versions of one wheel": (200, lambda n: [("p", f"1.{i}", 0) for i in range(n)]),
    "files in a wheel": (5000, lambda n: [("p", "1.0", n)]),
}


def check_wheels(wheels_of: Callable[[int], list[tuple[str, str, int]]], folder: Path, count: int) -> Arguments:
    for name, version, data_files in wheels_of(count):
        data = {f"d{i % 100}/f{i}.txt": b"x" for i in range(data_files)}
        with zipfile.ZipFile(folder / f"{name}-{version}-cp311-abi3-manylinux2014_x86_64.whl", "w") as wheel:
            for path, content in package(name, {"_core.abi3.so": module(), **data}, version=version).items():
                wheel.writestr(path, content)
    return ["check", folder]


SHAPES: Shapes = {
    **{title: (size, partial(check_environment, files)) for title, (size, files) in ENVIRONMENTS.items()},
    "folders in `LD_LIBRARY_PATH`": (100, check_search_path),
    "packages that have drifted, in a `diff`": (100, diff_drift),
    **{title: (size, partial(check_wheels, wheels)) for title, (size, wheels) in WHEELS.items()},
}
