"""Pairs the verses of two texts: by their numbers, and by their lengths where the texts number a chapter apart.

The lengths are aligned as sentences are by Gale and Church (1993), and only the links that are nearly sure are kept.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from tf_mumt.documents.verses import Verse

Number = tuple[str, int, int]  # book, chapter, verse
Link = tuple[Number, Number]

_SURE = 0.9  # a link's posterior probability
_MOST_CELLS = 10_000_000  # verses times verses of one stretch; the Psalms have 6,400,000
_BEADS = ((1, 1), (1, 2), (2, 1))  # how many verses of each text
# Log odds, before the lengths are seen.
_BEAD, _JOIN = 1.0, -4.0  # of any bead, and further of one that joins two verses
_FIRST_VERSES, _SAME_NUMBER = 4.0, 0.5  # of a bead of equal numbers: two chapters' starts, and any other
_GAP_BETWEEN, _GAP_WITHIN = -3.0, -7.0  # of verses that a text lacks: between its chapters, and within one
_OUTLIERS = 0.03  # the share of translations whose length says nothing
# The spreads of log length ratios, between translations and between any two verses, until a book shows its own.
_RELATED, _UNRELATED, _PRIOR_VERSES = 0.2, 0.6, 10


class Matching(NamedTuple):
    pairs: list[tuple[Verse, Verse]]  # each side under its own numbers
    renumbered: list[
        tuple[str, int]
    ]  # the books and chapters, of either text, where equal numbers are no pair


def match_verses(first: Sequence[Verse], second: Sequence[Verse]) -> Matching:
    """Where one text joins verses, as in 3-5, so does the other. A verse with no sure partner is in no pair."""
    books: defaultdict[str, tuple[list[Verse], list[Verse]]] = defaultdict(lambda: ([], []))
    for side, verses in enumerate((first, second)):
        for verse in verses:
            books[verse.book][side].append(verse)
    matching = Matching([], [])
    for ours, theirs in filter(all, books.values()):
        one, other = _lengths(ours), _lengths(theirs)
        links = sorted(_links(one, other))
        matching.pairs.extend(_joined(links, ours, theirs))
        moved = set(links) ^ {(number, number) for number in one.keys() & other.keys()}
        matching.renumbered.extend(sorted({number[:2] for link in moved for number in link}))
    return matching


def _lengths(verses: Sequence[Verse]) -> dict[Number, float]:
    """For each number up to its chapter's last, in order. NaN where a verse is missing, or part of a range."""
    last = {verse[:2]: verse.last for verse in sorted(verses, key=lambda verse: verse.last)}
    lengths = {(*chapter, number): np.nan for chapter in last for number in range(1, last[chapter] + 1)}
    for verse in verses:
        lengths |= dict.fromkeys(verse.numbers, len(verse.text) if verse.first == verse.last else np.nan)
    return dict(sorted(lengths.items()))


def _links(one: dict[Number, float], other: dict[Number, float]) -> Iterator[Link]:
    """A stretch of chapters is in doubt if their lengths disagree, and in one of them the counts of verses too."""
    ours, theirs = (
        {chapter: list(numbers) for chapter, numbers in groupby(side, lambda number: number[1])}
        for side in (one, other)
    )
    even = {chapter for chapter in ours if ours[chapter] == theirs.get(chapter)}
    model = _LengthModel(one, other, even)

    def agrees(chapter: int) -> bool:
        lengths = np.array([(one[number], other[number]) for number in ours[chapter]])
        return bool(model.evidence(*lengths.T).sum() >= 0)

    chapters = sorted(ours.keys() | theirs.keys())
    for _, group in groupby(chapters, lambda chapter: chapter in even and agrees(chapter)):
        stretch = list(group)
        x, y = (
            [number for chapter in stretch for number in side.get(chapter, ())] for side in (ours, theirs)
        )
        if x == y:
            yield from zip(x, y, strict=True)
        elif 0 < len(x) * len(y) <= _MOST_CELLS:
            yield from _aligned({each: one[each] for each in x}, {each: other[each] for each in y}, model)


