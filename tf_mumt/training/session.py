"""One launch of a trainer, from taking the run's lock to its last status."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tf_mumt.config.loading import load_config
from tf_mumt.config.settings import Config
from tf_mumt.errors import NO_ROOM, ConfigError, ModelError, MumtError, TrainingError, is_out_of_memory
from tf_mumt.results import PHRASES
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import is_locked, trainer_lock
from tf_mumt.runs.status import CHECKING, PREPARING, STARTING, Status, read_status
from tf_mumt.runs.stopping import request_stop
from tf_mumt.tensorflow_startup import import_quietly
from tf_mumt.training.distribute.cluster import Cluster, find_cluster
from tf_mumt.training.distribute.interruptions import POLL_SECONDS, Interruptions, Stopped
from tf_mumt.training.improving.branching import Plan
from tf_mumt.training.improving.corrections import Corrected
from tf_mumt.training.improving.steps import learn_corrections
from tf_mumt.training.preparing.resuming import NEW_RUN
from tf_mumt.training.preparing.setup import accept, has_only_phrases, has_trained, set_up
from tf_mumt.training.reporting.journal import Journal, clock


def train(config: Config, path: Path, started: float) -> Status:
    """Train or resume the run at `path`. `started` is when the command began, by the monotonic clock.

    If a signal stopped it, this saves and then exits with 128 + the signal's number, as shells report it, so
    that a scheduler does not take a pre-empted run for a finished one.
    """
    cluster = find_cluster()
    if cluster.workers > 1 and not config.train.stages:
        raise ConfigError("With no network, there is nothing for several workers to share. Unset TF_CONFIG.")
    if not cluster.is_chief:
        return _ended(path, lambda: _follow(config, path, cluster, started))

    def work(run: RunFolder, journal: Journal, interruptions: Interruptions) -> None:
        if run.improvement.exists():
            _refuse_other_settings(run, config)
            learn_corrections(run, config, journal, started)
            return
        accepted, text = accept(run, config)
        journal.update(stage=PREPARING, languages=accepted.languages)
        set_up(run, accepted, text, journal)
        del text
        if accepted.train.stages:
            _run_trainer(run, accepted, cluster, journal, interruptions, started)
        else:
            _end_with_phrases(journal, started)

    return _ended(path, lambda: _lead(path, work))


def improve(old: Path, corrected: Corrected, path: Path, minutes: float, started: float) -> Status:
    """As `train`, for a run that is made of an `old` one and its corrections."""
    plan = Plan.checked(old, corrected, path, minutes)

    def work(run: RunFolder, journal: Journal, _: Interruptions) -> None:
        if not run.config.exists():
            journal.update(stage=PREPARING, languages=plan.config.languages)
            for notice in plan.notices:
                journal.inform(notice)
            journal.begin("copying the old run")
            plan.branch(run)
        learn_corrections(run, plan.config, journal, started)

    return _ended(path, lambda: _lead(path, work))


def _end_with_phrases(journal: Journal, started: float) -> None:
    seconds = journal.status.seconds or time.monotonic() - started
    journal.update(state="finished", stage=PHRASES, progress=1.0, seconds=seconds, seconds_left=None)
    journal.inform(f"The phrases were ready after {clock(seconds)}. The config asks for no network.")


def _refuse_other_settings(run: RunFolder, config: Config) -> None:
    stored = load_config(run.config)
    if config.model_copy(update={"train": stored.train}) != stored:
        raise ConfigError(
            f"{run.path} was made by `mumt improve`, so it resumes only with its own {run.config.name}. {NEW_RUN}"
        )


def _ended(path: Path, launch: Callable[[], tuple[Status, int]]) -> Status:
    try:
        status, exit_code = launch()
    except OSError as error:  # from before the run's status could be written, or after
        if error.errno in NO_ROOM:
            raise _unwritable(error, path) from None
        raise
    if exit_code:
        raise SystemExit(exit_code)
    return status


def _lead(path: Path, work: Callable[[RunFolder, Journal, Interruptions], None]) -> tuple[Status, int]:
    is_new = not path.exists()
    run = RunFolder.create(path)
    with trainer_lock(run):
        run.stop_request.unlink(missing_ok=True)
        before = _last_status(run)
        journal, interruptions = Journal(run, before), Interruptions(run)
        try:
            with journal, _ending_recorded(journal, run), interruptions:
                journal.update(state="running", stage=CHECKING, reason=None, seconds_left=None)
                work(run, journal, interruptions)
        except MumtError:
            is_made = has_trained(run) or has_only_phrases(run)
            if journal.status.stage == CHECKING and is_made:  # a refusal is no failure of the run
                with suppress(OSError):
                    journal.update(**before.model_dump(exclude={"updated"}))
            elif journal.status.stage == CHECKING and is_new:
                shutil.rmtree(path, ignore_errors=True)
            raise
        run.stop_request.unlink(missing_ok=True)
    return journal.status, interruptions.exit_code


def _follow(config: Config, path: Path, cluster: Cluster, started: float) -> tuple[Status, int]:
    run = RunFolder(path)
    journal, interruptions = Journal(None, Status()), Interruptions(None)
    with journal, _ending_recorded(journal, run), interruptions:
        journal.show("Waiting for the chief to prepare the run…")
        try:
            _await_chief(run, config.distribute.timeout_seconds)
        except Stopped:
            request_stop(run)  # or the chief would prepare, and then wait in vain for this worker
            raise
        journal.update(stage=STARTING)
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
    deadline, seen = time.monotonic() + timeout, False
    while time.monotonic() < deadline:
        if is_locked(run):
            deadline, seen = time.monotonic() + timeout, True
            status = read_status(run)
            if status.state == "running" and status.stage not in (CHECKING, PREPARING):
                return
        elif seen and read_status(run).state == "stopped":
            raise Stopped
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
def _ending_recorded(journal: Journal, run: RunFolder) -> Iterator[None]:
    try:
        yield
    except Stopped:
        journal.update(state="stopped")
        journal.inform("Stopped before the first update.")
    except Exception as error:
        if is_out_of_memory(error):
            failure = _out_of_memory(journal.status.stage)
        elif isinstance(error, OSError):
            failure = _unwritable(error, run.path)
        else:
            journal.fail(str(error) if isinstance(error, MumtError) else f"{type(error).__name__}: {error}")
            raise
        journal.fail(str(failure))
        raise failure from None


def _unwritable(error: OSError, run: Path) -> TrainingError:
    file = error.filename or run
    return TrainingError(
        f"{file} could not be written or read: {error.strerror or error}. "
        "Once that is mended, the same command resumes from the last checkpoint.",
        file=file,
    )


def _out_of_memory(stage: str) -> TrainingError:
    if stage in (CHECKING, PREPARING):
        return TrainingError(
            "Memory ran out while preparing the text. Give the process more, or lower train.phrase_words.",
            setting="train.phrase_words",
        )
    return TrainingError(
        "Memory ran out in training. Raise train.accumulation, or lower train.batch_tokens or "
        "distribute.replicas. The same command then resumes from the last checkpoint.",
        setting="train.accumulation",
    )
