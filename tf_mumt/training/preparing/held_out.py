"""Text that is kept from training, to tune the phrase-based translator and to compare the engines."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tf_mumt.data.inspection import Inspection
from tf_mumt.smt.system import Rows
from tf_mumt.smt.translator import Way

MOST_LINES = 200  # of a language's monolingual text, and never more than one in fifty
LEAST_PAIRS, MOST_PAIRS = 50, 1000  # and never more than one in ten
REPEATED_WORDS = 4


@dataclass(frozen=True)
class HeldOut:
    pairs: dict[Way, Rows]
    lines: dict[str, list[str]]  # of each language; where it has too little text, they are trained on too
    excluded: dict[str, set[str]]

    @classmethod
    def of(
        cls, inspection: Inspection, samples: dict[str, list[str]], with_pairs: bool, seed: int
    ) -> "HeldOut":
        """Pairs are held out only where the user gave no validation pairs, and never machine-made ones."""
        rng, excluded, pairs = np.random.default_rng(seed), defaultdict[str, set[str]](set), {}
        for way, corpus in inspection.parallel.items():
            count = min(MOST_PAIRS, corpus.kept // 10)
            if with_pairs and count >= LEAST_PAIRS and not inspection.validation.get(way):
                pairs[way] = _unrepeated([(x, y) for x, y in corpus.sample], count, rng)
        lines = {tag: _spread(sample, MOST_LINES) for tag, sample in samples.items()}
        for way, rows in pairs.items():
            for tag, side in zip(way, zip(*rows, strict=True), strict=True):
                lines[tag] = list(side[:MOST_LINES])
                excluded[tag].update(side)
        for tag, corpus in inspection.monolingual.items():
            if own := _spread(samples[tag], min(MOST_LINES, corpus.kept // 50)):
                lines[tag] = own
                excluded[tag].update(own)
        return cls(pairs, lines, excluded)

    def without(self, languages: Sequence[str], rows: Sequence[tuple[str, ...]]) -> Sequence[tuple[str, ...]]:
        """The rows that have no held-out line on any side."""
        for side, tag in enumerate(languages):
            excluded = self.excluded.get(tag, ())
            rows = [row for row in rows if row[side] not in excluded]
        return rows


def _spread(lines: Sequence[str], count: int) -> list[str]:
    count = min(count, len(lines))
    return [lines[index * len(lines) // count] for index in range(count)]


def _unrepeated(rows: Rows, count: int, rng: np.random.Generator) -> Rows:
    """Of twice as many at random, those that share least with the others.

    Corpora are full of near repeats, and weights that are tuned on them trust long, rare phrases too much.
    """

    def runs(line: str) -> list[tuple[str, ...]]:
        words = line.lower().split()
        return list(zip(*(words[start:] for start in range(min(REPEATED_WORDS, len(words)))), strict=False))

    drawn = [rows[row] for row in rng.permutation(len(rows))[: 2 * count]]
    counts = {run: 0 for row in drawn for run in runs(row[0])}
    for source, _ in rows:
        for run in counts.keys() & runs(source):
            counts[run] += 1
    repeats = [np.mean([counts[run] > 1 for run in runs(row[0])] or [True]) for row in drawn]
    return [drawn[row] for row in np.sort(np.argsort(repeats, kind="stable")[:count])]
