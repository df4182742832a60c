"""The formats that a run can be exported in. TensorFlow is loaded only once the destination is accepted."""

from collections.abc import Sequence
from pathlib import Path

from tf_mumt.export.directions import wanted_directions
from tf_mumt.export.lite.destination import lite_path
from tf_mumt.export.result import Export
from tf_mumt.export.saved_model.versions import export_folder
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import read_config
from tf_mumt.tensorflow_startup import import_quietly
from tf_mumt.translation.model_folder import LITE_SUFFIX

SAVED_MODEL, LITE = FORMATS = ("saved-model", "lite")


def format_of(out: Path | None) -> str:
    return LITE if out and out.suffix.lower() == LITE_SUFFIX and not out.is_dir() else SAVED_MODEL


def export(
    run: RunFolder,
    out: Path | None,
    engine: str,
    kind: str,
    with_corrections: bool = False,
    sources: Sequence[str] = (),
    targets: Sequence[str] = (),
) -> Export:
    destination = lite_path(run, out) if kind == LITE else export_folder(run, out)
    directions = wanted_directions(read_config(run).languages, sources, targets) if sources or targets else ()
    import_quietly()
    if kind == LITE:
        from tf_mumt.export.lite.publish import export_lite

        return export_lite(run, destination, engine, with_corrections, directions)
    from tf_mumt.export.saved_model.publish import export_run

    return export_run(run, destination, engine, with_corrections, directions)
