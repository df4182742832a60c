"""Checkpoints: one .npz file each, of named arrays and a JSON record. The zip's checksums reveal damage."""

import io
import json
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tf_mumt.errors import ARCHIVE_ERRORS, ModelError, MumtWarning, refuse_later_format
from tf_mumt.files.atomic import atomic_file
from tf_mumt.runs.folder import RunFolder

CHECKPOINT_FORMAT = 2
AVERAGE = "average/"  # starts the name of each weight that translation uses
VOCABULARY_MASK = "writable"  # the stored name of the target vocabulary mask, bool [languages, pieces]


class DamagedCheckpoint(ModelError):
    pass


class Checkpoint(NamedTuple):
    arrays: Mapping[str, np.ndarray]
    state: dict[str, Any]


def best_checkpoint(run: RunFolder) -> Path:
    return run.checkpoints / "best.npz"


def checkpoint_at(run: RunFolder, step: int) -> Path:
    return run.checkpoints / f"step-{step:010d}.npz"


def newest_first(run: RunFolder) -> list[Path]:
    return sorted(run.checkpoints.glob("step-*.npz"), reverse=True)


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    record = json.dumps({"format": CHECKPOINT_FORMAT, "state": checkpoint.state}).encode()
    contents: dict[str, Any] = {"record": np.frombuffer(record, np.uint8), **checkpoint.arrays}
    path.parent.mkdir(exist_ok=True)
    with atomic_file(path) as file:
        np.savez(file, allow_pickle=False, **contents)


def read_checkpoint(path: Path, prefixes: tuple[str, ...] = ("",)) -> Checkpoint:
    """Only the arrays whose names start with one of `prefixes` are read."""
    try:
        with zipfile.ZipFile(path) as archive:

            def array(
                name: str,
            ) -> np.ndarray:  # read whole, so that its checksum is checked before it is parsed
                return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

            record = json.loads(array("record").tobytes())
            refuse_later_format(path, record["format"], CHECKPOINT_FORMAT)
            names = [name.removesuffix(".npy") for name in archive.namelist() if name != "record.npy"]
            return Checkpoint(
                {name: array(name) for name in names if name.startswith(prefixes)}, record["state"]
            )
    except ARCHIVE_ERRORS as error:
        raise DamagedCheckpoint(f"{path} is damaged ({error}).", file=path) from None


def chosen_checkpoint(run: RunFolder) -> Checkpoint:
    """The best checkpoint's averaged weights. If there is no best, or it is damaged, the newest whole one's."""
    damaged: list[DamagedCheckpoint] = []
    for path in filter(Path.exists, [best_checkpoint(run), *newest_first(run)]):
        try:
            checkpoint = read_checkpoint(path, (AVERAGE, VOCABULARY_MASK))
        except DamagedCheckpoint as error:
            damaged.append(error)
            continue
        if damaged:
            warnings.warn(f"{damaged[0]} {path.name} is used in its place.", MumtWarning, stacklevel=2)
        return checkpoint
    if damaged:
        raise DamagedCheckpoint(
            f"{damaged[0]} The run has no whole checkpoint. Restore one from a copy, or train again.",
            file=damaged[0].file,
        )
    raise ModelError(f"{run.path} has no checkpoint yet. Let it train for longer.")


def prune_checkpoints(run: RunFolder, keep: int) -> None:
    for path in newest_first(run)[keep:]:
        path.unlink()
