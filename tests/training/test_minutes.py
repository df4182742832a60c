"""A budget in minutes, on a clock that moves only when the test says that work took time."""

import shutil
import time
from itertools import count

import pytest

from tf_mumt.runs.events import EvaluationEvent, EventReader
from tf_mumt.runs.status import read_status
from tf_mumt.training import session
from tf_mumt.training.callbacks.evaluating import THOROUGH_COST
from tf_mumt.training.preparing.setup import has_trained
from tf_mumt.training.reporting.monitor import Monitor
from tf_mumt.training.trainer import Trainer

PREPARING, UPDATE, EVALUATION = 80, 4, 8


@pytest.fixture
def stages(bench, monkeypatch, idle_network, copying_monitor):
    """The stage of each update so far."""
    now, seen = time.monotonic(), []

    def taking(seconds, work):
        def slow(*arguments, **options):
            nonlocal now
            now += seconds
            return work(*arguments, **options)

        return slow

    def update(trainer, flags, real=Trainer.update):
        seen.append(trainer.stage.name)
        return real(trainer, flags)

    def taking_once(*arguments, real=session.set_up):
        taking(0 if has_trained(arguments[0]) else PREPARING, real)(*arguments)

    bench.prepare("timed", "train.minutes=1")
    ticks = count(step=1e-6)  # a thread pool would wait for ever on a clock that stands still
    monkeypatch.setattr(time, "monotonic", lambda: now + next(ticks))
    monkeypatch.setattr(session, "set_up", taking_once)
    monkeypatch.setattr(Trainer, "update", taking(UPDATE, update))
    monkeypatch.setattr(Monitor, "evaluate", taking(EVALUATION, Monitor.evaluate))
    yield seen
    shutil.rmtree(bench.run("timed").path)


def test_minutes_cover_the_whole_command_and_a_rushed_run_begins_its_stages_again(bench, stages, capsys):
    assert bench.train("timed", "train.minutes=1") == 0
    said = capsys.readouterr().err
    assert "Preparing took" in said and len(stages) <= 2
    assert "before the stage EM had an update" in said and "EM" not in stages
    assert read_status(bench.run("timed")).stage == "warm start"
    assert bench.train("timed", "train.minutes=1") == 0
    assert read_status(bench.run("timed")).stage == "warm start"
    spent = read_status(bench.run("timed")).seconds

    stages.clear()
    assert bench.train("timed", "train.minutes=5", "train.evaluations=50") == 0
    # The last evaluation is expected to take longer than the others, and here it does not.
    assert 300 - THOROUGH_COST * EVALUATION < read_status(bench.run("timed")).seconds < 300 + UPDATE
    left = 300 - spent
    assert len(stages) * UPDATE > 0.7 * left  # fifty evaluations would have left no time to train
    assert min(stages.count("warm start"), stages.count("EM")) > len(stages) / 5


def test_an_evaluation_that_was_put_off_does_not_come_just_before_the_last(bench, stages):
    assert bench.train("timed", "train.minutes=5", "train.evaluations=3", "recipe=no-em") == 0
    events = EventReader(bench.run("timed")).new_events()
    *_, before, last = (each.step for each in events if isinstance(each, EvaluationEvent))
    assert last - before > last / 6
