"""The books to hold out whole. Verses from among those that a model learns flatter it."""

from collections.abc import Mapping, Sequence

import numpy as np
import regex
from scipy.sparse import csr_array

from tf_mumt.languages import Direction
from tf_mumt.smt.system import LEAST_TUNING_PAIRS, Rows

MOST_VERSES = 8_000  # that are glossed
_WORD = regex.compile(r"\w+")


def choose_books(books: Mapping[Direction, Mapping[str, Rows]], room: Mapping[Direction, int]) -> list[str]:
    """The most typical ones, until half of each direction's `room` is filled: the network never learns them.

    A book is held out in every language, so it must fit in the room of each direction that has it.
    """
    chosen: list[str] = []

    def held(direction: Direction, *more: str) -> int:
        return sum(len(books[direction].get(code, ())) for code in (*chosen, *more))

    for direction in sorted(books, key=room.__getitem__):
        for code in _typical_first(books[direction]):
            if 2 * held(direction) >= room[direction]:
                break
            fits = all(held(each, code) <= room[each] for each in books)
            if fits and code not in chosen and len(books[direction][code]) >= LEAST_TUNING_PAIRS:
                chosen.append(code)
    return chosen


def _typical_first(books: Mapping[str, Rows]) -> list[str]:
    """Books differ by many chrF, in their subjects and in how freely they are translated."""
    ease = _ease(books)
    mean = np.average(list(ease.values()), weights=[len(rows) for rows in books.values()])
    return sorted(books, key=lambda code: abs(ease[code] - mean))


def _ease(books: Mapping[str, Rows]) -> dict[str, float]:
    """The share of each book's words that a word-for-word gloss finds, with a lexicon of the other books."""
    stride = sum(map(len, books.values())) // MOST_VERSES + 1
    codes, sources, targets = zip(
        *((code, *row) for code in books for row in books[code][::stride]), strict=True
    )
    x, y = _words(sources), _words(targets)
    ease = {}
    for code in books:
        own = np.array(codes) == code
        words = np.unique(x[own].indices)
        other_x, other_y = x[~own][:, words], y[~own]
        dice = (other_x.T @ other_y).tocoo()
        dice.data /= other_x.sum(axis=0)[dice.row] + other_y.sum(axis=0)[dice.col]
        lexicon = csr_array((np.ones(len(words)), (np.arange(len(words)), dice.argmax(axis=1))), dice.shape)
        ease[code] = (x[own][:, words] @ lexicon).minimum(y[own]).sum() / y[own].sum()
    return ease


def _words(lines: Sequence[str]) -> csr_array:
    """[lines, words]: 1 where a line has the word."""
    ids: dict[str, int] = {}
    places = [
        (row, ids.setdefault(word, len(ids)))
        for row, line in enumerate(lines)
        for word in dict.fromkeys(_WORD.findall(line.lower()) or [line])
    ]
    return csr_array((np.ones(len(places)), tuple(np.transpose(places))))
