"""The decoder in NumPy, on batches of lines of about equal length."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from tf_mumt.smt.decoder.constraints import Constraint, translate_constrained
from tf_mumt.smt.decoder.links import word_links
from tf_mumt.smt.decoder.operations import NUMPY, Operations
from tf_mumt.smt.decoder.phrase_model import PhraseModel, Translations, translate
from tf_mumt.smt.decoder.search import Beam
from tf_mumt.smt.decoder.tables import Alphabet
from tf_mumt.smt.decoder.tokenizer import LINE_FEED, to_codes, to_text, tokenize
from tf_mumt.smt.threads import in_turn, release_memory

BATCH_CANDIDATES = 16_384  # in one step, over all lines
BATCH_NODES = 600_000  # over all steps
N_BEST_NODES = 64_000  # a node of such a search takes more memory
BLOCK_LINES = 2_000


def translate_in_batches(
    phrase_model: PhraseModel,
    lines: Sequence[str],
    beam: Beam,
    n: int | None = None,
    ops: Operations = NUMPY,
    constraints: Sequence[Sequence[Constraint]] = (),
    n_best_nodes: int = N_BEST_NODES,
) -> Iterator[tuple[np.ndarray, Translations]]:
    """Each batch's line numbers and translations. `constraints` are by line."""
    batches = _batches(phrase_model, lines, beam, BATCH_NODES if n is None else n_best_nodes)

    def work(batch: np.ndarray) -> tuple[np.ndarray, Translations]:
        own = [lines[row] for row in batch.tolist()]
        if constraints and any(wanted := [constraints[row] for row in batch.tolist()]):
            return batch, translate_constrained(phrase_model, own, wanted, beam, n)
        return batch, translate(ops, phrase_model, to_codes(own), beam, n)

    if len(batches) > 1:
        yield from in_turn(work, batches)
        release_memory()
    else:
        yield from map(work, batches)


def _batches(phrase_model: PhraseModel, lines: Sequence[str], beam: Beam, nodes: int) -> list[np.ndarray]:
    most_characters = max(map(len, lines), default=0) + 1
    if 0 < len(lines) * beam.pop_limit <= min(BATCH_CANDIDATES, nodes // most_characters):
        return [np.arange(len(lines))]
    sizes = [np.zeros(0, np.int64)]
    for start in range(0, len(lines), BLOCK_LINES):
        kinds = tokenize(NUMPY, phrase_model.letters, to_codes(lines[start : start + BLOCK_LINES])).kinds
        sizes.append(np.diff(np.flatnonzero(kinds == LINE_FEED)))
    lengths = np.concatenate(sizes)
    order, batches = np.argsort(-lengths, kind="stable"), []
    while len(order):
        rows = max(1, min(BATCH_CANDIDATES, nodes // lengths[order[0]]) // beam.pop_limit)
        batches.append(order[:rows])
        order = order[rows:]
    return batches


def texts_of(found: Translations) -> list[str]:
    return to_text(found.codes).split("\n")[1:-1]


def links_of(letters: Alphabet, lines: Sequence[str], found: Translations) -> list[list[int]]:
    """For each of `texts_of`."""
    links, texts = word_links(NUMPY, letters, to_codes(lines), found)
    bounds, values = np.searchsorted(texts, np.arange(found.scores.size + 1)).tolist(), links.tolist()
    return [values[start:end] for start, end in pairwise(bounds)]


def through(first: Sequence[int], second: Sequence[int]) -> list[int]:
    """The links of two hops as one."""
    return [first[word] if word < len(first) else 0 for word in second]


def translate_lines(
    phrase_model: PhraseModel, lines: Sequence[str], beam: Beam, ops: Operations = NUMPY
) -> list[str]:
    translations = [""] * len(lines)
    for rows, found in translate_in_batches(phrase_model, lines, beam, None, ops):
        for row, text in zip(rows.tolist(), texts_of(found), strict=True):
            translations[row] = text
    return translations
