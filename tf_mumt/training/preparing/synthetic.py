"""Synthetic pairs for the network: real lines beside their phrase-based translations."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations

import numpy as np

from tf_mumt.config.settings import UNWANTED, Config
from tf_mumt.languages import Direction
from tf_mumt.smt.back_translation import QUICK
from tf_mumt.smt.batches import translate_lines
from tf_mumt.smt.learning import Learnt
from tf_mumt.smt.monolingual.compiled_operations import COMPILED
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.system import Corpora, Rows, between
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.training.batches.prepared import OWN_SYNTHETIC, Kind
from tf_mumt.training.preparing.labels import label_pairs
from tf_mumt.training.preparing.sizing import synthetic_characters

LABELLED_SHARE = 0.25  # of real pairs' characters, as the text that their labels are in proportion to
_MARKS = frozenset(PLACEHOLDERS)

Made = tuple[Kind, Direction, Rows]


def synthetic_pairs(
    learnt: Learnt, corpora: Corpora, config: Config, rng: np.random.Generator, progress: Progress
) -> Iterator[Made]:
    """For each direction, what was made on the way, and more until the real sides have their share."""
    directions = list(permutations(corpora.texts, 2))
    is_supervised = "supervised" in config.train.objectives
    # Where real pairs hold all of the target's text, there is nothing to back-translate.
    paired = {each: between(corpora.pairs, *each) for each in directions}
    unpaired = {each: _lines_without_pairs(corpora, each[1], paired[each]) for each in directions}
    shares = [
        (1 if config.wants(*each) else UNWANTED) * (bool(unpaired[each]) or not is_supervised)
        for each in directions
    ]
    whole = max(sum(shares), 1)
    for direction, share, part in zip(directions, shares, progress.split(*shares), strict=True):
        characters = int(synthetic_characters(config.train) * share / whole)
        rows, real = list(learnt.synthetic.get(direction, ())), unpaired[direction]
        if is_supervised and not (rows or real):
            # They train with the real pairs. As an objective of their own, they would pad every batch.
            lines = [line for _, line in paired[direction]]
            characters = min(
                int(LABELLED_SHARE * sum(map(len, lines))), synthetic_characters(config.train) // 2
            )
            yield "labels", direction, label_pairs(learnt.translator, direction, lines, characters, rng)
            continue
        if not (rows or real):  # the table knows them by heart, so they would come back as they are
            rows = _up_to(paired[direction], characters)
        done, lacking = (
            {line for _, line in rows},
            characters - sum(len(line) for _, line in rows),
        )
        fresh = _up_to(
            [("", real[row]) for row in rng.permutation(len(real)).tolist() if real[row] not in done], lacking
        )
        made = lines = [line for _, line in fresh]
        for hop in pairwise(learnt.translator.routes[direction[::-1]]):
            made = translate_lines(learnt.translator.phrase_model(*hop), made, QUICK, COMPILED)
        rows += zip(made, lines, strict=True)
        rows += label_pairs(learnt.translator, direction, real, characters, rng)
        # A number that only one side has would teach the network to invent or drop numbers.
        rows = [(x, y) for x, y in rows if x and _MARKS.intersection(x) == _MARKS.intersection(y)]
        mined = [row for row in learnt.mined.get(direction, ()) if _MARKS.isdisjoint("".join(row))]
        yield OWN_SYNTHETIC, direction, rows + mined
        part(1)


def _lines_without_pairs(corpora: Corpora, language: str, pairs: Rows) -> Sequence[str]:
    """Its monolingual text, or else its side of the other languages' pairs."""
    if corpora.texts[language]:
        return corpora.texts[language]
    paired = {line for _, line in pairs}
    sides = (
        row[key.index(language)] for key, rows in corpora.pairs.items() if language in key for row in rows
    )
    return list(dict.fromkeys(line for line in sides if line not in paired))


def _up_to(rows: Sequence[tuple[str, str]], characters: int) -> list[tuple[str, str]]:
    sizes = np.array([len(line) for _, line in rows])
    return list(rows[: int(np.searchsorted(np.cumsum(sizes) - sizes, characters))])
