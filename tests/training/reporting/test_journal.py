import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tf_mumt.cli.main import main
from tf_mumt.runs.events import EventReader
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import trainer_lock
from tf_mumt.runs.status import PREPARING, STARTING, Status, read_status
from tf_mumt.training.reporting import journal as journal_module
from tf_mumt.training.reporting.journal import Journal


@pytest.fixture
def run(tmp_path):
    run = RunFolder.create(tmp_path / "run")
    with trainer_lock(run):
        yield run


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, time=time.time, monotonic=lambda: clock.now)
    monkeypatch.setattr(journal_module, "time", clock)
    return clock


@pytest.fixture
def journal(run, clock):
    return Journal(run, Status(stage=PREPARING))


def test_preparing_tells_its_activity_progress_and_time_left(run, journal, clock, capsys):
    journal.preparing("aligning de and hsb", 0.0)
    assert read_status(run).preparing_seconds_left is None
    clock.now += 20
    journal.preparing("aligning de and hsb", 0.25)
    status = read_status(run)
    assert (status.activity, status.preparing_progress) == ("aligning de and hsb", 0.25)
    assert status.preparing_seconds_left == 60
    assert (status.stage, status.progress, status.seconds_left) == ("preparing", 0, None)
    assert capsys.readouterr().err.splitlines() == [
        "Aligning de and hsb…",
        " 25% preparing: aligning de and hsb; 1:00 of preparing left",
    ]
    main(["runs", "--runs", str(run.path)])
    assert capsys.readouterr().out.split()[-7:] == ["25%", "1m", "00s", "aligning", "de", "and", "hsb"]


def test_threads_log_each_activity_once_and_seldom_write(run, journal):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: journal.preparing(f"part {n % 3}", 0.1), range(1000)))
    logged = sorted(event.message for event in EventReader(run).new_events())
    assert logged == ["Part 0…", "Part 1…", "Part 2…"]
    journal.preparing("part 0", 0.5)
    assert read_status(run).preparing_progress == 0.1


@pytest.mark.parametrize("end", [{"stage": STARTING}, {"state": "stopped"}])
def test_the_status_forgets_preparing_once_it_is_over(run, journal, end):
    journal.preparing("counting", 0.5)
    journal.update(**end)
    journal.preparing("a late thread", 0.6)
    status = read_status(run)
    assert status.activity is status.preparing_progress is None
