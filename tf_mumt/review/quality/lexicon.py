"""What a model knows of a text's words, whichever engine translated it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from tf_mumt.smt.monolingual.identifier import Identifier
from tf_mumt.text.word_splitting import fold, is_letter, split_words

STEM = 5  # letters; words that start with the same ones count as forms of one word
NOTHING = ""  # among a word's translations: that it has none, or none that is listed


class Word(NamedTuple):
    text: str
    stem: str
    translations: Mapping[str, float] = {}  # by stem, how likely each is to be in the other text
    unseen: bool = False
    unsure: bool = False  # even its best translation has little evidence
    is_number: bool = False
    fluency: float | None = None  # in nats, how much likelier the words before it make it
    in_phrases: frozenset[str] = frozenset()  # the stems that it gives together with a neighbour
    guessed: bool = False  # it was matched with no pairs, from few sightings


class Lexicon(Protocol):
    """Its texts are single lines with no markup, and placeholders for their spans. Threads may share one."""

    @property
    def identifier(self) -> Identifier | None:
        """For texts whose language the back end did not tell."""

    def words(self, texts: Sequence[str], language: str, other: str) -> list[list[Word]]:
        """With their translations into `other`."""


def stem(word: str) -> str:
    return fold(word)[:STEM]


def bare_words(text: str) -> list[Word]:
    """For a model that can say nothing of them."""
    return [Word(word, stem(word)) for word in split_words(text) if word[0].isalpha() or is_letter(word[-1])]
