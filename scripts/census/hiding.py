"""Takes a library out of an environment, and puts it back.

A hidden file is moved to hidden/, beside the environment, under its own relative path. That folder is the only record,
so the next run can restore what a killed one left. A move changes no content, which matters because the file is a hard
link that other environments share.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from .packages import Package


def restore(package: Package) -> None:
    shelf = package.folder / "hidden"
    for file in [file for file in shelf.rglob("*") if file.is_file()]:
        place = package.prefix / file.relative_to(shelf)
        place.parent.mkdir(parents=True, exist_ok=True)
        file.rename(place)


@contextmanager
def exclusive(package: Package) -> Iterator[None]:
    """Waits for other runs to leave the environment, so that none sees a failure that another planted."""
    package.folder.mkdir(parents=True, exist_ok=True)
    with (package.folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        restore(package)
        yield


@contextmanager
def hidden(package: Package, library: str) -> Iterator[None]:
    file = (package.prefix / library).resolve()
    if not file.is_relative_to(package.prefix):
        raise ValueError(f"{file} is outside {package.prefix}")
    place = package.folder / "hidden" / file.relative_to(package.prefix)
    place.parent.mkdir(parents=True, exist_ok=True)
    try:
        file.rename(place)
        yield
    finally:
        restore(package)
