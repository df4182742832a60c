import pytest

from tf_mumt.evaluation.rescoring import NBestLists, rescored
from tf_mumt.results import Candidate
from tf_mumt.runs.engines import RescoringWeights
from tf_mumt.translation.rescoring import FINALISTS, Rescorer

ENGLISH, GERMAN = 0, 1


class Words:
    """A vocabulary with a piece a word."""

    def encode(self, texts):
        return [text.split() for text in texts]


class Judge:
    """A network that knows the total log-probability of some pairs in each language, and finds the rest unlikely."""

    def __init__(self, totals):
        self._totals = totals

    def score(self, sources, targets, language, batch_size):
        pairs = zip(sources, targets, strict=True)
        return [self._totals.get((x, y, language), -10) / (len(y.split()) + 1) for x, y in pairs]


def rescorer(totals):
    return Rescorer(Judge(totals), Words(), (ENGLISH, GERMAN))


@pytest.mark.parametrize(
    ("weights", "best"),
    [
        ((0, 0, 0), "der Katze"),
        ((1, 0, 0), "die Katze"),
        ((0, 1, 0), "das Tier"),
        ((0, 0, 9), "die die Katze"),
    ],
)
def test_each_weight_heeds_its_own_feature(weights, best):
    texts = ["der Katze", "die Katze", "das Tier", "die die Katze"]
    listed = [Candidate(text, -3.0 - rank, 3) for rank, text in enumerate(texts)]
    judge = rescorer({("the cat", "die Katze", GERMAN): -1, ("das Tier", "the cat", ENGLISH): -1})
    (found,) = judge.rerank(["the cat"], [listed], RescoringWeights(*weights), 8)
    scores = [each.log_score for each in found]
    assert found[0] == Candidate(best, pytest.approx(-3), 3)
    assert scores == sorted(scores, reverse=True) and {each.text for each in found} == set(texts)


@pytest.mark.parametrize(("rank", "wins"), [(FINALISTS - 1, True), (FINALISTS, False)])
def test_only_the_finalists_are_read_backward(rank, wins):
    listed = [Candidate(f"Wort{place}", -place / 10, 2) for place in range(8)]
    listed.insert(1, listed[0])  # a repeat takes no finalist's place
    judge = rescorer({(f"Wort{rank}", "word", ENGLISH): -1})
    (found,) = judge.rerank(["word"], [listed], RescoringWeights(), 8)
    assert found[0].text == f"Wort{rank * wins}"


def test_the_repeats_that_fill_a_short_list_do_not_crowd_out_its_alternatives():
    listed = [Candidate("Tier", -1, 2), *[Candidate("Katze", -2, 2)] * 3]
    (found,) = rescorer({("cat", "Katze", GERMAN): -1}).rerank(["cat"], [listed], RescoringWeights(), 8)
    assert [each.text for each in found[:2]] == ["Katze", "Tier"]


@pytest.mark.parametrize("is_right", [True, False])
def test_tuning_trusts_the_network_only_as_far_as_it_is_right(is_right):
    sources = [f"cat {'x' * row}" for row in range(1, 121)]
    texts = [["eine kleine graue Katze", "ein großer brauner Hund"]] * len(sources)
    lists = NBestLists(sources, [row[is_right] for row in texts], texts, [[0, -0.5]] * len(sources))
    judge = rescorer({(source, texts[0][1], GERMAN): -6 for source in sources})
    untuned, tuned = (rescored(lists, judge, tune) for tune in (False, True))
    assert untuned.weights is None and (untuned.gain > 50 if is_right else untuned.gain < -50)
    assert tuned.gain == (untuned.gain if is_right else 0)
    assert tuned.weights is None if is_right else tuned.weights.forward < RescoringWeights().forward
