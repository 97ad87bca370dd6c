"""The project's name, version and summary, as Python's packaging tools want them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_PROJECT = (ROOT / "CMakeLists.txt").read_text()
VERSION: str = re.findall(r"project\(ldscope VERSION (\S+)", _PROJECT)[0]
SUMMARY: str = re.findall(r'DESCRIPTION "(.*)"', _PROJECT)[0]
FULL_NAME = f"ldscope-{VERSION}"
METADATA = f"Metadata-Version: 2.2\nName: ldscope\nVersion: {VERSION}\nSummary: {SUMMARY}\nLicense: MIT\n"
