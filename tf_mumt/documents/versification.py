"""Pairs the verses of two texts: by their numbers, but by their wording where a chapter is numbered differently.

Such verses are aligned as sentences are, by length (Gale and Church 1993) and by the spellings that the languages
share (Simard et al. 1992). Only the links that are nearly sure are kept.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from tf_mumt.documents.verses import Verse

Number = tuple[str, int, int]  # book, chapter, verse
Link = tuple[Number, Number]

_SURE = 0.95  # a link's posterior probability
_MOST_CELLS = 10_000_000  # verses times verses of one stretch; the Psalms have 6,400,000
_BEADS = ((1, 1), (1, 2), (2, 1))  # how many verses of each text
# Log odds, before the lengths are seen.
_BEAD, _JOIN = 1.0, -4.0  # of any bead, and further of one that joins two verses
_FIRST_VERSES, _SAME_NUMBER = 3.0, 0.3  # of a bead of equal numbers: two chapters' starts, and any other
_GAP_BETWEEN, _GAP_WITHIN = -3.0, -5.0  # of verses that a text lacks: between its chapters, and within one
_OUTLIERS = 0.03  # the share of translations whose length, or spelling, says nothing
# The spreads of log length ratios, between translations and between any two verses, until a book shows its own.
_RELATED, _UNRELATED, _PRIOR_VERSES = 0.2, 0.6, 10
_BUCKETS = 2_039  # into which the trigrams of characters are hashed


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
        one, other = _texts(ours), _texts(theirs)
        links = sorted(_links(one, other))
        matching.pairs.extend(_joined(links, ours, theirs))
        moved = set(links) ^ {(number, number) for number in one.keys() & other.keys()}
        matching.renumbered.extend(sorted({number[:2] for link in moved for number in link}))
    return matching


def _texts(verses: Sequence[Verse]) -> dict[Number, str]:
    """For each number up to its chapter's last, in order. Blank where a verse is missing, or part of a range."""
    last = {verse[:2]: verse.last for verse in sorted(verses, key=lambda verse: verse.last)}
    texts = {(*chapter, number): "" for chapter in last for number in range(1, last[chapter] + 1)}
    for verse in verses:
        texts |= dict.fromkeys(verse.numbers, verse.text if verse.first == verse.last else "")
    return dict(sorted(texts.items()))


def _links(one: dict[Number, str], other: dict[Number, str]) -> Iterator[Link]:
    """A stretch of chapters is in doubt if their wording disagrees, and in one the counts of verses do too."""
    if one.keys() == other.keys():
        yield from zip(one, other, strict=True)
        return
    ours, theirs = (
        {chapter: list(numbers) for chapter, numbers in groupby(side, lambda number: number[1])}
        for side in (one, other)
    )
    even = {chapter for chapter in ours if ours[chapter] == theirs.get(chapter)}
    model = _Model(one, other, even)

    def agrees(chapter: int) -> bool:
        return chapter in even and bool(model.evidence(ours[chapter], theirs[chapter]).trace() >= 0)

    for _, group in groupby(sorted(ours.keys() | theirs.keys()), agrees):
        stretch = list(group)
        x, y = ([each for chapter in stretch for each in side.get(chapter, ())] for side in (ours, theirs))
        if x == y:
            yield from zip(x, y, strict=True)
        elif 0 < len(x) * len(y) <= _MOST_CELLS:
            yield from _aligned(x, y, model)


class _Model:
    """How a book's translations differ from its other pairs of verses, by the chapters that are numbered alike."""

    def __init__(self, one: dict[Number, str], other: dict[Number, str], even: set[int]) -> None:
        self._sides = one, other
        shared = [number for number in one if one[number] and other.get(number)]
        shared = [number for number in shared if number[1] in even] or shared
        (x, u), (y, v) = (_features([side[number] for number in shared], 1) for side in self._sides)
        self._ratio = np.median(y - x) if shared else 0.0
        self._related = _spread((y - x - self._ratio)[: len(shared) * bool(even)], _RELATED)
        self._unrelated = max(_spread(np.diff(x), _UNRELATED), 2 * self._related)
        # Linear discriminant analysis of the cosines. With no spelling in common, the slope is nearly 0.
        self._slope = self._middle = 0.0
        if len(shared) > _PRIOR_VERSES:
            own, near = (u * v).sum(axis=1), (u[1:] * v[:-1]).sum(axis=1)
            self._slope = max(own.mean() - near.mean(), 0) / (own.var() + near.var() + 1e-6)
            self._middle = (own.mean() + near.mean()) / 2

    def evidence(
        self, ours: list[Number], theirs: list[Number], bead: tuple[int, int] = (1, 1)
    ) -> np.ndarray:
        """[ours, theirs]: the log odds that the bead which starts at these verses is a translation."""
        (x, u), (y, v) = (
            _features([side[number] for number in numbers], size)
            for side, numbers, size in zip(self._sides, (ours, theirs), bead, strict=True)
        )
        squares = (y - x[:, None] - self._ratio) ** 2 * (self._unrelated**-2 - self._related**-2) / 2
        by_length = np.log(self._unrelated / self._related) + squares
        by_spelling = self._slope * (u @ v.T - self._middle)
        odds = (np.log(_OUTLIERS + np.exp(each.clip(max=50))) for each in (by_length, by_spelling))
        return np.nan_to_num(sum(odds), nan=0 if bead == (1, 1) else -np.inf)  # a blank joins no verse


def _features(texts: Sequence[str], size: int) -> tuple[np.ndarray, np.ndarray]:
    """Of each `size` texts in a row: the log length, NaN if one is blank, and a unit vector of the trigrams."""
    runs = [texts[at : at + size] for at in range(len(texts) - size + 1)]
    trigrams = np.zeros((len(runs), _BUCKETS), np.float32)
    for row, run in zip(trigrams, runs, strict=True):
        codes = np.frombuffer(" ".join(run).lower().encode("utf-32-le", "replace"), np.uint32).astype(
            np.int64
        )
        hashes = (codes[:-2] * 1_000_003 + codes[1:-1]) * 1_000_003 + codes[2:]
        row[hashes % _BUCKETS] = 1 - 2 * (hashes // _BUCKETS % 2)  # with signs, collisions cancel out
    lengths = np.log([sum(map(len, run)) if all(run) else np.nan for run in runs])
    return lengths, trigrams / np.linalg.norm(trigrams, axis=1, keepdims=True).clip(1)


def _spread(deviations: np.ndarray, prior: float) -> float:
    """A standard deviation, by way of the mean absolute one, which a few wrong pairs move less."""
    return float(
        (1.25 * np.abs(deviations).sum() + _PRIOR_VERSES * prior) / (len(deviations) + _PRIOR_VERSES)
    )


def _aligned(ours: list[Number], theirs: list[Number], model: _Model) -> Iterator[Link]:
    """By the forward-backward algorithm."""
    weights = [_BEAD + _JOIN * (sum(bead) - 2) + model.evidence(ours, theirs, bead) for bead in _BEADS]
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
