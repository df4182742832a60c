"""Checkpoints: one .npz file each, of named arrays and a JSON record. The zip's checksums reveal damage."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tf_mumt.atomic import atomic_file
from tf_mumt.errors import ModelError
from tf_mumt.runs.folder import RunFolder

CHECKPOINT_FORMAT = 1
AVERAGE = "average/"  # starts the name of each weight that translation uses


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
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
            record = json.loads(stored["record"].tobytes())
            if record["format"] > CHECKPOINT_FORMAT:
                raise ModelError(
                    f"{path} has format {record['format']}, from a later tf-mumt. Upgrade to open it."
                )
            names = [name for name in stored.files if name != "record" and name.startswith(prefixes)]
            return Checkpoint({name: stored[name] for name in names}, record["state"])
    except (zipfile.BadZipFile, OSError, EOFError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise DamagedCheckpoint(f"{path} is damaged ({error}).") from None


def chosen_checkpoint(run: RunFolder) -> Checkpoint:
    """The best checkpoint's averaged weights, or the newest one's if no evaluation found a working model."""
    best = best_checkpoint(run)
    candidates = [best] if best.exists() else newest_first(run)
    if not candidates:
        raise ModelError(f"{run.path} has no checkpoint yet. Let it train for longer.")
    return read_checkpoint(candidates[0], (AVERAGE, "writable"))


def prune_checkpoints(run: RunFolder, keep: int) -> None:
    for path in newest_first(run)[keep:]:
        path.unlink()
