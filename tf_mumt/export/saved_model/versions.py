"""Numbered versions that appear whole. TF Serving ignores a folder whose name is not a number."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import portalocker

from tf_mumt.errors import MumtError
from tf_mumt.files.atomic import PARTIAL, scratch
from tf_mumt.runs.folder import RunFolder
from tf_mumt.translation.model_folder import versions

DEFAULT_EXPORTS = Path("saved_models")


def export_folder(run: RunFolder, out: Path | None) -> Path:
    out = out or DEFAULT_EXPORTS / run.name
    if out.is_file():
        raise MumtError(f"{out} is a file. Give --out a folder, which will hold the numbered versions.")
    if RunFolder(out).exists() or (out / "saved_model.pb").exists():
        raise MumtError(
            f"{out} is itself a model. Give --out a folder, which will hold the numbered versions."
        )
    return out


@contextmanager
def next_version(export: Path, mode: int = 0o777) -> Iterator[tuple[Path, Path]]:
    """A folder to fill, and the path that it takes if the block ends well."""
    export.mkdir(parents=True, exist_ok=True)
    staging = export / f".version{PARTIAL}"
    with _opened(export) as folder:
        portalocker.lock(folder, portalocker.LockFlags.EXCLUSIVE)  # exports to one folder take turns
        version = export / str(max(versions(export), default=0) + 1)
        shutil.rmtree(staging, ignore_errors=True)  # left by one that was killed
        with scratch(staging):
            staging.mkdir(mode)
            yield staging, version
            for path in [*staging.rglob("*"), staging]:
                with _opened(path) as file:
                    os.fsync(file)
            staging.rename(version)


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
