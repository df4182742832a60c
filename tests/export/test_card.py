import shutil

from tf_mumt.export.card import model_card, write_card
from tf_mumt.export.contents import Contents
from tf_mumt.inference.model_folder import CARD
from tf_mumt.runs.events import DirectionScores, EvaluationEvent, HeldOutScores, append_event
from tf_mumt.runs.folder import RunFolder


def test_the_card_has_the_warnings_of_its_own_weights_alone(trained_run, tmp_path):
    run = RunFolder.open(shutil.copytree(trained_run, tmp_path / "run"))
    trained = Contents.of_run(run, "network")
    for step, warning in [(trained.step, "It copies."), (trained.step + 1, "It runs on.")]:
        directions = (DirectionScores(source="en", target="de", warnings=(warning,)),)
        append_event(run, EvaluationEvent(step=step, directions=directions))
    (tmp_path / CARD).parent.mkdir()
    write_card(tmp_path, model_card(run, trained), "TF Serving")
    text = (tmp_path / CARD.with_suffix(".md")).read_text(encoding="utf-8")
    assert "- en→de: It copies." in text and "It runs on." not in text


def test_the_card_gives_the_scores_of_the_engine_that_was_exported(trained_run, tmp_path):
    run = RunFolder.open(shutil.copytree(trained_run, tmp_path / "run"))
    contents = Contents.of_run(run, "phrases")
    held_out = HeldOutScores(kind="round_trip", lines=50, copy=10, phrases=40, network=60)
    for step, engine, chrf in [(0, "phrases", 41), (contents.step, "network", 61)]:
        scores = DirectionScores(source="en", target="de", chrf=chrf, engine=engine, held_out=held_out)
        append_event(run, EvaluationEvent(step=step, directions=(scores,)))
    (tmp_path / CARD).parent.mkdir()
    write_card(tmp_path, model_card(run, contents), "TF Serving")
    text = (tmp_path / CARD.with_suffix(".md")).read_text(encoding="utf-8")
    assert "| en→de | - | 41.0 | - |" in text and "| en→de | round trip | 50 | 10.0 | 40.0 | 60.0 |" in text
