"""The terms of the loss, each as a source and a target (Garcia et al. 2020).

With y and z the unseen translations of a sentence x, the bound that training raises is

    log p(x) >= 1/2 E[y ~ p(y|x)] log p(x|y) + 1/2 E[z ~ p(z|x)] log p(x|z) + a term with no gradient

and with m latent languages each weighs 1/m. The E-step puts each posterior's mode in its place: an example
with `via` set has its source translated into that language before the M-step sees it.
"""

from typing import NamedTuple

import numpy as np

from tf_mumt.text.pieces import END, MASK, PAD, RESERVED

DIRECT = -1  # `via` of an example with no latent translation
DROP_RATE = 0.1  # at a noise of 1, as is the distance
SHUFFLE_DISTANCE = 3


class Sentences(NamedTuple):
    ids: np.ndarray  # int32 [rows, length]; END, then PAD
    language: int


class Examples(NamedTuple):
    source: np.ndarray
    target: Sentences
    via: int = DIRECT
    offset: np.ndarray | int = 0  # the position of each target's first piece


def back_translation(x: Sentences, via: int) -> Examples:
    """log p(x | y), with y = greedy(x into `via`)."""
    return Examples(source=x.ids, via=via, target=x)


def cross_translation(x: Sentences, y: Sentences, via: int) -> Examples:
    """log p(y | z) for a real pair (x, y), with z = greedy(x into a third language)."""
    return Examples(source=x.ids, via=via, target=y)


def supervised(x: Sentences, y: Sentences) -> Examples:
    """log p(y | x) for a real pair."""
    return Examples(source=x.ids, target=y)


def mass(x: Sentences, chance: np.ndarray) -> Examples:
    """log p(span | x with the span masked), for a span of half of x (Song et al. 2019). chance: [rows]."""
    lengths = (x.ids != PAD).sum(axis=1)
    size = masked_length(lengths)
    start = (chance * (lengths - size + 1)).astype(np.int32)
    positions = np.arange(x.ids.shape[1])
    inside = (positions >= start[:, None]) & (positions < (start + size)[:, None])
    span = _keep(x.ids, inside, positions)[:, : size.max(initial=0)]
    return Examples(np.where(inside & (x.ids != END), MASK, x.ids), Sentences(span, x.language), offset=start)


def masked_length(lengths: np.ndarray) -> np.ndarray:
    return (lengths + 1) // 2


def lexicon(
    synthetic: Sentences, x: Sentences, starts_word: np.ndarray, chance: np.ndarray, noise: float
) -> Examples:
    """log p(x | its synthetic source, with words dropped and shuffled). chance: [rows, 2, length or more]."""
    ids = synthetic.ids
    word = np.maximum(np.cumsum(starts_word[ids], axis=1) - 1, 0)
    dropping, shuffling = (np.take_along_axis(chance[:, use], word, axis=1) for use in (0, 1))
    # Placeholders stay, or the model would learn to invent them.
    kept = (ids != PAD) & ((dropping >= noise * DROP_RATE) | (ids < RESERVED))
    order = np.where(ids == END, ids.shape[1] + SHUFFLE_DISTANCE, word + shuffling * noise * SHUFFLE_DISTANCE)
    return Examples(source=_keep(ids, kept, order), target=x)


def _keep(ids: np.ndarray, kept: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Each row's kept ids, sorted by `order`, then padding."""
    columns = np.argsort(np.where(kept, order, np.inf), axis=1, kind="stable")
    return np.take_along_axis(np.where(kept, ids, PAD), columns, axis=1)
