from itertools import permutations

import pytest

from tf_mumt.config.loading import load_config
from tf_mumt.evaluation.engines import EngineComparison, pooled
from tf_mumt.evaluation.health import Examiner, Health
from tf_mumt.evaluation.selection import DirectionResult, Evaluation
from tf_mumt.evaluation.verdict import remarks, shortcomings
from tf_mumt.results import Candidate
from tf_mumt.runs.events import HeldOutScores
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.text.vocabulary import Vocabulary

HEALTHY = Health(80, 0, 0, 1, 1)


class Indifferent:
    """Its guided search gives the source back."""

    def guided(self, segments, guides, language, beam, batch_size):
        return [[Candidate(segment, -1, 1)] for segment in segments]

    def score(self, sources, targets, language, batch_size):
        return [-1.0] * len(sources)


@pytest.fixture
def comparison(trained_run, monkeypatch):
    monkeypatch.setattr("tf_mumt.evaluation.engines.TRIAL_CHARACTERS", 8_000)
    run = RunFolder(trained_run)
    return EngineComparison(
        run, load_config(run.config), Vocabulary.load(run.vocabulary), load_phrases(run.phrases)
    )


def test_the_network_translates_where_it_is_better_and_healthy_and_rescores_where_that_gains(
    comparison, demo_corpus
):
    lines = {
        tag: (demo_corpus / f"val.{tag}").read_text(encoding="utf-8").splitlines() for tag in ("en", "de")
    }
    right = {
        (text, b): wanted
        for a, b in permutations(lines)
        for text, wanted in zip(lines[a], lines[b], strict=True)
    }

    def perfect(texts, to):
        return [right[text, to] for text in texts]

    direction = DirectionResult("en", "de", HEALTHY)
    won = comparison.compared(direction, perfect, Indifferent())
    assert won.engine == "network" and won.held_out.network == 100 > won.held_out.phrases > won.held_out.copy
    assert comparison.compared(direction, lambda texts, to: list(texts), Indifferent()).engine != "network"

    class Judge(Indifferent):
        def score(self, sources, targets, language, batch_size):
            return [0 if right.get((x, "de")) == y else -9 for x, y in zip(sources, targets, strict=True)]

    judged = comparison.compared(direction, lambda texts, to: list(texts), Judge())
    assert judged.engine == "both" and judged.held_out.both > judged.held_out.phrases

    class Guidable(Indifferent):
        def guided(self, segments, guides, language, beam, batch_size):
            is_led = guides[0].weights.longer > 0 and guides[0].weights.length > 1
            found = (
                right.get((x, "de"), x) if is_led else guide.texts[0]
                for x, guide in zip(segments, guides, strict=True)
            )
            return [[Candidate(text if guides[0].weights.longer else "nichts", -1, 1)] for text in found]

    guided = comparison.compared(direction, lambda texts, to: list(texts), Guidable())
    assert guided.weights.length > 1 and guided.held_out.both > judged.held_out.both
    comparison._trials["en", "de"] = comparison._trials["en", "de"]._replace(kind="pairs")
    lagging, leading = (
        comparison.compared(direction, each, Guidable()) for each in (lambda texts, to: list(texts), perfect)
    )
    assert leading.weights == guided.weights != lagging.weights
    looping = direction._replace(health=HEALTHY._replace(looping=0.5))
    assert comparison.compared(looping, perfect, Indifferent()).engine != "network"
    assert comparison.compared(looping, perfect, Judge()).engine == "both"


def test_directions_with_no_real_pairs_take_both_by_their_mean_gain():
    def engines(*gains):
        own = [
            ("synthetic", "both"),
            ("synthetic", "phrases"),
            ("synthetic", "network"),
            ("pairs", "phrases"),
        ]
        directions = [
            DirectionResult("en", target, HEALTHY, engine=engine, held_out=HeldOutScores(**scores))
            for target, (kind, engine), gain in zip("abcd", own, gains, strict=True)
            for scores in [{"kind": kind, "lines": 50, "copy": 20, "phrases": 60, "both": 60 + gain}]
        ]
        return [each.engine for each in pooled(directions)]

    assert engines(0.8, -0.2, 0.3, -9) == ["both", "both", "network", "phrases"]
    assert engines(0.2, -0.8, 0.3, 0) == ["phrases", "phrases", "network", "phrases"]


def evaluation(engine="phrases", kind="pairs", phrases=60, health=HEALTHY, **more):
    scores = HeldOutScores(kind=kind, lines=100, copy=20, phrases=phrases, network=50)
    return Evaluation(
        [DirectionResult("en", "lg", health, engine=engine, held_out=scores, phrases_health=HEALTHY, **more)]
    )


@pytest.mark.parametrize(
    ("run", "passes", "words"),
    [
        (
            evaluation(phrases=23),
            5,
            "not clearly above copying the source (chrF 23.0 against 20.0). More pairs",
        ),
        (evaluation(kind="synthetic", doubtful=True), 5, "little better than chance"),
        (evaluation("network"), 0.2, "only 0.20 passes over the text. Raise train.minutes"),
        (evaluation("network", health=HEALTHY._replace(looping=0.3)), 5, "repeats itself"),
    ],
)
def test_a_run_that_has_learnt_little_says_so_and_what_would_help(run, passes, words):
    (found,) = shortcomings(run, passes)
    assert found.startswith("en→lg") and words in found


def test_few_passes_are_only_remarked_on_if_the_network_won_on_validation_pairs():
    run = evaluation("network", kind="validation")
    assert shortcomings(run, 0.6) == [] and "only 0.60 passes" in next(remarks(run, 0.6))


def test_a_weak_network_is_no_shortcoming_where_the_phrases_translate():
    run = evaluation(health=HEALTHY._replace(looping=0.9), doubtful=True)
    assert shortcomings(run, 0.2) == []
    assert "too few to beat the phrases" in " ".join(remarks(run, 0.2))


def test_beside_phrases_a_later_network_that_loops_can_still_be_the_best():
    early, late = Health(40, 0, 0, 1, 1, looping=0.1), Health(55, 0, 0, 1, 1, looping=0.3)
    assert evaluation(kind="synthetic", health=late).score > evaluation(kind="synthetic", health=early).score
    assert evaluation(health=late).score == 50  # on held-out pairs
    assert evaluation(health=late._replace(copy_rate=0.9)).score == 0
    assert DirectionResult("en", "lg", late).score == 0


def test_looping_counts_only_repeats_that_the_source_lacks():
    sources, outputs = (
        ["a dog", "no, no, no", "a cat", "rain"],
        ["Hund Hund Hund", "nein, nein, nein", "Katze", "es es"],
    )
    assert Examiner({"de": outputs}, len).examine(sources, outputs, sources, "de").looping == 0.25
