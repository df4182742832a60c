"""Lines as arrays of word ids, and back. Case and spacing are learnt from the text itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.word_splitting import fold, is_letter, split_words

EDGE = 0  # the id of the empty word, which stands between lines
ID_BITS = 15  # so that four ids fit in one integer
UNKNOWN = 2**ID_BITS - 1


@dataclass(frozen=True)
class Tokens:
    """Lines end to end, with EDGE before each and after the last."""

    ids: np.ndarray  # [tokens], into `forms`
    joined: np.ndarray  # [tokens], true where no space stands before the token
    forms: list[str]

    @classmethod
    def of(cls, lines: Sequence[str]) -> "Tokens":
        # Each distinct run of non-spaces is split only once.
        runs: dict[str, int] = {"": EDGE}
        every_run = chain.from_iterable([*line.split(), ""] for line in lines)
        stream = np.fromiter((runs.setdefault(run, len(runs)) for run in chain([""], every_run)), np.int32)
        forms: dict[str, int] = {}
        parts = [[forms.setdefault(word, len(forms)) for word in split_words(run) or [""]] for run in runs]
        sizes = np.array([len(part) for part in parts])
        offsets = ranks_within(sizes[stream])
        starts = np.repeat((np.cumsum(sizes) - sizes)[stream], sizes[stream])
        return cls(np.fromiter(chain.from_iterable(parts), np.int32)[starts + offsets], offsets > 0, [*forms])


def ranks_within(sizes: np.ndarray) -> np.ndarray:
    """[2, 3] -> [0, 1, 0, 1, 2]"""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def take_lines(text: np.ndarray, lines: np.ndarray) -> np.ndarray:
    edges = np.flatnonzero(text == EDGE)
    sizes = np.diff(edges)[lines]
    return np.append(text[np.repeat(edges[lines], sizes) + ranks_within(sizes)], EDGE)


class Words:
    """One language's words, commonest first, and its text in their ids."""

    def __init__(self, lines: Sequence[str]) -> None:
        tokens = Tokens.of(lines)
        folded = [fold(form) for form in tokens.forms]
        totals: Counter[str] = Counter()
        for word, count in zip(folded, np.bincount(tokens.ids).tolist(), strict=True):
            totals[word] += count
        self.words = ["", *(word for word, _ in totals.most_common() if word and word not in PLACEHOLDERS)]
        del self.words[UNKNOWN:]
        self.index = {word: rank for rank, word in enumerate(self.words)}
        self.text = self.ids_of(tokens)
        self.counts = np.bincount(self.text)[: len(self)]

        # A line's first word says nothing of how that word is usually written.
        opens = np.roll(tokens.ids, 1) == EDGE
        usual = np.bincount(tokens.ids, np.where(opens, 1e-3, 1.0))
        self.forms = list(self.words)
        for form in np.argsort(usual, kind="stable").tolist():
            if folded[form] in self.index:
                self.forms[self.index[folded[form]]] = tokens.forms[form]

        # Much text and few word forms make this high; unspaced scripts, whose units are poor, keep it low.
        self.sightings_a_word = float((~tokens.joined).sum()) / len(self)
        self.capitalises = 2 * sum(line[:1].isupper() for line in lines) > len(lines)
        self.joins_left = self._mostly(tokens.joined, opens, edge=0)
        self.joins_right = self._mostly(np.roll(tokens.joined, -1), np.roll(self.text, -1) == EDGE, edge=-1)

    def _mostly(self, joined: np.ndarray, ignored: np.ndarray, edge: int) -> np.ndarray:
        is_mark = np.array([bool(word) and not is_letter(word[edge]) for word in self.words])
        votes = np.bincount(self.text, np.where(ignored, 0, joined - 0.6))[: len(self)]
        return is_mark & (votes > 0)

    def __len__(self) -> int:
        return len(self.words)

    def ids_of(self, tokens: Tokens) -> np.ndarray:
        return np.array([self.index.get(fold(form), UNKNOWN) for form in tokens.forms], np.int32)[tokens.ids]

    def seen(self, times: int) -> int:
        """How many words occur at least so often, EDGE included."""
        return 1 + int((self.counts[1:] >= times).sum())

    def write(self, ids: np.ndarray, others: Sequence[str]) -> list[str]:
        """Lines from ids laid out as in `Tokens`. Ids past this language's own index `others`."""
        unknown = np.zeros(len(others), bool)
        joined = np.append(self.joins_left, unknown)[ids[1:]] | np.append(self.joins_right, unknown)[ids[:-1]]
        joined |= (ids[:-1] == EDGE) | (ids[1:] == EDGE)
        forms = ["\n", *self.forms[1:], *others]
        spelt = np.array([[" " + form for form in forms], forms], object)
        return "".join(spelt[joined.astype(np.intp), ids[1:]].tolist()).split("\n")[:-1]
