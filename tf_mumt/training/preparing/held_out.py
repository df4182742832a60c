"""Text that is kept from training, to tune the phrase-based translator and to compare the engines."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tf_mumt.data.inspection import Inspection
from tf_mumt.languages import Direction
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.system import LEAST_TUNING_PAIRS, Rows
from tf_mumt.text.normalizing import normalize
from tf_mumt.training.preparing.held_books import choose_books

MOST_LINES = 200  # of a language's monolingual text, and never more than one in fifty
LEAST_PAIRS, MOST_PAIRS = 20, 1000  # and never more than one in ten
REPEATED_WORDS = 4
Seen = Callable[[str, str], bool]  # of a language and a line


@dataclass(frozen=True)
class HeldOut:
    pairs: dict[Direction, Rows]
    lines: dict[str, list[str]]  # of each language
    excluded: dict[str, set[str]]
    trained_on: list[str]  # languages with too little real text to spare those lines
    books: dict[Direction, list[str]] = field(default_factory=dict)  # where the pairs are whole books

    @classmethod
    def of(
        cls, inspection: Inspection, samples: dict[str, list[str]], with_pairs: bool, seed: int, seen: Seen
    ) -> "HeldOut":
        """Pairs are held out only where the user gave too few for validation, and never machine-made ones.

        Nor is text that the network has `seen` in a run that it starts from. They are whole books where some fit.
        """
        rng, excluded = np.random.default_rng(seed), defaultdict[str, set[str]](set)
        lines: dict[str, list[str]] = {}
        pairs: dict[Direction, Rows] = {}
        room = {
            direction: count
            for direction, corpus in inspection.parallel.items()
            if with_pairs
            and (count := min(MOST_PAIRS, corpus.kept // 10)) >= LEAST_PAIRS
            and len(inspection.validation.get(direction, ())) < LEAST_TUNING_PAIRS
        }
        books = _whole_books(inspection, room, seen)
        for direction, count in room.items():
            corpus = inspection.parallel[direction]
            if direction in books:
                pairs[direction] = [row for rows in books[direction].values() for row in rows]
            else:
                rows = _unseen([(x, y) for x, y in corpus.sample], direction, seen)
                if len(rows) < LEAST_PAIRS:
                    continue
                # A table of many languages gives up the same rows for each pair of them.
                gone = [(x, y) for x, y in rows if x in excluded[direction[0]] or y in excluded[direction[1]]]
                pairs[direction] = gone[:count] if 2 * len(gone) >= count else unrepeated(rows, count, rng)
            for tag, side in zip(direction, zip(*pairs[direction], strict=True), strict=True):
                if fresh := [line for line in side if not seen(tag, line)]:
                    lines[tag] = fresh[:MOST_LINES]
                excluded[tag].update(side)
        for tag, sample in samples.items():
            own = inspection.monolingual.get(tag)
            has_real_pairs = any(tag in direction for direction in inspection.parallel)
            size = (
                own.kept if own else len(sample) if with_pairs and has_real_pairs and tag not in lines else 0
            )
            if spread := _spread(
                [line for line in sample if not seen(tag, line)], min(MOST_LINES, size // 50)
            ):
                lines[tag] = spread
                excluded[tag].update(spread)
        trained_on = [tag for tag in samples if tag not in lines]
        return cls(
            pairs,
            lines | {tag: _spread(samples[tag], MOST_LINES) for tag in trained_on},
            excluded,
            trained_on,
            {direction: list(own) for direction, own in books.items()},
        )

    def with_stored(self, run: RunFolder) -> "HeldOut":
        """Text that is encoded again must also lack all that the run is scored on."""
        stored = stored_lines(run)
        if not run.held_out.exists():  # nothing else says which languages had no lines to spare
            stored |= {tag: set() for tag in self.trained_on}
        return replace(self, excluded={tag: {*self.excluded.get(tag, ()), *stored[tag]} for tag in stored})

    def without(self, languages: Sequence[str], rows: Sequence[tuple[str, ...]]) -> Sequence[tuple[str, ...]]:
        """The rows that have no held-out line on any side."""
        for side, tag in enumerate(languages):
            excluded = self.excluded.get(tag, ())
            rows = [row for row in rows if row[side] not in excluded]
        return rows


def stored_lines(run: RunFolder) -> dict[str, set[str]]:
    """Each language's held-out lines that the run is scored on, spelt as a corpus is read."""
    stored = run.read_json(run.held_out) if run.held_out.exists() else {}
    samples, trained_on = run.read_json(run.samples), stored.get("trained_on", ())
    lines = {tag: set(normalize([] if tag in trained_on else each)) for tag, each in samples.items()}
    for direction, trial in stored.get("pairs", {}).items():
        lines[direction.partition(":")[0]].update(normalize(trial["sources"]))
    return lines


def _whole_books(
    inspection: Inspection, room: dict[Direction, int], seen: Seen
) -> dict[Direction, dict[str, Rows]]:
    """Of the directions that can spare some."""
    books: dict[Direction, dict[str, Rows]] = {}
    for direction, corpus in inspection.parallel.items():
        if room and (own := corpus.books()):
            books[direction] = {code: [(x, y) for x, y in rows] for code, rows in own.items()}
    learnt = {
        code
        for direction, own in books.items()
        for code, rows in own.items()
        if 2 * sum(all(map(seen, direction, row)) for row in rows) > len(rows)
    }
    books = {
        direction: new
        for direction, own in books.items()
        if (new := {code: rows for code, rows in own.items() if code not in learnt})
    }
    chosen = choose_books(books, {direction: room.get(direction, 0) for direction in books})
    held = {
        direction: {code: own[code] for code in chosen if code in own} for direction, own in books.items()
    }
    return {direction: own for direction, own in held.items() if sum(map(len, own.values())) >= LEAST_PAIRS}


def _unseen(rows: Rows, direction: Direction, seen: Seen) -> Rows:
    """Those that are new on both sides; if they are too few, as with a further language of one book, on one."""
    sides = [sum(map(seen, direction, row)) for row in rows]
    most = 0 if sides.count(0) >= LEAST_PAIRS else 1
    return [row for row, count in zip(rows, sides, strict=True) if count <= most]


def _spread(lines: Sequence[str], count: int) -> list[str]:
    count = min(count, len(lines))
    return [lines[index * len(lines) // count] for index in range(count)]


def unrepeated(rows: Rows, count: int, rng: np.random.Generator) -> Rows:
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
