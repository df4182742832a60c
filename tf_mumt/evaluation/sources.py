"""Which language each target is best translated from. Only scores on the same lines can tell."""

from collections import Counter
from collections.abc import Sequence

from tf_mumt.evaluation.scores import score
from tf_mumt.runs.rankings import Ranking, SourceScores
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.system import Corpora
from tf_mumt.smt.translator import PhraseTranslator

FEWEST_LINES, MOST_LINES = 20, 150  # of a ranking
ALL_LINES = 1_000  # over all directions, as far as each keeps the fewest
BEAM = 2
TIE = 2.0  # chrF; from one book to the next, two sources' difference changes by as much
Row = dict[str, str]  # one line, by language


def rank_sources(corpora: Corpora, phrases: PhraseTranslator) -> list[Ranking]:
    """For the targets that share held-out or validation lines with two or more sources. `phrases` has learnt none."""
    rows, tags = _rows(corpora), phrases.languages
    most = min(max(ALL_LINES // (len(tags) * (len(tags) - 1)), FEWEST_LINES), MOST_LINES)
    rankings = []
    for target in tags:
        sources, shared = _shared([row for row in rows if target in row], target)
        if len(sources) < 2:
            continue
        shared = shared[:: max(len(shared) // most, 1)][:most]
        references, scores = [row[target] for row in shared], []
        for source in sources:
            texts = [row[source] for row in shared]
            lines = phrases.translate(texts, source, target, beam_of_width(BEAM))
            bleu, chrf, _ = score(lines, references, target)
            copying = score(texts, references, target).chrf
            scores.append(SourceScores(source=source, bleu=bleu, chrf=chrf, copying=copying))
        rankings.append(Ranking(target=target, lines=len(shared), sources=in_order(scores)))
    return rankings


def in_order(scores: Sequence[SourceScores]) -> list[SourceScores]:
    """By chrF. Of those that tie for the lead, the closest in spelling goes first: unseen words are copied."""
    ranked = sorted(scores, key=lambda each: -each.chrf)
    first = max((each for each in ranked if each.chrf > ranked[0].chrf - TIE), key=lambda each: each.copying)
    return sorted(ranked, key=lambda each: each is not first)


def _rows(corpora: Corpora) -> list[Row]:
    """Pairs that have a line in common make one row."""
    rows: dict[tuple[str, str], Row] = {}
    for direction, pairs in (*corpora.validation.items(), *corpora.held_out.items()):
        for pair in pairs:
            sides = list(zip(direction, pair, strict=True))
            row = {**rows.get(sides[0], {}), **rows.get(sides[1], {}), **dict(sides)}
            rows |= dict.fromkeys(row.items(), row)
    return list({id(row): row for row in rows.values()}.values())


def _shared(rows: Sequence[Row], target: str) -> tuple[list[str], Sequence[Row]]:
    """The sources, from the one with the most rows on, that leave enough rows which all of them have."""
    sources = []
    for source, _ in Counter(tag for row in rows for tag in row if tag != target).most_common():
        if len(left := [row for row in rows if source in row]) >= FEWEST_LINES:
            sources.append(source)
            rows = left
    return sources, rows
