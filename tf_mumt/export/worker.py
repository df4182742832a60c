"""The app's exporting process: `python -m tf_mumt.export.worker RUN [DIR [ENGINE]]`."""

import sys
from pathlib import Path
from typing import Any

from tf_mumt.export.saved_model.versions import export_folder
from tf_mumt.inference.backends.protocol import AUTO
from tf_mumt.runs.answers import answer_once
from tf_mumt.runs.folder import RunFolder
from tf_mumt.tensorflow_startup import import_quietly


def export(run: str, out: str = "", engine: str = AUTO) -> dict[str, Any]:
    folder = RunFolder.open(run)
    destination = export_folder(folder, Path(out) if out else None)  # refused before TensorFlow is loaded
    import_quietly()
    from tf_mumt.export.saved_model.publish import export_run

    exported = export_run(folder, destination, engine)
    return {**exported._asdict(), "path": str(exported.path)}


if __name__ == "__main__":
    raise SystemExit(answer_once(lambda: export(*sys.argv[1:])))
