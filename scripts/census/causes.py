"""Reads the message of a real failure: whether it is a native one, and whether a finding has the same cause."""

import re

from .check import Finding
from .real_import import Import

LOADER_WORDS = re.compile(
    r"shared object|undefined symbol|version `\w|invalid ELF|ELF class|executable stack|static TLS|dlopen|\.so\b"
)
OWN_WORDS = re.compile(r"\blibrar(?:y|ies)\b|\blib(?!rar)\w{2,}|\bDLL\b", re.IGNORECASE)
NO_DISPLAY = re.compile(r"\bdisplay\b", re.IGNORECASE)
FOLDERS = re.compile(r"(?<![\w.])(?:/[\w.+-]+)+/")
LIBRARY = re.compile(r"\blib(?!rar)([A-Za-z][\w+]*)|\b(\w[\w+]*)[\w.+-]*\.so\b")
SYMBOL = re.compile(r"undefined symbol: (\w+)")


def is_native(result: Import) -> bool:
    """Where the loader says nothing, as after a find_library that fails, the package's own words speak of a library."""
    if not result.messages or result.timed_out:
        return False
    texts = [FOLDERS.sub("", message) for message in result.messages]
    if any(LOADER_WORDS.search(text) for text in texts):
        return True
    if texts[0].startswith("ModuleNotFoundError") or NO_DISPLAY.search(texts[0]):
        return False
    return any(OWN_WORDS.search(text) for text in texts)


def library_names(text: str) -> set[str]:
    """libzbar.so.0 gives zbar."""
    return {(match[1] or match[2]).lower() for match in LIBRARY.finditer(FOLDERS.sub("", text))}


def explains(finding: Finding, result: Import) -> bool:
    """True if the finding quotes the real message, or if the two name one library or symbol."""
    claim = f"{finding.summary} {finding.loader_message}"
    whole = " ".join(f"{claim} {finding.evidence}".split())
    for message in result.messages:
        text = message.partition(": ")[2]
        if len(text) >= 15 and text[:60] in whole:
            return True
        if any(symbol in whole for symbol in SYMBOL.findall(text)):
            return True
        words = set(re.findall(r"[\w+]+", FOLDERS.sub("", text).lower()))
        if library_names(claim) & (words | library_names(text)):
            return True
    return False
