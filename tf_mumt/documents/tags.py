"""The tags that stand for inline codes in what a translator sees: <g1>a pair</g1> and <x2/>."""

from collections.abc import Collection

import regex

TAG = regex.compile(r"(</?[gx][0-9]+ ?/?>)")
_OPENINGS, _CLOSINGS = r"((?:<g[0-9]+>)++)", r"((?:</g[0-9]+>)++)"
_WORD = r"[\p{L}\p{M}\p{N}]++"
_SPACE_INSIDE = regex.compile(rf"{_OPENINGS} | {_CLOSINGS}")
_EMPTY_BEFORE_WORD = regex.compile(rf"{_OPENINGS}{_CLOSINGS}( ?)({_WORD})")
_EMPTY_AFTER_WORD = regex.compile(rf"\b({_WORD})( ?){_OPENINGS}{_CLOSINGS}")
_SPACES = regex.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029\ufffe\uffff]+")


def number_of(tag: str) -> int:
    return int(tag.strip("<>/gx "))


def tidy(text: str) -> str:
    """One line with single spaces, none of them just inside a pair."""
    moved = 1
    while moved:
        text = _SPACES.sub(" ", text)
        text, moved = _SPACE_INSIDE.subn(lambda found: f" {found[1]}" if found[1] else f"{found[2]} ", text)
    return text.strip(" ")


class Tags:
    """Those of one source text, against which its translation is checked and mended."""

    def __init__(self, source: str, ordered: Collection[int], words: Collection[int]) -> None:
        """`ordered` codes keep their order. Only `words` may move into a pair that they were not in."""
        self._source, self._words = source, words
        self._tags: list[str] = TAG.findall(source)
        self._ordered = [tag for tag in self._tags if number_of(tag) in ordered]
        self._parents: dict[str, str] = {}
        stack = [""]
        for tag in self._tags:
            if tag[1] == "/":
                stack.pop()
                continue
            self._parents[tag] = stack[-1]
            if tag[1] == "g":
                stack.append(tag)

    def fit(self, text: str) -> bool:
        """Whether each came back once, nested as it was, and in order where that matters."""
        tags, ordered = TAG.findall(text), set(self._ordered)
        if sorted(tags) != sorted(self._tags) or [tag for tag in tags if tag in ordered] != self._ordered:
            return False
        stack = [""]
        for tag in tags:
            if tag[1] == "g":
                if self._parents[tag] != stack[-1]:
                    return False
                stack.append(tag)
            elif tag[1] == "/" and stack.pop() != tag.replace("/", ""):
                return False
        return True

    def mend(self, text: str) -> str:
        """The same words, with tags that fit. Where it can, a pair that was left empty takes a word."""
        if not self.fit(placed := self._lifted(text)):
            placed = self._placed_again(text)
        placed = _EMPTY_BEFORE_WORD.sub(r"\3\1\4\2", tidy(placed))
        return tidy(_EMPTY_AFTER_WORD.sub(r"\3\1\4\2", placed))

    def _lifted(self, text: str) -> str:
        """A footnote or a line break that strayed into a pair goes behind it."""
        pieces, stack = [], [""]
        waiting: dict[str, list[str]] = {}
        for piece in filter(None, TAG.split(text)):
            parent = self._parents.get(piece)
            if parent is not None and piece[1] == "g":
                stack.append(piece)
            elif parent is not None and parent in stack[:-1] and number_of(piece) not in self._words:
                waiting.setdefault(parent, []).append(piece)
                continue
            pieces.append(piece)
            if stack[-1] and piece == "</" + stack[-1][1:]:
                stack.pop()
                pieces += waiting.pop(stack[-1], [])
        return "".join(pieces)

    def _placed_again(self, text: str) -> str:
        """Tags stay where they make sense. The rest go as far into the text as they were in the source."""
        words, found = _positions(text)
        source, wanted = _positions(self._source)
        for opening in (tag for tag in self._tags if tag[1] == "g"):
            closing = "</" + opening[1:]
            if found.get(opening, len(words)) >= found.get(closing, 0):
                found.pop(opening, None)
                found.pop(closing, None)
        spans = [word.span() for word in regex.finditer(_WORD, words)] or [(0, len(words))]
        starts, ends = zip(*spans, strict=True)

        slots = []  # where a tag goes, and the spaces that it needs
        for tag in self._tags:
            ideal = wanted[tag] * len(words) / max(len(source), 1)
            if tag in found:
                slots.append((found[tag], "{}"))
            elif tag[1] == "x" and not wanted[tag]:
                slots.append((0, "{} " if source.startswith(" ") else "{}"))
            else:
                inside = tag[1] == "x" and any(map(str.isalnum, source[wanted[tag] :]))
                places = starts if tag[1] == "g" else inside and ends[:-1] or ends
                at = min(places, key=lambda place: abs(place - ideal))
                slots.append((at, " {}" if tag[1] == "x" and source[wanted[tag] - 1] == " " else "{}"))

        def filled(tags: list[str]) -> str:
            pieces, done = [], 0
            for (at, form), tag in zip(sorted(slots, key=lambda slot: slot[0]), tags, strict=True):
                pieces += [words[done:at], form.format(tag)]
                done = at
            return "".join(pieces) + words[done:]

        in_own_slots = [self._tags[index] for index in sorted(range(len(slots)), key=lambda i: slots[i][0])]
        # In the source's order they always fit.
        return placed if self.fit(placed := self._lifted(filled(in_own_slots))) else filled(self._tags)


def _positions(text: str) -> tuple[str, dict[str, int]]:
    """The text without tags, and where in that each tag first stood."""
    pieces = TAG.split(text)
    found: dict[str, int] = {}
    length = 0
    for before, tag in zip(pieces[::2], pieces[1::2], strict=False):
        length += len(before)
        found.setdefault(tag, length)
    return "".join(pieces[::2]), found
