from types import SimpleNamespace

from tf_mumt.evaluation.sources import in_order, rank_sources
from tf_mumt.runs.rankings import Ranking, SourceScores
from tf_mumt.smt.system import Corpora


def test_sources_are_ranked_on_the_lines_that_they_share():
    """From a, the last 30 lines would be easy, but b lacks them. c shares too few."""
    lines = {tag: [f"{tag * 5} {number}" for number in range(60)] for tag in "abcz"}
    spans = {"a": slice(60), "b": slice(30), "c": slice(5)}
    held_out = {
        (tag, "z"): list(zip(lines[tag], lines["z"], strict=True))[span] for tag, span in spans.items()
    }

    def translate(texts, source, target, _):
        known = {"a": lines["a"][20:], "b": lines["b"][:25]}.get(source, ())
        return [text.replace(source, target) if text in known else text for text in texts]

    phrases = SimpleNamespace(languages=tuple(lines), translate=translate)
    rankings = {each.target: each for each in rank_sources(Corpora({}, held_out=held_out), phrases)}
    assert ([each.source for each in rankings["z"].sources], rankings["z"].lines) == (["b", "a"], 30)
    assert {each.source for each in rankings["a"].sources} == {"b", "z"} and "c" not in rankings


def test_of_sources_that_tie_the_closer_in_spelling_goes_first():
    def ranked(chrf):
        scores = [("far", 50, 20), ("near", chrf, 30)]
        sources = [
            SourceScores(source=tag, bleu=0, chrf=own, copying=copying) for tag, own, copying in scores
        ]
        return Ranking(target="z", lines=60, sources=in_order(sources))

    assert ranked(49).sources[0].source == "near" and "too close" in ranked(49).tie
    assert ranked(45).sources[0].source == "far" and not ranked(45).tie
