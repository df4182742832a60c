import json
from dataclasses import asdict
from pathlib import Path

from tf_mumt.runs.events import (
    DirectionScores,
    EvaluationEvent,
    EventReader,
    HeldOutScores,
    LogEvent,
    append_event,
)
from tf_mumt.runs.folder import RunFolder

RELEASED = RunFolder(Path(__file__).parents[1] / "released" / "9060eaf" / "run")


def test_a_released_log_is_read_whole_and_written_with_the_same_fields():
    stored = [json.loads(line) for line in RELEASED.events.read_bytes().splitlines()]
    written = json.loads(json.dumps([asdict(event) for event in EventReader(RELEASED).new_events()]))
    for direction in (direction for event in written for direction in event.get("directions", ())):
        assert direction.pop("engine") is direction.pop("held_out") is direction.pop("looping") is None
    assert written == stored
    assert {event["kind"] for event in stored} == {"log", "progress", "evaluation", "sample"}


def test_damage_and_what_a_later_version_adds_are_passed_over(tmp_path):
    run = RunFolder(tmp_path)
    run.events.write_bytes(
        b'[]\n\xff\n{"kind": "weather", "step": 1}\n{"kind": "progress", "step": "x"}\n{"step": 1}\n'
        b'{"time": 2, "kind": "log", "step": 1, "message": "kept", "colour": "red"}\n{"kind": "lo'
    )
    held_out = HeldOutScores(kind="pairs", lines=200, copy=14.5, phrases=52.0)
    direction = DirectionScores(source="de", target="hsb", engine="phrases", held_out=held_out)
    events = [EvaluationEvent(step=0, directions=(direction,)), LogEvent(step=0, message="caf\udce9.txt")]
    for event in events:
        append_event(run, event)
    assert list(EventReader(run).new_events()) == [LogEvent(time=2, step=1, message="kept"), *events]
