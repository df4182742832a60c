"""Exporting in any format. For a run, TensorFlow is loaded only once the destination is accepted."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from tf_mumt.errors import MumtError
from tf_mumt.export.directions import wanted_directions
from tf_mumt.export.kinds import KERAS, LITE, SUFFIXES
from tf_mumt.export.result import Export
from tf_mumt.export.saved_model.versions import DEFAULT_EXPORTS, export_folder
from tf_mumt.results import AUTO, NETWORK
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.keras_file import is_keras_file
from tf_mumt.runs.settings import read_config
from tf_mumt.tensorflow_startup import import_quietly


def export(
    model: Path,
    out: Path | None,
    engine: str,
    kind: str,
    with_corrections: bool = False,
    sources: Sequence[str] = (),
    targets: Sequence[str] = (),
) -> Export:
    """`model` is a run's folder or a `.keras` file."""
    if kind == KERAS and (engine not in (AUTO, NETWORK) or with_corrections or sources or targets):
        raise MumtError(
            "A Keras file holds the network alone, in every direction. "
            "Leave out --engine, --with-corrections, --from and --to, or export another format."
        )
    with _as_run(model) as run:
        destination = _file_path(run, out, SUFFIXES[kind]) if kind in SUFFIXES else export_folder(run, out)
        directions = (
            wanted_directions(read_config(run).languages, sources, targets) if sources or targets else ()
        )
        import_quietly()
        if kind == KERAS:
            from tf_mumt.export.keras_file import export_keras

            return export_keras(run, destination, model)
        if kind == LITE:
            from tf_mumt.export.lite.publish import export_lite

            return export_lite(run, destination, engine, with_corrections, directions)
        from tf_mumt.export.saved_model.publish import export_run

        return export_run(run, destination, engine, with_corrections, directions)


def _as_run(model: Path) -> AbstractContextManager[RunFolder]:
    if not is_keras_file(model):
        return nullcontext(RunFolder.open(model))
    import_quietly()
    from tf_mumt.export.keras_file import as_run

    return as_run(model)


def _file_path(run: RunFolder, out: Path | None, suffix: str) -> Path:
    out = out or DEFAULT_EXPORTS / f"{run.name}{suffix}"
    if out.suffix.lower() != suffix or out.is_dir():
        fault = "is a folder" if out.is_dir() else f"does not end in {suffix}"
        raise MumtError(f"{out} {fault}. Give --out a file's name, such as {run.name}{suffix}.")
    return out
