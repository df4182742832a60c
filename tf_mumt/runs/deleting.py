"""Removing a run, and nothing that is not one."""

import shutil
from pathlib import Path

from tf_mumt.errors import MumtError
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import is_locked


def check_deletable(path: Path) -> RunFolder:
    """A damaged run may be deleted, but other tools write a run.json too, so ours must show more."""
    run = RunFolder(path)
    if not (run.exists() and run.lock.exists() and run.status.exists()):
        RunFolder.open(path)
    if is_locked(run):
        raise MumtError(f"{path} is being trained. End that first with `mumt stop`.")
    return run


def delete_run(path: Path) -> None:
    """Of a link to a run, only the link goes."""
    check_deletable(path)
    if path.is_symlink():
        path.unlink()
    else:
        shutil.rmtree(path.resolve())
