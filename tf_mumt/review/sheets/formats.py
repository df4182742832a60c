"""What the writing and the reading of sheets agree on."""

import re
from pathlib import Path

from tf_mumt.errors import MumtError

XLSX, CSV = ".xlsx", ".csv"
# A CSV cell like this gets an apostrophe before it. So does one that already looks escaped.
FORMULA_START = re.compile(r"'*(?:[\t\r]|\s*[=+@＝＋－＠-])")


def sheet_format(path: Path) -> str:
    if path.suffix.lower() not in (XLSX, CSV):
        raise MumtError(f"{path} cannot be a review sheet: its name must end in {XLSX} or {CSV}.", file=path)
    return path.suffix.lower()
