import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.runs.events import DirectionScores, EvaluationEvent, ProgressEvent, append_event
from tui.history import LARGEST, MOST_POINTS, Curve, History
from tui.widgets.chart import value_axis


def test_a_long_curve_stays_small_and_keeps_its_shape():
    curve = Curve()
    for step in range(1, 50_001):
        curve.add(step, step / 1000)
    assert len(curve.points) <= MOST_POINTS and curve.points[-1][0] == 50_000
    assert all(value == pytest.approx(step / 1000, abs=0.07) for step, value in curve.points)


def test_steps_lost_in_a_crash_leave_the_curve(make_run):
    run = make_run("one", steps=50)
    history = History(run)
    asyncio.run(history.catch_up())
    append_event(run, ProgressEvent(step=30, losses={"supervised": 9.0}))
    append_event(run, ProgressEvent(step=31, losses={"supervised": float("nan")}))
    asyncio.run(history.catch_up())
    points = history.losses["supervised"].points
    assert [step for step, _ in points] == [10, 20, 30] and points[-1] == (30, 9.0)


def test_a_run_that_starts_over_starts_its_curves_over_and_the_phrases_are_on_none(make_run):
    run = make_run("one", steps=400)
    for step, chrf in [(0, 30), (50, 8)]:
        directions = (DirectionScores(source="en", target="de", chrf=chrf),)
        append_event(run, EvaluationEvent(step=step, directions=directions))
    history = History(run)
    asyncio.run(history.catch_up())
    assert history.scores["chrF"].points == [(50, 8)]


@given(st.floats(0, LARGEST), st.floats(0, LARGEST), st.integers(2, 60))
def test_an_axis_encloses_its_values(first, second, rows):
    low, high = sorted((first, second))
    bottom, step, rows_a_step = value_axis(low, high, rows)
    assert bottom <= low * (1 + 1e-9) + 1e-12
    assert bottom + step * (rows - 1) / rows_a_step >= high * (1 - 1e-9)
