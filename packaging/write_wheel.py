"""Packs an installed tree as a wheel.

The wheel holds no Python module. Installers put its programs straight into the environment's bin/, so they run
even where that environment's interpreter does not.
"""

import base64
import csv
import hashlib
import io
import stat
import zipfile
from pathlib import Path

from project_metadata import FULL_NAME, METADATA


def member_name(path: Path) -> str:
    return f"{FULL_NAME}.data/" + (f"scripts/{path.name}" if path.parts[0] == "bin" else f"data/{path}")


def write_wheel(tree: Path, platform: str, folder: Path) -> Path:
    tag = f"py3-none-{platform}"
    info = f"{FULL_NAME}.dist-info"
    path = folder / f"{FULL_NAME}-{tag}.whl"
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")

    with zipfile.ZipFile(path, "w") as wheel:

        def add(name: str, content: bytes) -> None:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if ".data/scripts/" in name else 0o644)) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            rows.writerow([name, f"sha256={digest}", len(content)])

        for file in sorted(filter(Path.is_file, tree.rglob("*"))):
            add(member_name(file.relative_to(tree)), file.read_bytes())
        add(f"{info}/METADATA", METADATA.encode())
        add(f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: ldscope\nRoot-Is-Purelib: false\nTag: {tag}\n".encode())
        rows.writerow([f"{info}/RECORD", "", ""])
        add(f"{info}/RECORD", record.getvalue().encode())
    return path
