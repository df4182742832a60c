"""Given translations, read in one pass. Equal sources are encoded once, and equal prefixes decoded once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.text.pieces import END, PAD
from tf_mumt.translation.backends.lite.model import LiteModel, batches

BATCH_PREFIXES = 128  # each has a logit for every output
BATCH_POSITIONS = 512  # attention sees these, shared or not

Ids = tuple[int, ...]  # ending in END


class _Decoded(NamedTuple):
    prefixes: np.ndarray  # [targets, length]: the row that predicts each piece
    log_probabilities: np.ndarray  # [prefixes, outputs]
    states: np.ndarray  # [prefixes, width]
    attention: list[np.ndarray]  # of each block: [targets, heads, length, source length]


def log_probabilities(
    model: LiteModel, pairs: Iterable[tuple[Ids, Ids]], language: int, batch_size: int
) -> dict[tuple[Ids, Ids], float]:
    """Of each pair's whole target, under the full softmax."""
    targets_of: dict[Ids, set[Ids]] = defaultdict(set)
    for source, target in pairs:
        targets_of[source].add(target)
    all_sources, totals = list(targets_of), {}
    for batch in batches(all_sources, batch_size):
        sources = [all_sources[index] for index in batch]
        context = model.encode(model.padded(sources))
        rows = [(row, target) for row, source in enumerate(sources) for target in sorted(targets_of[source])]
        for part in batches([target for _, target in rows], len(rows), BATCH_POSITIONS):
            owners, targets = zip(*(rows[index] for index in part), strict=True)
            scores = _totals(model, context, np.array(owners), model.padded(targets), language)
            for owner, target, total in zip(owners, targets, scores, strict=True):
                totals[sources[owner], target] = total
    return totals


def cross_attention(
    model: LiteModel, source: Sequence[int], target: Sequence[int], language: int
) -> np.ndarray:
    """[target length, source length], the mean over blocks and heads."""
    context = model.encode(model.padded([source]))
    decoded = _decode(model, context, np.zeros(1, np.int64), model.padded([target]), language)
    return np.mean(decoded.attention, axis=(0, 1, 2))[: len(target), : len(source)]


def _totals(
    model: LiteModel, context: list[np.ndarray], sources: np.ndarray, targets: np.ndarray, language: int
) -> Iterator[float]:
    counts = _inputs(sources, targets)[1].sum(axis=1).cumsum()
    for rows in np.split(np.arange(len(targets)), np.flatnonzero(np.diff(counts // BATCH_PREFIXES)) + 1):
        decoded = _decode(model, context, sources[rows], targets[rows], language)
        yield from _of_pieces(model, decoded, targets[rows], language).sum(axis=1).tolist()


def _inputs(sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each position's previous piece, and whether its prefix is new: not that of the target above."""
    previous = np.roll(targets, 1, axis=1)
    previous[:, 0] = END
    previous[targets == PAD] = PAD
    new = targets != PAD
    differs = (previous[1:] != previous[:-1]) | (sources[1:] != sources[:-1])[:, None]
    new[1:] &= np.logical_or.accumulate(differs, axis=1)
    return previous, new


def _decode(
    model: LiteModel, context: list[np.ndarray], sources: np.ndarray, targets: np.ndarray, language: int
) -> _Decoded:
    """`sources` has each target's row of `context`."""
    previous, new = _inputs(sources, targets)
    prefixes = np.maximum.accumulate(np.where(new, new.cumsum().reshape(new.shape) - 1, 0), axis=0)

    rows, positions = new.nonzero()
    x = model.pieces[previous[new]] + (model.positions[positions] + model.languages[language])
    before = positions - np.array([[2], [1]])
    earlier = np.where(before < 0, -1, prefixes[rows, before])
    not_later = np.tri(targets.shape[1], dtype=np.float32)
    run = model.runtime.graph(f"{language}/forced")
    scores, states, *attention = run(x, prefixes, np.flatnonzero(new), earlier, not_later, sources, *context)
    return _Decoded(prefixes, scores, states, attention)


def _of_pieces(model: LiteModel, decoded: _Decoded, targets: np.ndarray, language: int) -> np.ndarray:
    """[targets, length], 0 at padding."""
    covered = model.vocabulary_mask[language][targets]
    outputs = np.where(covered, np.searchsorted(model.outputs[language], targets), END)
    scores = decoded.log_probabilities[decoded.prefixes, outputs]
    # A piece that the language never writes joins the softmax for its own score alone.
    rows = (model.pieces[targets[~covered]] - model.pieces[END]) / model.settings.width**0.5
    over_end = decoded.states[decoded.prefixes[~covered]] * rows
    scores[~covered] = -np.logaddexp(0, -scores[~covered] - over_end.sum(axis=1))
    return np.where(targets == PAD, 0, scores)
