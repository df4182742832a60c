"""One launch of a trainer, from taking the run's lock to its last status."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tf_mumt.config.settings import Config
from tf_mumt.errors import ModelError, MumtError, TrainingError
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import is_locked, trainer_lock
from tf_mumt.runs.status import CHECKING, PREPARING, Status, read_status
from tf_mumt.tensorflow_startup import import_quietly
from tf_mumt.training.distribute.cluster import Cluster, find_cluster
from tf_mumt.training.distribute.interruptions import POLL_SECONDS, Interruptions, Stopped
from tf_mumt.training.preparing.setup import accept, has_trained, set_up
from tf_mumt.training.reporting.journal import Journal


def train(config: Config, path: Path, started: float) -> Status:
    """Train or resume the run at `path`. `started` is when the command began, by the monotonic clock.

    If a signal stopped it, this saves and then exits with 128 + the signal's number, as shells report it, so
    that a scheduler does not take a pre-empted run for a finished one.
    """
    cluster = find_cluster()
    launch = _lead if cluster.is_chief else _follow
    status, exit_code = launch(config, path, cluster, started)
    if exit_code:
        raise SystemExit(exit_code)
    return status


def _lead(config: Config, path: Path, cluster: Cluster, started: float) -> tuple[Status, int]:
    is_new = not path.exists()
    run = RunFolder.create(path)
    with trainer_lock(run):
        run.stop_request.unlink(missing_ok=True)
        before = _last_status(run)
        journal, interruptions = Journal(run, before), Interruptions(run)
        try:
            with journal, _ending_recorded(journal), interruptions:
                journal.update(state="running", stage=CHECKING, reason=None, seconds_left=None)
                config, inspection = accept(run, config)
                journal.update(stage=PREPARING, languages=config.languages)
                set_up(run, config, inspection, journal)
                del inspection
                _run_trainer(run, config, cluster, journal, interruptions, started)
        except MumtError:
            if journal.status.stage == CHECKING and has_trained(run):  # a refusal is no failure of the run
                journal.update(**before.model_dump(exclude={"updated"}))
            elif journal.status.stage == CHECKING and is_new:
                shutil.rmtree(path, ignore_errors=True)
            raise
        run.stop_request.unlink(missing_ok=True)
    return journal.status, interruptions.exit_code


def _follow(config: Config, path: Path, cluster: Cluster, started: float) -> tuple[Status, int]:
    run = RunFolder(path)
    journal, interruptions = Journal(None, Status()), Interruptions(None)
    with journal, _ending_recorded(journal), interruptions:
        journal.show("Waiting for the chief to prepare the run…")
        _await_chief(run, config.distribute.timeout_seconds)
        _run_trainer(run, config, cluster, journal, interruptions, started)
    return journal.status, interruptions.exit_code


def _run_trainer(
    run: RunFolder,
    config: Config,
    cluster: Cluster,
    journal: Journal,
    interruptions: Interruptions,
    started: float,
) -> None:
    interruptions.deferred = True  # an exception inside TensorFlow's import can be swallowed or crash it
    import_quietly()
    from tf_mumt.training.loop import run_updates

    run_updates(run, config, cluster, journal, interruptions, started)


def _await_chief(run: RunFolder, timeout: float) -> None:
    """Preparing may take hours, so only time in which no chief holds the run counts against the timeout."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        if is_locked(run):
            deadline = time.monotonic() + timeout
            status = read_status(run)
            if status.state == "running" and status.stage not in (CHECKING, PREPARING):
                return
        time.sleep(POLL_SECONDS)
    raise TrainingError(
        f"No chief has been training {run.path} for distribute.timeout_seconds ({timeout:g}). All workers need "
        "the same --run, on a shared file system with locks."
    )


def _last_status(run: RunFolder) -> Status:
    try:
        status = read_status(run)
    except ModelError:
        return Status(state="dead")
    return status.model_copy(update={"state": "dead"}) if status.state == "running" else status


@contextmanager
def _ending_recorded(journal: Journal) -> Iterator[None]:
    try:
        yield
    except Stopped:
        journal.update(state="stopped")
        journal.inform("Stopped before the first update.")
    except OSError as error:
        failure = TrainingError(
            f"{error.filename or 'The run'} could not be written or read: {error.strerror or error}. "
            "Once that is mended, the same command resumes from the last checkpoint."
        )
        journal.fail(str(failure))
        raise failure from None
    except Exception as error:
        journal.fail(str(error) if isinstance(error, MumtError) else f"{type(error).__name__}: {error}")
        raise
