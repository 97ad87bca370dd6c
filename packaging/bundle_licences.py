"""Collects the licences of the files that a package bundles."""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path("share/doc/ldscope/licences")
COMPILED_IN = {"cli11", "libarchive", "llvmdev", "nlohmann_json", "tomlplusplus"}
TEXTS_KEPT_BY = {"libfreetype6": "freetype"}
INTRODUCTION = """# Software in this package

Each folder here holds the licence of one part that comes with ldscope. The shared libraries in libexec/ldscope are
stripped and have their paths rewritten, but their code is unchanged, and you may replace any of them with a build of
your own. conda-forge keeps the recipe of each of its builds, which names the sources and patches.

| part | version | licence | built by |
|---|---|---|---|
"""


@dataclass(frozen=True)
class Part:
    name: str
    version: str
    licence: str
    builder: str
    files: frozenset[Path]
    texts: tuple[Path, ...]


def conda_parts(toolchain: Path) -> dict[str, Part]:
    parts = {}
    for path in (toolchain / "conda-meta").glob("*.json"):
        record = json.loads(path.read_text())
        texts = [toolchain / name for name in record["files"] if name.startswith("share/licenses/")]
        if unpacked := record.get("extracted_package_dir"):
            texts += Path(unpacked, "info/licenses").glob("*")
        files = frozenset(toolchain / name for name in record["files"])
        name = record["name"]
        parts[name] = Part(name, record["version"], record.get("license", ""), "conda-forge", files, tuple(texts))
    return parts


def distribution_part(library: Path) -> Part:
    """A library from a distribution's package: libFoo.so.6.13.0 has its terms in usr/share/doc/libfoo6/copyright."""
    stem, _, version = library.name.partition(".so.")
    name = stem.lower() + version.partition(".")[0]
    texts = [folder / "share/doc" / name / "copyright" for folder in library.parents if folder.name == "usr"]
    return Part(name, version, "see its folder", "a distribution", frozenset(), tuple(filter(Path.exists, texts)))


def add_licences(tree: Path, toolchain: Path, bundled: list[Path]) -> None:
    known = conda_parts(toolchain)
    owners = {file: part for part in known.values() for file in part.files}
    parts = {owners.get(file) or distribution_part(file) for file in bundled} | {known[name] for name in COMPILED_IN}
    # The LGPL and GCC's runtime exception are additions to the GPL, whose text their packages leave out.
    gpl = [text for text in known["ld_impl_linux-64"].texts if text.name == "COPYING3"]
    index = INTRODUCTION
    for part in sorted(parts, key=lambda part: part.name):
        folder = tree / FOLDER / part.name
        folder.mkdir(parents=True)
        texts = known[TEXTS_KEPT_BY[part.name]].texts if part.name in TEXTS_KEPT_BY else part.texts
        for text in [*texts, *(gpl if "GPL-3" in part.licence else [])]:
            if text.is_dir():
                shutil.copytree(text, folder / text.name, dirs_exist_ok=True)
            else:
                shutil.copyfile(text, folder / text.name)
        if not texts:
            print(f"warning: no licence text of {part.name} was found; do not pass this package on", file=sys.stderr)
        index += f"| {part.name} | {part.version} | {part.licence} | {part.builder} |\n"
    (tree / FOLDER / "README.md").write_text(index)
