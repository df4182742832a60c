"""A text and its translation, matched part by part: to score a model on, or for it to learn from."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tf_mumt.data.readers.paths import find_files
from tf_mumt.data.readers.prose.scripture import read_scripture
from tf_mumt.documents.finished import renumbered
from tf_mumt.documents.messages import Message
from tf_mumt.documents.opening import (
    CATALOGUES,
    declared_language,
    format_of,
    is_in_other_language,
    open_document,
    refuse_unsupported,
)
from tf_mumt.documents.segments import Passage, Segment
from tf_mumt.documents.verses import Verse
from tf_mumt.documents.versification import match_verses
from tf_mumt.errors import CorpusError
from tf_mumt.printable import listed
from tf_mumt.translation.line_input import read_pairs

LEAST_ALIGNED = 0.9  # of the paragraphs of both, where only their lengths match them
UNKNOWN = "und"
Parts = tuple[Sequence[Segment], Sequence[Segment]]


class Match(NamedTuple):
    book: str  # its code, or the name of a folder's file; empty for any other text
    source: str  # without markup
    translation: str


class Matcher:
    """Verses go by their references, messages by their keys, cues by their times, and the rest by its order."""

    def __init__(self, languages: Sequence[str], to: str | None, is_edited: bool = False) -> None:
        """A translation that `is_edited` from a draft may have paragraphs joined, and is learnt with its codes."""
        self._languages, self._to, self._is_edited = languages, to, is_edited
        self.matches: list[Match] = []
        self.segments: list[
            tuple[str, str]
        ] = []  # as a translator is asked for them, with tags for their codes
        self.notices: list[str] = []

    def match(self, source: Path, translation: Path) -> "Matcher":
        ends = source, translation
        verses = [read_scripture(path) if path.is_file() or path.is_dir() else [] for path in ends]
        for path in ends:
            if not path.exists() and str(path) != "-":
                raise CorpusError.at(path, "does not exist.")
        if all(verses):
            self._match_verses(source, translation, *verses)
        elif any(verses):
            has, lacks = ends if verses[0] else ends[::-1]
            raise _unmatched(*ends, f"{has} has verses, and {lacks} has none that is translated")
        elif source.is_dir() != translation.is_dir():
            raise _unmatched(*ends, "one is a folder, and the other is not")
        elif source.is_dir():
            self._match_folders(source, translation)
        else:
            self._match_files(source, translation, "")
        if not any(each.translation.strip() for each in self.matches):
            raise CorpusError(f"{translation} has no text that translates {source}.", file=translation)
        return self

    def _match_verses(self, source: Path, translation: Path, ours: list[Verse], theirs: list[Verse]) -> None:
        pairs, renumbered_chapters = match_verses(ours, theirs)
        if not pairs:
            one, other = (listed(list(dict.fromkeys(each.book for each in side))) for side in (ours, theirs))
            raise _unmatched(
                source, translation, f"they share no verse. One has {one}, and the other {other}"
            )
        self.matches += [Match(x.book, x.text, y.text) for x, y in pairs]
        if chapters := [f"{book} {chapter}" for book, chapter in renumbered_chapters]:
            self.notices.append(
                f"The texts number {listed(chapters)} differently, so wording pairs those verses."
            )
        paired = {number for _, verse in pairs for number in verse.numbers}
        self._left_out([each.reference for each in theirs if each.numbers[0] not in paired], translation)
        if self._is_edited:
            self._match_markup(source, translation, pairs)

    def _match_markup(self, source: Path, translation: Path, pairs: Sequence[tuple[Verse, Verse]]) -> None:
        """USFM's segments, with their headings and notes, where both books divide a place alike."""
        books = {verse.book for verse, _ in pairs}
        theirs = _usfm_segments(translation, books)
        ours = _usfm_segments(source, books) if theirs else {}
        partners = {x.reference: (x, y) for x, y in pairs}
        for place, segments in ours.items():
            reference, slash, marker = place.partition(" \\")
            if reference in partners:
                x, y = partners[reference]
                others = theirs.get(y.reference + slash + marker, [])
                # A note must not be paired with a verse's own words.
                if [each.plain in x.text for each in segments] == [each.plain in y.text for each in others]:
                    self._add_segments(segments, others)
            elif ":" not in reference:  # a title, or a heading before the first verse
                self._add_segments(segments, theirs.get(place, []))

    def _match_folders(self, source: Path, translation: Path) -> None:
        ours, theirs = (self._members(folder) for folder in (source, translation))
        if not (shared := [name for name in theirs if name in ours]):
            raise _unmatched(source, translation, "they have no document of the same name")
        self._left_out([path.name for name, path in theirs.items() if name not in ours], translation)
        for name in shared:
            self._match_files(ours[name], theirs[name], theirs[name].relative_to(translation).as_posix())

    def _members(self, folder: Path) -> dict[tuple[str, ...], Path]:
        """By kind, and by name without a language's tag: story.de.md translates story.md."""
        found = {}
        for path in find_files(folder):
            kind, suffix = format_of(path), path.suffix.lower()[1:]
            if kind or suffix in ("txt", *self._languages):
                *parents, name = path.relative_to(folder).with_suffix("").parts
                words = [word for word in (*parents, *name.split(".")) if word.lower() not in self._languages]
                found[kind or "", *words] = path
        return found

    def _match_files(self, source: Path, translation: Path, book: str) -> None:
        kinds = format_of(source), format_of(translation)
        if kinds == (None, None):
            for path in (source, translation):
                refuse_unsupported(path, self._languages)
            self.matches += [
                Match(book, *pair) for chunk in read_pairs(source, translation).chunks for pair in chunk
            ]
            return
        if kinds[0] != kinds[1]:
            raise _unmatched(source, translation, "they are not of the same format")
        if kinds[0] in (*CATALOGUES, "json"):
            parts = self._messages(source, translation)
        else:
            ours, theirs = (open_document(path, UNKNOWN).segments for path in (source, translation))
            parts = _cues(ours, theirs) if kinds[0] == "subtitles" else []
            parts = parts or self._paragraphs(source, translation, ours, theirs)
            paired = {segment for _, segments in parts for segment in segments}
            self._left_out([repr(each.plain[:30]) for each in theirs if each not in paired], translation)
        for x, y in parts:
            self.matches.append(Match(book, *(" ".join(each.plain for each in side) for side in (x, y))))
            self._add_segments(x, y)

    def _messages(self, source: Path, translation: Path) -> list[Parts]:
        """The finished ones. A PO or XLIFF file holds its own sources, of which those count that `source` has."""

        def texts(passage: Passage) -> tuple[str, ...]:
            return tuple(each.text for each in passage.segments)

        if self._to and is_in_other_language(translation, self._to):
            raise CorpusError.at(
                translation, f"is declared as {declared_language(translation)!r:.40}, not {self._to}."
            )
        if format_of(source) == "json":
            kept = open_document(source, UNKNOWN, earlier=translation).kept
        else:
            # Nothing is written, so for a template any language with known plural forms will do.
            ours, theirs = (
                open_document(path, declared_language(path) or "en") for path in (source, translation)
            )
            wanted = set(map(texts, ours.passages))
            kept = {
                key: each for key, each in theirs.kept.items() if each.is_approved and texts(key) in wanted
            }
        parts = [(passage.segments, Message(each.content, 1).segments) for passage, each in kept.items()]
        return [(x, y) for x, y in parts if x and y]

    def _paragraphs(
        self, source: Path, translation: Path, ours: list[Segment], theirs: list[Segment]
    ) -> list[Parts]:
        if len(ours) == len(theirs):
            return [([x], [y]) for x, y in zip(ours, theirs, strict=True)]
        numbered = (
            [Verse("", 1, at, at, each.plain) for at, each in enumerate(side, 1)] for side in (ours, theirs)
        )
        pairs = match_verses(*numbered).pairs if self._is_edited else []
        parts: list[Parts] = [(ours[x.first - 1 : x.last], theirs[y.first - 1 : y.last]) for x, y in pairs]
        if sum(len(x) + len(y) for x, y in parts) < LEAST_ALIGNED * (len(ours) + len(theirs)):
            counts = f"one has {len(ours):,} paragraphs, and the other {len(theirs):,}"
            raise _unmatched(source, translation, counts)
        return parts

    def _add_segments(self, ours: Sequence[Segment], theirs: Sequence[Segment]) -> None:
        if len(ours) == len(theirs):
            self.segments += [
                (x.text, text) for x, y in zip(ours, theirs, strict=True) if (text := renumbered(y, x))
            ]

    def _left_out(self, names: Sequence[str], translation: Path) -> None:
        if names:
            self.notices.append(f"Left out of {translation}, since the source has no match: {listed(names)}.")


