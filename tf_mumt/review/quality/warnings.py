"""The checks on a translation. None has a list of any language's words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from enum import StrEnum
from typing import Any, NamedTuple

from tf_mumt.review.quality.lexicon import NOTHING, STEM
from tf_mumt.review.quality.pairs import Link, Pair
from tf_mumt.text.stand_ins import spelt_out
from tf_mumt.text.word_splitting import fold

LEAST_LINK = 0.02  # a translation less likely than this is no counterpart
LEAST_NUMBER_LINK = 0.2  # number words share their contexts, so the tables confuse them a little
LEAST_SURE, LEAST_SURE_NUMBER = 0.1, 0.4
LEAST_LIKENESS = 0.7
MOST_DROPPED = 0.3  # a word that is more likely than this to have no translation needs none
LONGEST_REPEAT = 4  # words
SHORTEST_REPEAT = 4  # letters; "die die" is good German
ODD_RATIO = 1.7
_FIGURES = re.compile(r"\d+")


class Kind(StrEnum):
    """Gravest first."""

    UNTRANSLATED = "untranslated"
    TERM = "term"
    NUMBER = "number"
    MISSING = "missing"
    ADDED = "added"
    REPEAT = "repeat"
    SHORT = "short"
    LONG = "long"
    DOUBTFUL = "doubtful"
    UNSEEN = "unseen"


MESSAGES = {
    Kind.UNTRANSLATED: "The words are those of the source",
    Kind.TERM: "A term could not be placed",
    Kind.NUMBER: "A number may have changed",
    Kind.MISSING: "Not found in the translation",
    Kind.ADDED: "Not found in the source",
    Kind.REPEAT: "Repeated",
    Kind.SHORT: "Much shorter than the source",
    Kind.LONG: "Much longer than the source",
    Kind.DOUBTFUL: "The model has no sure translation of",
    Kind.UNSEEN: "The model never saw a translation of",
}


class DraftWarning(NamedTuple):
    kind: Kind
    source_words: tuple[str, ...] = ()
    target_words: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = " → ".join(", ".join(side) for side in (self.source_words, self.target_words) if side)
        return f"{MESSAGES[self.kind]}: {words}" if words else MESSAGES[self.kind]

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind.value,
            "source_words": list(self.source_words),
            "target_words": list(self.target_words),
            "message": str(self),
        }


def find_warnings(pair: Pair) -> list[DraftWarning]:
    """At most one of each kind, and a word is named by the gravest alone."""
    x, y = pair.source_links, pair.target_links
    if len(x) > 1 and _folded(x) == _folded(y):
        return [DraftWarning(Kind.UNTRANSLATED)]
    at_fault = {
        Kind.NUMBER: _changed_numbers(pair),
        Kind.MISSING: (_without_counterpart(x, pair.translation), []),
        Kind.ADDED: ([], _without_counterpart(y, pair.source)),
        Kind.REPEAT: ([], _repeats(pair)),
        Kind.DOUBTFUL: ([link.word.text for link in x if _is_doubtful(link, y) and not link.word.unseen], []),
        Kind.UNSEEN: ([link.word.text for link in x if link.word.unseen], []),
    }
    warnings = []
    named: tuple[set[str], set[str]] = set(), set()
    for kind, sides in at_fault.items():
        new = [_unnamed(words, earlier) for words, earlier in zip(sides, named, strict=True)]
        if any(new):
            warnings.append(DraftWarning(kind, *new))
    if not 1 / ODD_RATIO < (ratio := pair.length_ratio) < ODD_RATIO:
        warnings.append(DraftWarning(Kind.SHORT if ratio < 1 else Kind.LONG))
    return sorted(warnings, key=lambda warning: list(Kind).index(warning.kind))


def _unnamed(words: Iterable[str], named: set[str]) -> tuple[str, ...]:
    new = tuple(word for word in dict.fromkeys(words) if word not in named)
    named.update(new)
    return tuple(map(spelt_out, new))


def _folded(links: Sequence[Link]) -> list[str]:
    return [fold(link.word.text) for link in links]


def _needs_counterpart(link: Link) -> bool:
    dropped = link.word.translations.get(NOTHING, 0) if link.word.translations else 1
    return dropped <= MOST_DROPPED and not (link.copied or link.in_phrase or link.word.unseen)


def _without_counterpart(links: Sequence[Link], other: str) -> list[str]:
    """A counterpart may also stand inside a word: in a compound, or after a prefix."""
    other = fold(other)
    return [
        link.word.text
        for link in links
        if _needs_counterpart(link)
        and max(link.forward, link.backward) < LEAST_LINK
        and not any(
            len(stem) >= STEM - 1 and probability >= LEAST_LINK and stem in other
            for stem, probability in link.word.translations.items()
        )
    ]


def _is_doubtful(link: Link, others: Sequence[Link]) -> bool:
    """A word that is never dropped and has no good translation got one of its less likely ones."""
    word = link.word
    if word.guessed:
        # Its table only confirms its own guess. A likeness of spelling is evidence from elsewhere.
        return not any(
            SequenceMatcher(None, word.stem, each.word.stem).ratio() >= LEAST_LIKENESS for each in others
        )
    least = LEAST_SURE_NUMBER if word.is_number else LEAST_SURE
    return word.unsure and NOTHING not in word.translations and link.forward < least and not link.copied


def _changed_numbers(pair: Pair) -> tuple[list[str], list[str]]:
    x, y = (Counter(map(_in_ascii, _FIGURES.findall(text))) for text in (pair.source, pair.translation))
    lost, new = _unlinked_numbers(pair.source_links), _unlinked_numbers(pair.target_links)
    return ([*(x - y), *lost], [*(y - x), *new]) if lost and new else (list(x - y), list(y - x))


def _in_ascii(digits: str) -> str:
    return "".join(str(int(digit)) for digit in digits)


def _unlinked_numbers(links: Sequence[Link]) -> list[str]:
    numbers = [link for link in links if link.word.is_number and not link.copied]
    return [link.word.text for link in numbers if max(link.forward, link.backward) < LEAST_NUMBER_LINK]


def _repeats(pair: Pair) -> list[str]:
    """What is said twice running, unlike in the source, or more often than the source accounts for."""
    running = [] if _said_again(pair.source_links) else _said_again(pair.target_links)
    givers = Counter(stem for link in pair.source_links for stem in {link.word.stem, *link.word.translations})
    counts = Counter(_folded(pair.target_links))
    return running + [
        link.word.text
        for link in pair.target_links
        if len(link.word.text) >= STEM
        and link.mutual >= 1 - MOST_DROPPED
        and counts[fold(link.word.text)] > givers[link.word.stem]
    ]


def _said_again(links: Sequence[Link]) -> list[str]:
    words, found, start = _folded(links), [], 0
    while start < len(words):
        step = 1
        for size in range(1, LONGEST_REPEAT + 1):
            phrase = words[start : start + size]
            times = 2 if len("".join(phrase)) >= SHORTEST_REPEAT else 3
            if words[start : start + times * size] == phrase * times and len(phrase) == size:
                found.append(" ".join(link.word.text for link in links[start : start + size]))
                step = size
                break
        start += step
    return found
