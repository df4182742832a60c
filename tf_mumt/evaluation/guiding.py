"""What the guided search adds to the phrases on held-out lines, and its weights where those lines are real pairs."""

from functools import cache

from tf_mumt.evaluation.rescoring import Combined, NBestLists
from tf_mumt.evaluation.scores import Scores, score
from tf_mumt.results import Candidate
from tf_mumt.runs.engines import GuideWeights
from tf_mumt.smt.system import LEAST_TUNING_PAIRS
from tf_mumt.translation.backends.protocol import Search
from tf_mumt.translation.network_search import NetworkSearch

# From a network that leads to one that only chooses among the phrases' words. Held-out pairs may favour a still
# weaker guide, which does worse on other text.
STRENGTHS = (
    GuideWeights(0.25, 0.0, 0.3, 0.7),
    GuideWeights(0.5, 0.15, 0.3, 1.0),
    GuideWeights(1.0, 0.3, 0.3, 1.0),
)
UNTUNED = STRENGTHS[1]
LENGTH_FACTORS = (0.3, 2.0)


def guided(lists: NBestLists, search: NetworkSearch, language: int, tag: str, tune: bool) -> Combined:
    """Tuning is a coordinate search for the mean of BLEU and chrF: first the n-grams' weights, then the length's.

    The weights steer the search, so lists that were made with others would say little of them.
    """
    rows = zip(lists.texts, lists.scores, strict=True)
    given = [[Candidate(text, score, 1) for text, score in zip(*row, strict=True)] for row in rows]

    @cache
    def scores(weights: GuideWeights) -> Scores:
        outputs = [row[0].text for row in search.guided(lists.sources, given, (), weights, Search(language))]
        return score(outputs, lists.references, tag)

    best = UNTUNED
    if tune and len(given) >= LEAST_TUNING_PAIRS:
        best = max(STRENGTHS, key=lambda each: scores(each).bleu + scores(each).chrf)
        lengths = (best._replace(length=round(best.length * factor, 3)) for factor in LENGTH_FACTORS)
        best = max([best, *lengths], key=lambda each: scores(each).bleu + scores(each).chrf)
    return Combined(
        scores(best).chrf - score([texts[0] for texts in lists.texts], lists.references, tag).chrf, best
    )
