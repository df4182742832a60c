"""The app's exporting process: `python -m tf_mumt.export.worker RUN [OUT [ENGINE]]`. OUT's name gives the format."""

import sys
from pathlib import Path
from typing import Any

from tf_mumt.export import formats
from tf_mumt.results import AUTO
from tf_mumt.runs.answers import answer_once
from tf_mumt.runs.folder import RunFolder


def export(run: str, out: str = "", engine: str = AUTO) -> dict[str, Any]:
    path = Path(out) if out else None
    exported = formats.export(RunFolder.open(run), path, engine, formats.format_of(path))
    return {**exported._asdict(), "path": str(exported.path)}


if __name__ == "__main__":
    raise SystemExit(answer_once(lambda: export(*sys.argv[1:])))
