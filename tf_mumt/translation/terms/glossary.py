"""Terms by direction, and the places where they stand in a text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tf_mumt.errors import MumtError
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.languages import canonical
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.spans import find_spans
from tf_mumt.text.stand_ins import spelt_out
from tf_mumt.text.word_splitting import find_words, fold, split_words
from tf_mumt.translation.swaps import Identifier, refuse_swapped

Direction = tuple[str | None, str | None]  # None stands for any language
Terms = Path | str | Mapping[str, str | Sequence[str]]


class Term(NamedTuple):
    """As it stands in one text."""

    start: int
    end: int
    source: str
    targets: tuple[str, ...]

    def __str__(self) -> str:
        return spelt_out(f"{self.source} → {' or '.join(self.targets)}")


class TermList:
    """One direction's terms."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        # By words in lower case, then by spelling: the targets, in order.
        self._terms: dict[tuple[str, ...], dict[str, dict[str, None]]] = defaultdict(dict)
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by first word
        sides = [
            normalize_lines([" ".join(text.split()) for text in side]) for side in zip(*pairs, strict=True)
        ]
        for source, target in zip(*sides, strict=True):
            if (words := split_words(source)) and target:
                key = tuple(map(fold, words))
                self._terms[key].setdefault("".join(words), {})[target] = None
                self._lengths[key[0]].add(len(key))

    def find(self, text: str) -> list[Term]:
        """In order. Of terms that overlap, the one with most words holds, and then the first."""
        words = list(find_words(text))
        folded, found = [fold(word[0]) for word in words], []
        for first, word in enumerate(folded):
            for length in self._lengths.get(word, ()):
                own = words[first : first + length]
                if len(own) == length and (listed := self._terms.get(tuple(folded[first : first + length]))):
                    start, end = own[0].start(), own[-1].end()
                    targets = _targets(listed, "".join(each[0] for each in own))
                    if targets and "\n" not in text[start:end]:
                        found.append((-length, Term(start, end, text[start:end], targets)))
        if not found:
            return []
        # A term may hold a number or the like, but not stand inside one: an address stays as it is.
        inside = {place for span in find_spans(text) for place in range(span.start() + 1, span.end())}
        taken, kept = set[int](), []
        for _, term in sorted(found):
            if inside.isdisjoint(term[:2]) and taken.isdisjoint(range(term.start, term.end)):
                taken.update(range(term.start, term.end))
                kept.append(term)
        return sorted(kept)


def has_capitals_of(listed: str, written: str) -> bool:
    """As in a spelling checker, a text must have the listed capitals, and may have more."""
    return not any(own.isupper() and other.islower() for own, other in zip(listed, written, strict=False))


def _targets(spellings: Mapping[str, Iterable[str]], written: str) -> tuple[str, ...]:
    fitting = [spelling for spelling in spellings if has_capitals_of(spelling, written)]
    return tuple(spellings[max(fitting, key=lambda each: sum(map(str.isupper, each)))]) if fitting else ()


class Glossary:
    def __init__(
        self, pairs: Mapping[Direction, Sequence[tuple[str, str]]], path: Path | None = None
    ) -> None:
        self._pairs, self._path = pairs, path
        self._lists: dict[tuple[str | None, str, Orthographies], TermList] = {}

    @classmethod
    def of(
        cls, terms: Terms, languages: Sequence[str], to: str | None = None, source: str | None = None
    ) -> "Glossary":
        """With `to`, a file must have terms for that direction, and may do without a header."""
        if isinstance(terms, Mapping):
            return cls({(None, None): _pairs_of(terms)})
        path, others = Path(terms), [tag for tag in languages if tag != to]
        known = source or (others[0] if len(others) == 1 else None)
        columns = (known, to) if known and to and known != to else None
        status = path.stat() if path.exists() else None
        stamp = status and (status.st_ino, status.st_size, status.st_mtime_ns)
        glossary = _read(path, stamp, tuple(languages), columns)
        if to and source != to and not glossary._between(source, to):
            directions = ", ".join(f"{a}→{b}" for a, b in glossary._pairs)
            raise MumtError(
                f"{path} has no terms {f'from {source} ' if source else ''}into {to}, only for {directions}. "
                "Add a column for that language, or translate without it.",
                file=path,
            )
        return glossary

    def refuse_swapped(self, translator: Identifier) -> None:
        for (source, to), pairs in self._pairs.items():
            if source and to:
                sources, targets = zip(*pairs, strict=True)
                refuse_swapped(translator, {(source, to): sources, (to, source): targets}, self._path)

    def terms(self, source: str | None, to: str, orthographies: Orthographies) -> TermList:
        """As the engines spell them. With no `source`, those of every language."""
        if (key := (source, to, orthographies)) not in self._lists:
            pairs = self._between(source, to)
            sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
            targets = orthographies.as_words(targets, to)
            tags = [source] if source else [tag for tag in orthographies.by_tag if tag != to]
            spellings = dict.fromkeys(tuple(orthographies.plain(sources, tag)) for tag in tags) or [sources]
            self._lists[key] = TermList(
                pair for each in spellings for pair in zip(each, targets, strict=True)
            )
        return self._lists[key]

    def _between(self, source: str | None, to: str) -> list[tuple[str, str]]:
        return [
            pair
            for (a, b), pairs in self._pairs.items()
            if b in (None, canonical(to)) and (source is None or a in (None, canonical(source)))
            for pair in pairs
        ]


@lru_cache(maxsize=2)
def _read(path: Path, stamp: object, languages: tuple[str, ...], columns: tuple[str, str] | None) -> Glossary:
    """Again only when the file's `stamp` has changed."""
    from tf_mumt.data.single_file import read_word_list

    pairs = read_word_list(path, languages, columns)
    return Glossary({(a, b): pairs[a, b] for a, b in pairs}, path)


def _pairs_of(terms: Mapping[str, str | Sequence[str]]) -> list[tuple[str, str]]:
    pairs = []
    for source, given in terms.items():
        targets = list(given) if isinstance(given, list | tuple) and given else [given]
        if not all(isinstance(text, str) and text.strip() for text in (source, *targets)):
            raise MumtError(
                f"terms has {source!r}: {given!r}. Give each term one translation or a list of them, as text."
            )
        pairs += [(source, str(target)) for target in targets]
    return pairs
