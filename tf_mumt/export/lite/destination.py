"""Where a lite file goes. Needs no TensorFlow, so a bad choice is refused at once."""

from pathlib import Path

from tf_mumt.errors import MumtError
from tf_mumt.export.saved_model.versions import DEFAULT_EXPORTS
from tf_mumt.runs.folder import RunFolder
from tf_mumt.translation.model_folder import LITE_SUFFIX


def lite_path(run: RunFolder, out: Path | None) -> Path:
    out = out or DEFAULT_EXPORTS / f"{run.name}{LITE_SUFFIX}"
    if out.suffix.lower() != LITE_SUFFIX or out.is_dir():
        fault = "is a folder" if out.is_dir() else f"does not end in {LITE_SUFFIX}"
        raise MumtError(f"{out} {fault}. Give --out a file's name, such as {run.name}{LITE_SUFFIX}.")
    return out
