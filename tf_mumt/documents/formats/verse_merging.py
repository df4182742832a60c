"""Drafts into a book that is partly translated: its own verses stay as they are, and the others are put between."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tf_mumt.documents.inline import Content, Spelling, spell
from tf_mumt.documents.segments import Document, Kept, Passage, Restored
from tf_mumt.documents.source import Source
from tf_mumt.documents.verses import Verse
from tf_mumt.documents.versification import match_verses
from tf_mumt.printable import listed


@dataclass(eq=False, slots=True)
class Part:
    """A verse, or what leads up to it. The start of a book or a chapter counts as its verse 0."""

    verse: Verse
    is_lead: bool = False  # headings and paragraph marks
    is_blank: bool = False
    content: Content = field(default_factory=list)
    rows: list[Any] = field(default_factory=list)  # in a table

    @property
    def is_verse(self) -> bool:
        return not self.is_lead and self.verse.first > 0


class Piece(NamedTuple):
    """Of the book that is written."""

    part: Part
    draft: str | None = None  # none for a part of the earlier book, which stays
    place: Verse | None = None  # where a draft goes, if there is an earlier book
    replaced: Part | None = None


def book_document(
    parts: Sequence[Part],
    spelling: Spelling,
    write: Callable[[list[Piece]], bytes],
    earlier: Source | None = None,
    old: Sequence[Part] = (),
) -> Document:
    """`old` are the parts of `earlier`."""
    worded = (part for part in parts if _has_text(part.content))
    passages = {
        part: Passage(part.content, part.verse.line, spelling, part.verse.reference) for part in worded
    }
    merging = _Merging(parts, old, earlier) if earlier else None
    stays = merging.kept if merging else {}
    kept = {passages[part]: each for part, each in stays.items() if part in passages}

    def writer(restored: Restored) -> bytes:
        """A passage that was taken out of `kept` has been corrected."""
        drafts = {}
        for part in parts:
            if (passage := passages.get(part)) and passage not in kept:
                drafts[part] = spell(passage.fill(restored))
            elif part not in stays:
                drafts[part] = spell(part.content)
        return write(list(merging.pieces(drafts)) if merging else [Piece(*each) for each in drafts.items()])

    return Document(list(passages.values()), writer, merging.notices if merging else (), kept=kept)


def _has_text(content: Content) -> bool:
    return any(node.strip() if isinstance(node, str) else node.content for node in content)


class _Merging:
    def __init__(self, parts: Sequence[Part], old: Sequence[Part], earlier: Source) -> None:
        ours, theirs = ([*dict.fromkeys(part.verse.book for part in side)] for side in (parts, old))
        if theirs and set(ours).isdisjoint(theirs):
            earlier.refuse(f"it holds {listed(theirs)}, not {listed(ours)}. Name another file for the draft")
        self._books = {book: at for at, book in enumerate(dict.fromkeys([*theirs, *ours]))}
        self._old, self._at = old, {self._key(part, part.verse): part for part in old}
        self._blank_out_copies(parts)
        self.kept: dict[Part, Kept] = {}
        self._places: dict[Part, Verse] = {}
        moved = self._place_verses([part for part in parts if part.is_verse])
        self._place_leads(parts)
        finished = sum(len(part.verse.numbers) for part in old if part.is_verse and not part.is_blank)
        self.notices = [f"kept {finished:,} of the verses in {earlier.name}"] if finished else []
        if moved:
            self.notices.append(
                f"{earlier.name} numbers {listed(moved)} differently, and the drafts follow it. Check that each "
                "verse there is translated once"
            )

    def _key(self, part: Part, place: Verse) -> tuple[int, int, int, bool]:
        return self._books[place.book], place.chapter, place.first, not part.is_lead

    def _blank_out_copies(self, parts: Sequence[Part]) -> None:
        """A project may start as a copy of its source. A few equal verses are translations all the same."""
        pairs = ((part, self._at.get(self._key(part, part.verse))) for part in parts if part.verse.text)
        filled = [(part, old) for part, old in pairs if old and not old.is_blank]
        copies = [old for part, old in filled if old.verse.text == part.verse.text]
        if 2 * len(copies) > len(filled):
            for old in copies:
                old.is_blank = True

    def _place_verses(self, verses: Sequence[Part]) -> list[str]:
        """Each goes where its partner is, or else as far from its number as the one before. Names shifted chapters."""
        old = [part for part in self._old if part.is_verse]
        taken = {number for part in old if not part.is_blank for number in part.verse.numbers}
        theirs = [part.verse._replace(text="") if part.is_blank else part.verse for part in old]
        pairs = match_verses([part.verse for part in verses], theirs).pairs
        partners = {number: pair for pair in pairs for number in pair[0].numbers}
        promised = {number for _, partner in pairs for number in partner.numbers}
        moved: dict[str, None] = {}
        shifts: dict[
            tuple[str, int], tuple[int, int]
        ] = {}  # for each chapter: to which, and by how many verses
        for part in verses:
            verse = part.verse
            own, partner = partners.get(verse.numbers[0], (None, None))
            if own and partner:
                shifts[verse[:2]] = partner.chapter, partner.last - own.last
            chapter, shift = shifts.get(verse[:2], (verse.chapter, 0))
            place = verse._replace(chapter=chapter, first=verse.first + shift, last=verse.last + shift)
            moved |= {f"{verse.book} {verse.chapter}": None} if place != verse else {}
            there = self._at.get(self._key(part, place))
            is_free = taken.isdisjoint(place.numbers) and (partner or promised.isdisjoint(place.numbers))
            if part.is_blank and there or not is_free:
                is_whole = there and there.verse[:4] == place[:4] and (not own or own[:4] == verse[:4])
                self.kept[part] = Kept(there.content if there else [], True, is_correctable=bool(is_whole))
            self._places[part] = place
        return list(moved)

    def _place_leads(self, parts: Sequence[Part]) -> None:
        """Headings are drafted with the verse that follows them, where the earlier book has none."""
        following = None
        for part in reversed(parts):
            if part.is_verse:
                following = part
                continue
            following = following if following and following.verse.book == part.verse.book else None
            leads_it = following and following.verse[:3] == part.verse[:3]
            place = self._places[part] = self._places[following] if following and leads_it else part.verse
            there = self._at.get(self._key(part, place))
            if there and (part.is_blank or not there.is_blank) or part.is_lead and following in self.kept:
                self.kept[part] = Kept(there.content if there else [], True, is_correctable=bool(there))

    def pieces(self, drafts: Mapping[Part, str]) -> Iterator[Piece]:
        """The earlier book's parts in their own order, but for those that a draft takes the place of."""
        keys = {part: self._key(part, self._places[part]) for part in drafts}
        numbers = {number for part in drafts if part.is_verse for number in self._places[part].numbers}
        waiting = deque(
            Piece(part, drafts[part], self._places[part], self._at.get(keys[part]))
            for part in sorted(drafts, key=keys.__getitem__)
        )
        replaced = {piece.replaced for piece in waiting}
        for old in self._old:
            while waiting and keys[waiting[0].part] <= self._key(old, old.verse):
                yield waiting.popleft()
            if old not in replaced and not (old.is_verse and numbers.intersection(old.verse.numbers)):
                yield Piece(old)
        yield from waiting