def _cues(ours: Sequence[Segment], theirs: Sequence[Segment]) -> list[Parts]:
    """Cut where both start a sentence, since either may run one over more cues. None if they are timed apart."""
    shared = {each.place for each in ours} & {each.place for each in theirs}
    if 2 * len(shared) < min(len(ours), len(theirs)):
        return []
    stretches: defaultdict[str, tuple[list[Segment], list[Segment]]] = defaultdict(lambda: ([], []))
    for side, segments in enumerate((ours, theirs)):
        start = ""
        for segment in segments:
            start = segment.place if segment.place in shared else start
            stretches[start][side].append(segment)
    return [(x, y) for x, y in stretches.values() if x and y]


def _usfm_segments(path: Path, books: set[str]) -> dict[str, list[Segment]]:
    """By their places. Where several files have a book, as a backup does, nothing tells which is meant."""
    files = defaultdict(list)
    for file in (file for file in find_files(path) if format_of(file) == "usfm"):
        for book in books.intersection(verse.book for verse in read_scripture(file)):
            files[book].append(file)
    found = defaultdict(list)
    for file in dict.fromkeys(own[0] for own in files.values() if len(own) == 1):
        for segment in open_document(file, UNKNOWN).segments:
            found[segment.place].append(segment)
    return found


def _unmatched(source: Path, translation: Path, cause: str) -> CorpusError:
    return CorpusError(
        f"{source} and {translation} cannot be matched: {cause}. Give a text and its translation.",
        file=translation,
    )
