"""Halving a sentence until each part fits the network."""

from functools import cached_property

import numpy as np
import regex

from tf_mumt.text.pieces import FIRST_PLACEHOLDER, PLACEHOLDERS, RESERVED
from tf_mumt.text.sentences import STOPS, UNSPACED_STOPS
from tf_mumt.text.vocabulary import Vocabulary

_ENDS_SENTENCE = regex.compile(rf"""[{STOPS}{UNSPACED_STOPS}][\p{{Pe}}\p{{Pf}}"']*$""")
_ENDS_CLAUSE = regex.compile(r"\p{Terminal_Punctuation}$")

GROWTH = 1.5  # a translation must fit in max_length too, and may be so much longer than its source
# A cut's merit is 3 between sentences, 2 between clauses, 1 between words and 0 within one, less this
# penalty times its distance from the middle, as a share of the length.
OFF_CENTRE_PENALTY = 3
INSIDE_CHARACTER = -100.0
TIE_BREAK = 0.25  # pieces; no two places are then equally far from the middle


class Cutter:
    def __init__(self, vocabulary: Vocabulary, max_length: int) -> None:
        self.vocabulary = vocabulary
        self.room = int(max_length / GROWTH)

    @cached_property
    def opens(self) -> np.ndarray:
        """float32 [pieces]: 1 for one that starts a word, -1 for one within a character, else 0."""
        inside = [b"\x80" <= spelling[:1] < b"\xc0" for spelling in self.vocabulary.spellings]
        return np.where(inside, -1, self.vocabulary.starts_word()).astype(np.float32)

    @cached_property
    def closes(self) -> np.ndarray:
        """float32 [pieces]: 2 for one that ends a sentence, 1 a clause, else 0."""
        pieces = self.vocabulary.pieces()
        ends = [2 if _ENDS_SENTENCE.search(piece) else bool(_ENDS_CLAUSE.search(piece)) for piece in pieces]
        return np.array(ends, np.float32)

    def cut(self, sentence: str, placeholders: int) -> list[str]:
        """The parts, each with the space before it if it has one. The first has."""
        few = placeholders <= len(PLACEHOLDERS)
        # A piece has at least a byte, so most sentences need no encoding.
        if few and len(sentence.encode()) < self.room:
            return [" " + sentence]
        ids = self.vocabulary.encode_one(sentence)
        if few and len(ids) <= self.room:
            return [" " + sentence]
        return [self.vocabulary.spell(part.tolist()) for part in self._halve(np.array(ids))]

    def _halve(self, ids: np.ndarray) -> list[np.ndarray]:
        parts, waiting = [], [ids]
        while waiting:
            ids = waiting.pop()
            placeholders = np.count_nonzero((ids >= FIRST_PLACEHOLDER) & (ids < RESERVED))
            if len(ids) <= self.room and placeholders <= len(PLACEHOLDERS):
                parts.append(ids)
                continue
            opens = self.opens[ids[1:]]
            seams = np.where(opens < 0, INSIDE_CHARACTER, opens * (1 + self.closes[ids[:-1]]))
            # In float32, as the SavedModel computes it.
            off_centre = np.abs((np.arange(1, len(ids), dtype=np.float32) + TIE_BREAK) / len(ids) - 0.5)
            merit = seams - OFF_CENTRE_PENALTY * off_centre
            waiting += reversed(np.split(ids, np.flatnonzero(merit == merit.max()) + 1))
        return parts
