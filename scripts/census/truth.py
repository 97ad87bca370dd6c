"""What really happens in a package's environment, intact and with a library hidden. Found once, and then cached."""

import csv
import hashlib
import json
import shutil
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from .hiding import hidden
from .install import install
from .packages import Package, read_packages
from .real_import import Import, bytecode_folder, import_for_real

FORMAT = 1
LIBRARIES_TO_TRY = 3


@dataclass(frozen=True)
class Planting:
    library: str  # relative to the environment
    result: Import  # of a module that opened the library, and imported while it was there


@dataclass(frozen=True)
class Truth:
    imports: list[Import]
    planting: Planting | None

    @property
    def results(self) -> list[Import]:
        return [*self.imports, *([self.planting.result] if self.planting else [])]


@cache
def system_libraries() -> str:
    index = Path("/etc/ld.so.cache")
    return hashlib.sha256(index.read_bytes() if index.exists() else b"").hexdigest()


def files_of_other_listed_packages(package: Package) -> set[Path]:
    """Without this, NumPy's BLAS would be the planted failure of every package that imports NumPy."""
    others = {other.name.replace("-", "_") for other in read_packages() if other.name != package.name}
    files: set[Path] = set()
    for record in package.prefix.glob("lib/python3.*/site-packages/*.dist-info/RECORD"):
        if record.parent.name.partition("-")[0].lower() in others:
            rows = csv.reader(record.read_text().splitlines())
            files |= {(record.parent.parent / row[0]).resolve() for row in rows if row and ".so" in row[0]}
    return files


def libraries_to_hide(package: Package, imports: list[Import]) -> list[tuple[str, str]]:
    """Pairs of library and module. What dlopen opened comes first, being harder to foresee. A hash breaks ties."""
    excluded = files_of_other_listed_packages(package)
    ranked: dict[str, tuple[bool, bytes, str, str]] = {}
    for result in (result for result in imports if not result.messages):
        for file in map(Path, result.libraries):
            if file.is_relative_to(package.prefix) and file.is_file() and file not in excluded:
                library = str(file.relative_to(package.prefix))
                linked = not any(file.name.startswith(name) for name in result.opened_by_name)
                digest = hashlib.sha256(f"{package.label} {library}".encode()).digest()
                ranked.setdefault(library, (linked, digest, library, result.module))
    return [(library, module) for _, _, library, module in sorted(ranked.values())]


def plant(package: Package, imports: list[Import]) -> Planting | None:
    """The first library whose loss breaks an import. If the package survives all that are tried, the last of them."""
    planting = None
    for library, module in libraries_to_hide(package, imports)[:LIBRARIES_TO_TRY]:
        with hidden(package, library):
            planting = Planting(library, import_for_real(package, module))
        if planting.result.messages:
            break
    return planting


def outlives_system_change(truth: Truth) -> bool:
    """A new system library may mend a failed import, and a removed one may break an import that opened it."""
    opened = [library for result in truth.results for library in result.libraries]
    return not any(result.messages for result in truth.imports) and all(Path(file).exists() for file in opened)


def cached_truth(package: Package) -> Truth | None:
    try:
        stored = json.loads((package.folder / "truth.json").read_text())
    except (OSError, ValueError):
        return None
    if stored["format"] != FORMAT or [result["module"] for result in stored["imports"]] != list(package.modules):
        return None
    planted = stored["planting"]
    truth = Truth(
        [Import(**result) for result in stored["imports"]],
        Planting(planted["library"], Import(**planted["result"])) if planted else None,
    )
    if any(result.timed_out for result in truth.results):
        return None
    return truth if stored["system"] == system_libraries() or outlives_system_change(truth) else None


def truth_of(package: Package, again: bool) -> Truth:
    """The caller holds the package's lock."""
    install(package)
    if not again and (truth := cached_truth(package)):
        return truth
    try:
        imports = [import_for_real(package, module) for module in package.modules]
        truth = Truth(imports, plant(package, imports))
    finally:
        shutil.rmtree(bytecode_folder() / package.prefix.relative_to("/"), ignore_errors=True)
    stored = {"format": FORMAT, "system": system_libraries(), **asdict(truth)}
    (package.folder / "truth.json").write_text(json.dumps(stored, indent=1))
    return truth