class _LengthModel:
    def __init__(self, one: dict[Number, float], other: dict[Number, float], even: set[int]) -> None:
        """`even` chapters have as many verses in both texts."""
        shared = [number for number in one if one[number] > 0 and other.get(number, 0) > 0]
        x, y = (np.log([side[number] for number in shared]) for side in (one, other))
        self._ratio = np.median(y - x) if shared else 0.0
        related = (y - x - self._ratio)[[number[1] in even for number in shared]]
        self._related = _spread(related, _RELATED)
        self._unrelated = max(_spread(np.diff(x), _UNRELATED), 2 * self._related)

    def evidence(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The log odds that verses of these lengths translate each other."""
        squares = (np.log(y) - np.log(x) - self._ratio) ** 2
        odds = (
            self._unrelated / self._related * np.exp(squares * (self._unrelated**-2 - self._related**-2) / 2)
        )
        return np.nan_to_num(np.log(_OUTLIERS + (1 - _OUTLIERS) * odds))


def _spread(deviations: np.ndarray, prior: float) -> float:
    """A standard deviation, by way of the mean absolute one, which a few wrong pairs move less."""
    return float(
        (1.25 * np.abs(deviations).sum() + _PRIOR_VERSES * prior) / (len(deviations) + _PRIOR_VERSES)
    )


def _aligned(one: dict[Number, float], other: dict[Number, float], model: _LengthModel) -> Iterator[Link]:
    """By the forward-backward algorithm."""
    ours, theirs = list(one), list(other)
    x, y = (np.array(list(side.values())) for side in (one, other))
    weights = [  # each [first verse in one, first verse in other]
        _BEAD + model.evidence(x[:, None], y),
        _BEAD + _JOIN + model.evidence(x[:, None], y[:-1] + y[1:]),
        _BEAD + _JOIN + model.evidence((x[:-1] + x[1:])[:, None], y),
    ]
    places = {number: at for at, number in enumerate(theirs)}
    for at, number in enumerate(ours):
        if number in places and number[0] != "PSA":  # a psalm's title may count as its first verse
            weights[0][at, places[number]] += _FIRST_VERSES if number[2] == 1 else _SAME_NUMBER
    gaps = [
        np.where(np.diff([-1, *(number[1] for number in side), -1]), _GAP_BETWEEN, _GAP_WITHIN)
        for side in (ours, theirs)
    ]
    before = _forward(weights, *gaps)
    after = _forward([each[::-1, ::-1] for each in weights], *(each[::-1] for each in gaps))[::-1, ::-1]
    for (down, across), weight in zip(_BEADS, weights, strict=True):
        posterior = before[:-down, :-across] + weight + after[down:, across:] - before[-1, -1]
        for i, j in np.argwhere(posterior > np.log(_SURE)):
            yield from product(ours[i : i + down], theirs[j : j + across])


def _forward(weights: Sequence[np.ndarray], gaps_x: np.ndarray, gaps_y: np.ndarray) -> np.ndarray:
    """[i, j]: the log weight of all alignments of the first i and j verses. A gap costs the same at any length."""
    total = np.empty((len(gaps_x), len(gaps_y)))
    above = np.full(len(gaps_y), -np.inf)  # of those that end in a bead, in any earlier row
    for i in range(len(gaps_x)):
        ends = np.full(len(gaps_y), -np.inf)
        ends[0] = -np.inf if i else 0.0
        for (down, across), weight in zip(_BEADS, weights, strict=True):
            if i >= down:
                ends[across:] = np.logaddexp(ends[across:], total[i - down, :-across] + weight[i - down])
        direct = np.logaddexp(ends, above + gaps_y)
        # Gaps in both texts at once have one cost, so that the backward pass weighs them alike.
        skipped = np.logaddexp.accumulate(np.logaddexp(ends + gaps_x[i], above + _GAP_WITHIN + _GAP_BETWEEN))
        total[i] = np.logaddexp(direct, np.append(-np.inf, skipped[:-1]))
        above = np.logaddexp(above, ends)
    return total


def _joined(links: Sequence[Link], *sides: Sequence[Verse]) -> Iterator[tuple[Verse, Verse]]:
    """The smallest groups that cut no range, if each of their verses is there and linked."""
    covering = [{number: verse for verse in side for number in verse.numbers} for side in sides]
    groups: list[list[Link]] = []
    previous: list[object] = [None, None]
    for link in links:
        own: list[object] = [side.get(number, number) for side, number in zip(covering, link, strict=True)]
        if own[0] != previous[0] and own[1] != previous[1]:
            groups.append([])
        groups[-1].append(link)
        previous = own
    for group in groups:
        one, other = (_whole({link[at] for link in group}, side) for at, side in enumerate(covering))
        if one and other:
            yield one, other


def _whole(numbers: set[Number], covering: dict[Number, Verse]) -> Verse | None:
    verses = sorted({covering[number] for number in numbers if number in covering})
    if numbers != {number for verse in verses for number in verse.numbers}:
        return None
    last = max(verse.last for verse in verses if verse.chapter == verses[0].chapter)
    return verses[0]._replace(last=last, text=" ".join(verse.text for verse in verses))
