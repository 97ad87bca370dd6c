"""The libraries and packages that the shapes are made of.

Thousands of libraries would take a compiler minutes, so they are written here, with only what a loader reads.
"""

import struct
import venv
from collections.abc import Callable, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

Files = dict[str, bytes]
Arguments = list[str | Path]
CORE = "_core" + EXTENSION_SUFFIXES[0]
# The smaller of the two sizes that are timed, and what fills an empty folder for a size and gives ldscope's arguments.
Shapes = dict[str, tuple[int, Callable[[Path, int], Arguments]]]


def library(
    name: str, defines: Sequence[str] = (), uses: Sequence[str] = (), needs: Sequence[str] = (), rpath: bool = False
) -> bytes:
    """An x86-64 ELF library that looks for what it needs beside itself, and in the package `base`.

    It says so by RUNPATH, or by RPATH, which the libraries that it loads inherit.
    """
    text = bytearray(1)

    def place(word: str) -> int:
        text.extend(word.encode() + b"\0")
        return len(text) - len(word) - 1

    symbols = [bytes(24)]
    symbols += [struct.pack("<IBBHQQ", place(symbol), 0x12, 0, 0, 0, 0) for symbol in uses]
    symbols += [struct.pack("<IBBHQQ", place(symbol), 0x12, 0, 1, 8, 1) for symbol in defines]
    tags = [*((1, place(needed)) for needed in needs), (14, place(name))]
    tags.append((15 if rpath else 29, place("$ORIGIN:$ORIGIN/../base")))
    one_chain = struct.pack(f"<{len(symbols) + 4}I", 1, len(symbols), len(symbols) - 1, 0, *range(len(symbols)))
    relocations = b"".join(struct.pack("<QIIq", 8, 6, index + 1, 0) for index in range(len(uses)))
    headers_size = 64 + 2 * 56
    body = b""
    for tag, table in ((6, b"".join(symbols)), (4, one_chain), (7, relocations), (5, bytes(text))):
        tags.append((tag, headers_size + len(body)))
        body += table + bytes(-len(table) % 8)
    tags += [(8, len(relocations)), (9, 24), (10, len(text)), (11, 24), (0, 0)]
    dynamic = b"".join(struct.pack("<qQ", *tag) for tag in tags)
    start = headers_size + len(body)
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 3, 62, 1, 0, 64, 0, 0, 64, 56, 2, 64, 0, 0)
    for kind, offset, size, alignment in ((1, 0, start + len(dynamic), 4096), (2, start, len(dynamic), 8)):
        header += struct.pack("<IIQQQQQQ", kind, 6, offset, offset, offset, size, size, alignment)
    return header + body + dynamic


def module(uses: Sequence[str] = (), needs: Sequence[str] = (), name: str = "_core") -> bytes:
    return library(name, [f"PyInit_{name}"], uses, needs)


def package(name: str, files: Files, code: str = "from . import _core\n", version: str = "1.0") -> Files:
    own = {f"{name}/{path}": content for path, content in {"__init__.py": code.encode(), **files}.items()}
    return own | {
        f"{name}-{version}.dist-info/METADATA": f"Name: {name}\nVersion: {version}\n".encode(),
        f"{name}-{version}.dist-info/RECORD": "".join(f"{path},,\n" for path in own).encode(),
    }


def packages(count: int, files_of: Callable[[int], Files]) -> Files:
    return {path: content for i in range(count) for path, content in package(f"p{i}", files_of(i)).items()}


def make_environment(folder: Path, files: Files) -> None:
    venv.create(folder, symlinks=True)
    site = next(folder.glob("lib/python*/site-packages"))
    for path, content in files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(content)
