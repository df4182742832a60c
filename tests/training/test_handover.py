from tf_mumt.evaluation.health import Health
from tf_mumt.evaluation.selection import DirectionResult, Evaluation
from tf_mumt.runs.events import DirectionScores, EvaluationEvent, HeldOutScores, ProgressEvent, append_event
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.handover import earned_shares
from tf_mumt.training.reporting.em_gain import describe_em

SOUND = Health(round_trip=60, copy_rate=0, wrong_language=0, distinct=1, length_ratio=1, looping=0)


def share(network, health=SOUND, setbacks=0):
    scores = HeldOutScores(kind="pairs", lines=100, copy=10, phrases=50, network=network)
    return earned_shares(
        Evaluation([DirectionResult("de", "en", health, held_out=scores)]), ["en", "de"], setbacks
    )[1][0]


def test_the_networks_share_grows_with_its_lead():
    assert 0 == share(30) < share(47) < share(50) == 0.5 < share(53) < share(70) == 1


def test_a_network_that_copies_gets_no_share_whatever_its_score():
    assert share(70, SOUND._replace(copy_rate=1)) == 0


def test_each_evaluation_with_no_gain_halves_the_share():
    assert share(70, setbacks=2) == 0.25


def test_the_gain_is_counted_from_the_last_evaluation_before_an_e_step(tmp_path):
    run = RunFolder.create(tmp_path / "run")
    for step, (bleu, objective) in enumerate([(5, "lexicon"), (20, "back_translation"), (25, "lexicon")], 1):
        append_event(
            run,
            EvaluationEvent(step=step, directions=(DirectionScores(source="en", target="de", bleu=bleu),)),
        )
        assert bool(describe_em(run)) == (step == 3)
        append_event(run, ProgressEvent(step=step, stage="any", losses={objective: 1.0}))
    append_event(
        run, EvaluationEvent(step=2, directions=(DirectionScores(source="en", target="de", bleu=20),))
    )
    assert describe_em(run).endswith("en→de: 20.0, then 25.0")
