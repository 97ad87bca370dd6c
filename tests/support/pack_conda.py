"""Usage: pack_conda.py ZSTD TREE PACKAGE [DEPENDENCY...]. Packs the tree as a conda package."""

import hashlib
import io
import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

zstd, tree, package, depends = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:]
stem = package.name.removesuffix(".conda").removesuffix(".tar.bz2")
name, version, build = stem.rsplit("-", 2)
files = sorted(path for path in tree.rglob("*") if path.is_symlink() or path.is_file())
paths = [{"_path": str(path.relative_to(tree)), "path_type": "softlink"} for path in files]
for path, entry in zip(files, paths, strict=True):
    if not path.is_symlink():
        content = path.read_bytes()
        entry.update(path_type="hardlink", sha256=hashlib.sha256(content).hexdigest(), size_in_bytes=len(content))
index = {"name": name, "version": version, "build": build, "build_number": 0, "depends": depends, "subdir": "linux-64"}
(tree / "info").mkdir()
(tree / "info/index.json").write_text(json.dumps(index))
(tree / "info/paths.json").write_text(json.dumps({"paths": paths, "paths_version": 1}))
info = sorted((tree / "info").iterdir())


def tar(members, mode):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for member in members:
            archive.add(member, member.relative_to(tree))
    return packed.getvalue()


if package.suffix == ".conda":
    with zipfile.ZipFile(package, "w") as outer:
        outer.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        for part, members in ("info", info), ("pkg", files):
            outer.writestr(f"{part}-{stem}.tar.zst", subprocess.check_output([zstd], input=tar(members, "w")))
else:
    package.write_bytes(tar(info + files, "w:bz2"))

if package.parent.name == "linux-64":
    for folder in package.parent, package.parent.with_name("noarch"):
        folder.mkdir(exist_ok=True)
        listing = folder / "repodata.json"
        records = json.loads(listing.read_text())["packages"] if listing.exists() else {}
        if folder == package.parent:
            content = package.read_bytes()
            hashes = {"md5": hashlib.md5(content).hexdigest(), "sha256": hashlib.sha256(content).hexdigest()}
            records[package.name] = index | hashes | {"size": len(content)}
        listing.write_text(json.dumps({"info": {"subdir": folder.name}, "packages": records}))
