"""What the demo's sentences say, apart from any language: who does what, to what, where and when."""

import random
from collections import defaultdict
from dataclasses import dataclass
from importlib.resources import files
from itertools import accumulate

_ZIPF = list(accumulate(1 / rank for rank in range(1, 100)))


@dataclass(frozen=True, eq=False)
class Word:
    kind: str
    en: list[str]
    fr: list[str]
    de: list[str]
    goes_with: list[str]


@dataclass(frozen=True)
class Phrase:
    noun: Word
    adjective: Word | None
    number: Word | None
    plural: bool
    definite: bool


@dataclass(frozen=True)
class Clause:
    subject: Phrase
    verb: Word
    object: Phrase | None
    place: tuple[Word, Phrase] | None  # with its preposition


@dataclass(frozen=True)
class Sentence:
    time: Word | None
    first: Clause
    second: tuple[Word, Clause] | None  # with its conjunction


def read_words() -> dict[str, list[Word]]:
    kinds = defaultdict(list)
    for line in files(__package__).joinpath("demo_words.tsv").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            kind, *cells = line.split("\t")
            en, fr, de, *rest = (cell.split("/") for cell in cells)
            kinds[kind].append(Word(kind, en, fr, de, rest[0] if rest else []))
    return kinds


class World:
    """Draws meanings. Every word has its own collocates, or nothing could tell two words apart."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._kinds = read_words()
        self._favourites: dict[tuple[Word | None, tuple[str, ...]], list[Word]] = {}

    def sentence(self) -> Sentence:
        first = self._clause(self._choose(None, "animal" if self._chance(0.3) else "person"))
        time = self._choose(first.verb, "time") if self._chance(0.12) else None
        if not self._chance(0.15):
            return Sentence(time, first, None)
        other = self._choose(first.subject.noun, "person", "animal")
        return Sentence(time, first, (self._choose(None, "conjunction"), self._clause(other)))

    def _clause(self, subject: Word) -> Clause:
        verb = self._choose(subject, "anyone does", f"{subject.kind} does")
        thing = self._choose(verb, *verb.goes_with) if verb.goes_with else None
        place = None
        if thing is None or self._chance(0.5):
            noun = self._choose(thing or self._random.choice([subject, verb]), "place")
            name = self._random.choice(noun.goes_with)
            preposition = next(word for word in self._kinds["preposition"] if word.en == [name])
            place = preposition, self._phrase(noun, plural=False)
        return Clause(
            self._phrase(subject, self._chance(0.3)),
            verb,
            self._phrase(thing, self._chance(0.3)) if thing else None,
            place,
        )

    def _phrase(self, noun: Word, plural: bool) -> Phrase:
        adjective = self._choose(noun, "adjective") if self._chance(0.45) else None
        definite = self._chance(0.6 if noun.kind in ("person", "place") else 0.3)
        number = self._choose(noun, "number") if plural and not definite else None
        return Phrase(noun, adjective, number, plural, definite)

    def _choose(self, given: Word | None, *kinds: str) -> Word:
        """A word of these kinds, by Zipf's law over the order in which `given` likes them."""
        key = given, kinds
        if key not in self._favourites:
            words = [word for kind in kinds for word in self._kinds[kind]]
            if given is not None:
                if kinds == ("adjective",):
                    words = [word for word in words if given.kind in word.goes_with]
                self._random.shuffle(words)
            self._favourites[key] = words
        words = self._favourites[key]
        return self._random.choices(words, cum_weights=_ZIPF[: len(words)])[0]

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
