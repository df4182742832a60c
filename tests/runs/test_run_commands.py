import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tf_mumt.cli.main import main
from tf_mumt.errors import ConfigError, MumtError, TrainingError
from tf_mumt.runs import launch
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.launch import launch_demo, launch_detached
from tf_mumt.runs.listing import RunListing
from tf_mumt.runs.lock import is_locked, trainer_lock
from tf_mumt.runs.status import Status, write_status

OBEDIENT_TRAINER = """
import sys, time
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import trainer_lock
from tf_mumt.runs.status import Status, write_status
run = RunFolder.open(sys.argv[1])
with trainer_lock(run):
    print(flush=True)
    while not run.stop_request.exists():
        time.sleep(0.02)
    time.sleep(0.3)
    write_status(run, Status(state="stopped", step=12))
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make_run(name, **status):
    run = RunFolder.create(Path("runs") / name)
    run.lock.touch()
    write_status(run, Status(**status))
    return run


def test_runs_tells_the_living_from_the_dead_and_the_broken(capsys):
    living = make_run("living")
    living.status.write_text('{"state": "running", "progress": NaN}')
    make_run("dead")
    make_run("failed", state="failed", reason="No room.")
    make_run("broken").status.write_text("[")
    Path("runs/foreign").mkdir()
    Path("runs/note.txt").touch()
    with trainer_lock(living):
        assert main(["runs", "--json"]) == 0
    runs = {run["name"]: run for run in json.loads(capsys.readouterr().out)}
    states = {name: run["state"] for name, run in runs.items()}
    assert states == {"living": "running", "dead": "dead", "failed": "failed", "broken": "broken"}
    assert runs["failed"]["reason"] == "No room." and runs["living"]["progress"] == 0


def test_a_name_cannot_command_the_terminal(capsys):
    make_run("\x1b[2J")
    main(["runs"])
    assert capsys.readouterr().out.split("\n")[1].startswith("␛[2J")


def test_a_listing_notices_a_resumed_run_and_a_trainer_s_death():
    run, listing = make_run("one", state="stopped"), RunListing(Path("runs"))
    assert listing.refresh()[0].state == "stopped"
    with trainer_lock(run):
        write_status(run, Status())
        assert listing.refresh()[0].state == "running"
    assert listing.refresh()[0].state == "dead"


def test_stop_waits_until_the_trainer_has_saved(capsys):
    run = make_run("one")
    with subprocess.Popen(
        [sys.executable, "-c", OBEDIENT_TRAINER, run.path], stdout=subprocess.PIPE
    ) as trainer:
        trainer.stdout.readline()
        assert main(["stop", "runs/one"]) == 0
        assert not is_locked(run) and not run.stop_request.exists()
    assert "stopped at step 12" in capsys.readouterr().out


def test_stopping_a_run_at_rest_leaves_no_request_for_its_next_trainer():
    run = make_run("one", state="finished")
    assert main(["stop", "runs/one"]) == 0
    assert not run.stop_request.exists()


def test_delete_takes_only_a_resting_run_that_was_confirmed(capsys):
    run = make_run("one")
    Path("other").mkdir()
    Path("other/run.json").write_text('{"experiment": 1}')
    with trainer_lock(run):
        assert main(["delete", "runs/one", "--yes"]) == 2
    assert main(["delete", "runs", "--yes"]) == main(["delete", "other", "--yes"]) == 2
    assert main(["delete", "runs/one"]) == 2
    assert "Add --yes" in capsys.readouterr().err
    assert run.exists() and Path("other/run.json").exists()
    assert main(["delete", "runs/one", "--yes"]) == 0
    assert not run.path.exists()


def test_delete_leaves_and_names_what_the_run_did_not_write(capsys):
    released = Path(__file__).parents[1] / "released" / "629816c"
    for name in ("run", "improved"):
        shutil.copytree(released / name, name)
    mine = ["run/checkpoints/step-mine.npz", "run/corpus/config.yaml", "run/notes.txt"]
    Path("run/corpus").mkdir()
    for name in [*mine, "run/.status.json.7.partial"]:
        Path(name).touch()
    assert main(["delete", "run", "--yes"]) == main(["delete", "improved", "--yes"]) == 0
    assert "stay in run: notes.txt, checkpoints/step-mine.npz, corpus/config.yaml." in capsys.readouterr().out
    assert sorted(map(str, Path().rglob("*"))) == sorted([*mine, "run", "run/checkpoints", "run/corpus"])


def test_delete_takes_the_demos_corpus_with_its_run(demo_corpus):
    run = make_run("demo")
    shutil.copytree(demo_corpus, run.path / "corpus")
    assert main(["delete", "runs/demo", "--yes"]) == 0 and not run.path.exists()


def test_deleting_a_link_spares_its_run():
    run = make_run("one")
    Path("latest").symlink_to(run.path)
    assert main(["delete", "latest", "--yes"]) == 0
    assert run.exists() and not Path("latest").is_symlink()


def test_a_launch_that_is_refused_gives_the_reason_and_leaves_nothing():
    Path("bad.yaml").write_text("languages: [en, de]\nsed: 1\n")
    with pytest.raises(ConfigError, match="^bad.yaml.* sed is not a setting") as refused:
        launch_detached("bad.yaml", Path("runs/new"), [])
    assert (refused.value.setting, refused.value.file, refused.value.line) == ("sed", Path("bad.yaml"), 2)
    assert not Path("runs/new").exists()


def test_the_apps_demo_only_trains(monkeypatch):
    monkeypatch.setattr(launch, "write_demo", lambda folder: folder / "config.yaml")
    monkeypatch.setattr(launch, "launch_detached", lambda *arguments: arguments)
    assert launch_demo(Path("runs/demo")) == (
        "runs/demo/corpus/config.yaml",
        Path("runs/demo"),
        launch.SETTINGS,
    )


def test_a_trainer_that_crashes_gives_its_last_line(monkeypatch):
    monkeypatch.setattr(launch, "WORKER", [sys.executable, "-c", "1 / 0"])
    with pytest.raises(TrainingError, match="ended with code 1. ZeroDivisionError"):
        launch_detached("any.yaml", Path("runs/new"), [])


def test_a_run_gets_no_second_trainer():
    run = make_run("one")
    with trainer_lock(run), pytest.raises(MumtError, match="already being trained"):
        launch_detached("any.yaml", run.path, [])


def test_the_app_refuses_a_pipe(capsys):
    assert main([]) == 2
    assert "needs a terminal" in capsys.readouterr().err
