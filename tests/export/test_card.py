import shutil

import pytest

from tf_mumt.evaluation.health import Health
from tf_mumt.evaluation.selection import DirectionResult, Evaluation
from tf_mumt.export.card import model_card, write_card
from tf_mumt.export.contents import Contents
from tf_mumt.runs.events import DirectionScores, EvaluationEvent, HeldOutScores, append_event
from tf_mumt.runs.folder import RunFolder
from tf_mumt.translation.model_folder import CARD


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


@pytest.mark.parametrize("winner", ["phrases", "network"])
@pytest.mark.parametrize(
    ("exported", "figures", "warning"),
    [
        ("phrases", "| 21.0 | 41.0 | 0.0 |", "The model answers in the wrong language in 80% of lines."),
        ("network", "| 32.0 | 62.0 | 12.0 |", "The model loses most of the meaning (round-trip chrF 12)."),
    ],
    ids=["phrases", "network"],
)
def test_the_card_gives_the_scores_and_warnings_of_the_exported_engine_whichever_won(
    trained_run, tmp_path, winner, exported, figures, warning
):
    run = RunFolder.open(shutil.copytree(trained_run, tmp_path / "run"))
    contents = Contents.of_run(run, exported)
    of_phrases, of_network = Health(71, 0, 0.8, 1, 1), Health(12, 0, 0, 1, 1)
    held_out = HeldOutScores(kind="synthetic", lines=50, copy=10, phrases=40, network=60)
    for step, direction in [
        (0, DirectionResult("en", "de", of_phrases, 21, 41, "phrases")),
        (contents.step, DirectionResult("en", "de", of_network, 32, 62, winner, held_out, of_phrases)),
    ]:
        append_event(run, Evaluation([direction]).to_event(step, best=True))
    card = model_card(run, contents)
    ((found,),) = (row["warnings"] for row in card["scores"])
    assert found.startswith(warning)
    (tmp_path / CARD).parent.mkdir()
    write_card(tmp_path, card, "TF Serving")
    text = (tmp_path / CARD.with_suffix(".md")).read_text(encoding="utf-8")
    assert f"| en→de {figures}" in text and "| en→de | back-translated | 50 | 10.0 | 40.0 | 60.0 |" in text
