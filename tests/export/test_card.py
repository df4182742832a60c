import shutil

from tf_mumt.export.card import model_card, write_card
from tf_mumt.inference.model_folder import CARD
from tf_mumt.model.loading import load_model
from tf_mumt.runs.events import DirectionScores, EvaluationEvent, append_event
from tf_mumt.runs.folder import RunFolder


def test_the_card_has_the_warnings_of_its_own_weights_alone(trained_run, tmp_path):
    run = RunFolder.open(shutil.copytree(trained_run, tmp_path / "run"))
    trained = load_model(run)
    for step, warning in [(trained.step, "It copies."), (trained.step + 1, "It runs on.")]:
        directions = (DirectionScores(source="en", target="de", warnings=(warning,)),)
        append_event(run, EvaluationEvent(step=step, directions=directions))
    (tmp_path / CARD).parent.mkdir()
    write_card(tmp_path, model_card(run, trained), "TF Serving")
    text = (tmp_path / CARD.with_suffix(".md")).read_text(encoding="utf-8")
    assert "- en→de: It copies." in text and "It runs on." not in text
