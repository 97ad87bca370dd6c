"""Recomputes the page hashes in the ad hoc signatures of the Mach-O files in a folder.

An installer writes a conda prefix's path into some binaries, and signs them again only when it runs on a Mac.
This makes a macOS prefix that was created on Linux as sound as one created there.
"""

import hashlib
import struct
import sys
from pathlib import Path

MACH_O_64 = b"\xcf\xfa\xed\xfe"
CODE_SIGNATURE = 0x1D
CODE_DIRECTORY = 0xFADE0C02
HASHES = {1: "sha1", 2: "sha256"}


def signature_offset(image: bytearray) -> int | None:
    at = 32
    for _ in range(struct.unpack_from("<I", image, 16)[0]):
        kind, size = struct.unpack_from("<II", image, at)
        if kind == CODE_SIGNATURE:
            return int(struct.unpack_from("<I", image, at + 8)[0])
        at += size
    return None


def refresh_directory(image: bytearray, directory: int) -> None:
    hashes, _, _, pages, limit, size, kind, _, page_bits = struct.unpack_from(">5I4B", image, directory + 16)
    for page in range(pages):
        content = image[page << page_bits : min((page + 1) << page_bits, limit)]
        at = directory + hashes + page * size
        image[at : at + size] = hashlib.new(HASHES[kind], content).digest()[:size]


def refresh(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(4) != MACH_O_64:
            return
    before = path.read_bytes()
    image = bytearray(before)
    if (signature := signature_offset(image)) is None:
        return
    for index in range(struct.unpack_from(">I", image, signature + 8)[0]):
        blob = signature + struct.unpack_from(">I", image, signature + 16 + 8 * index)[0]
        if struct.unpack_from(">I", image, blob)[0] == CODE_DIRECTORY:
            refresh_directory(image, blob)
    if image != before:
        # A new file, because the old one may be a hard link into the package cache.
        mode = path.stat().st_mode
        path.unlink()
        path.write_bytes(image)
        path.chmod(mode)
        print(f"signed again: {path}")


if __name__ == "__main__":
    for found in sorted(Path(sys.argv[1]).rglob("*")):
        if found.is_file() and not found.is_symlink():
            refresh(found)
