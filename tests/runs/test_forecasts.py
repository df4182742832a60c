from tf_mumt.evaluation.health import Health
from tf_mumt.evaluation.selection import DirectionResult, Evaluation
from tf_mumt.runs.events import HeldOutScores
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.forecasts import describe_forecasts
from tf_mumt.runs.listing import summarize
from tf_mumt.runs.status import Status, read_status
from tf_mumt.training.reporting.journal import Journal

HEALTHY, COPYING = Health(60, 0, 0, 1, 1), Health(100, 1, 1, 1, 1)


def evaluation(engine, kind="pairs", health=HEALTHY):
    scores = HeldOutScores(kind=kind, lines=90, books=("GAL",), copy=20, phrases=50, network=30, both=53)
    return Evaluation([DirectionResult("en", "fr", health, engine=engine, held_out=scores)])


def test_the_forecast_is_of_the_engine_and_the_checkpoint_that_translate(tmp_path):
    run = RunFolder.create(tmp_path / "run")
    journal = Journal(run, Status(best_score=30, metric="chrF"))
    journal.record(evaluation("phrases").to_event(0, best=False))
    assert summarize(run.path).score == "50.0 chrF"
    journal.record(evaluation("both").to_event(100, best=True))
    journal.record(evaluation("network").to_event(200, best=False))
    assert describe_forecasts(read_status(run).forecasts) == (
        "What to expect of the next book, as on GAL, held out whole:\n  en→fr: chrF 53.0 (both)"
    )


def test_a_copying_network_without_real_pairs_has_no_forecast_and_no_round_trip(tmp_path):
    run = RunFolder.create(tmp_path / "run")
    event = evaluation("phrases", "synthetic", COPYING).to_event(100, best=True)
    Journal(run, Status(best_score=event.score)).record(event)
    assert (summarize(run.path).score, event.directions[0].round_trip) == ("", 0)
