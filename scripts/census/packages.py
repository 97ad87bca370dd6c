"""The list of packages, and where each one lives in the cache."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path

LIST = Path(__file__).with_name("packages.tsv")


def census_folder() -> Path:
    return Path(os.environ["LDSCOPE_CACHE"], "census").resolve()


@dataclass(frozen=True)
class Package:
    batch: int
    name: str
    version: str
    sort: str
    modules: tuple[str, ...]
    also: tuple[str, ...]  # what it needs and does not declare
    in_ci: bool

    @property
    def from_conda(self) -> bool:
        return self.sort == "conda"

    @property
    def label(self) -> str:
        return f"conda-{self.name}" if self.from_conda else self.name

    @property
    def requirements(self) -> list[str]:
        return [f"{self.name}=={self.version}", *self.also]

    @property
    def folder(self) -> Path:
        return census_folder() / "packages" / self.label

    @property
    def prefix(self) -> Path:
        return self.folder / "env"


def read_packages() -> list[Package]:
    with LIST.open(newline="") as file:
        return [
            Package(
                batch=int(row["batch"]),
                name=row["name"],
                version=row["version"],
                sort=row["sort"],
                modules=tuple(row["modules"].split()),
                also=() if row["also"] == "-" else tuple(row["also"].split()),
                in_ci=row["ci"] == "ci",
            )
            for row in csv.DictReader(file, delimiter="\t")
        ]
