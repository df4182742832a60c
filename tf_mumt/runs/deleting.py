"""Removing what a run writes, and nothing else."""

from contextlib import suppress
from pathlib import Path

from tf_mumt.errors import MumtError
from tf_mumt.printable import listed
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import is_locked
from tf_mumt.runs.own_files import own_files


def check_deletable(path: Path) -> RunFolder:
    """A damaged run may be deleted, but other tools write a run.json too, so ours must show more."""
    run = RunFolder(path)
    if not (run.exists() and run.lock.exists() and run.status.exists()):
        RunFolder.open(path)
    if is_locked(run):
        raise MumtError(f"{path} is being trained. End that first with `mumt stop`.")
    return run


def delete_run(path: Path) -> str:
    """Says what was left, if anything. Of a link to a run, only the link goes."""
    check_deletable(path)
    if path.is_symlink():
        path.unlink()
        return ""
    run = RunFolder(path.resolve())
    files = own_files(run)
    for file in sorted(files, key=lambda file: file == run.marker):  # so that one cut off can be done again
        file.unlink()
    for folder in sorted({run.encoded, run.checkpoints, run.tensorboard, *(file.parent for file in files)})[
        ::-1
    ]:
        with suppress(OSError):  # it holds something else
            folder.rmdir()
    left = sorted(run.path.rglob("*"), key=lambda each: (len(each.parts), each)) if run.path.exists() else []
    names = [each.relative_to(run.path) for each in left if not each.is_dir() or each.is_symlink()] or left
    return f"The run did not write these, so they stay in {path}: {listed(names, 20)}." if left else ""
