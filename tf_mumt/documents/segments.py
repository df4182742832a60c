"""From text with inline codes to the one-line strings that a translator takes, and back."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import regex

from tf_mumt.documents.inline import PAIRED, SPACING, VERBATIM, Code, Content, Role, Spelling, plain_text
from tf_mumt.documents.limits import count_segment
from tf_mumt.documents.tags import TAG, Tags, number_of, tidy
from tf_mumt.text.sentences import STOPS, UNSPACED_STOPS

ends_sentence = regex.compile(rf"""(?r)[{STOPS}{UNSPACED_STOPS}][\p{{Pe}}\p{{Pf}}\p{{Pi}}"'\s]*$""").match
_has_letter = regex.compile(r"\p{L}").search
_CASED = r"[\p{Lu}\p{Ll}]"
_OPENS_IN_WORD = regex.compile(rf"(?<!{_CASED})({_CASED}++)((?:<g[0-9]+>)++)(?=\p{{Ll}})")
_ENDS_IN_WORD = regex.compile(rf"(?<={_CASED})((?:</g[0-9]+>|<x[0-9]+/>)++)(\p{{Ll}}++)")

_EDGE = regex.compile(rf"^(?:{TAG.pattern}|\W)++|(?<=\w)(?<!</?[gx][0-9]*)(?:{TAG.pattern}|\W)++$")
_SPACED_CODE = regex.compile(r" (<x[0-9]+/>) ?(?=([\w<\p{Ps}\p{Pi}])?)")


class Segment:
    """A sentence or a paragraph. `text` is for the translator; `plain` is without codes."""

    __slots__ = ("_margins", "_spelling", "codes", "content", "line", "place", "plain", "text")

    def __init__(self, content: Content, line: int, spelling: Spelling, place: str) -> None:
        count_segment("segment")
        self.content = content
        self.line = line  # where its block starts; in a Word file, the number of its paragraph
        self.place = place  # as a reviewer finds it: a verse's reference, a message's context, a cue's time
        self.plain = plain_text(content, spelling)
        self._spelling = spelling
        self.codes: dict[int, Code] = {}  # by the numbers of their tags
        text = _OPENS_IN_WORD.sub(r"\2\1", tidy(self._tagged(content)))
        text = _ENDS_IN_WORD.sub(self._after_word, text)
        self.text = text.strip()
        self._margins = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]  # as of &nbsp;

    def accepts(self, translation: str) -> bool:
        """Whether it can be used as it is: it has words, and its codes need not be placed by guess."""
        return _has_words(translation) and self._tags().fit(translation)

    def restore(self, translation: str) -> Content | None:
        """With every code once, whatever became of the tags. None where the source is to stay."""
        if translation == self.text or not _has_words(translation):
            return None
        translation = _EDGE.sub(lambda edge: TAG.sub(self._unless_break, edge[0]), tidy(translation))
        mended = _SPACED_CODE.sub(self._against_word, self._tags().mend(tidy(translation)))
        pieces = TAG.split(mended.join(self._margins))
        for index in range(1, len(pieces), 2):
            if self.codes[number_of(pieces[index])].role in SPACING:
                pieces[index - 1], pieces[index + 1] = (
                    pieces[index - 1].rstrip(" "),
                    pieces[index + 1].lstrip(" "),
                )
        stack: list[Content] = [[]]
        for index, piece in enumerate(pieces):
            if index % 2 == 0:
                stack[-1] += [self._spelling.escape(piece)] if piece else []
            elif piece[1] == "/":
                stack.pop()
            elif piece[1] == "x":
                stack[-1].append(self.codes[number_of(piece)])
            else:
                stack[-1].append(pair := replace(self.codes[number_of(piece)], content=[]))
                stack.append(pair.content)
        return stack[0]

    def _tags(self) -> Tags:
        ordered = {number for number, code in self.codes.items() if code.ordered}
        return Tags(self.text, ordered, set(filter(self._is_word, self.codes)))

    def _is_word(self, number: int) -> bool:
        return self.codes[number].role in (*PAIRED, Role.WORD)

    def _tagged(self, content: Content) -> str:
        pieces = []
        for node in _merged(content):
            if isinstance(node, str):
                pieces.append(TAG.sub(self._literal, self._spelling.unescape(node)))
                continue
            self.codes[number := len(self.codes) + 1] = node
            if node.role in PAIRED and _is_worded(node, self._spelling):
                pieces.append(f"<g{number}>{self._tagged(node.content)}</g{number}>")
            else:
                pieces.append(f" <x{number}/> " if node.role in SPACING else f"<x{number}/>")
        return "".join(pieces)

    def _literal(self, found: regex.Match[str]) -> str:
        """Text that looks like a tag travels as a code."""
        code = Code("", Role.WORD, [self._spelling.escape(found[0])])
        self.codes[len(self.codes) + 1] = code
        return f"<x{len(self.codes)}/>"

    def _after_word(self, found: regex.Match[str]) -> str:
        """Half a word cannot be translated, so a pair grows to hold it all, and a mark goes behind it."""
        parted = any(tag[1] == "x" and self._is_word(number_of(tag)) for tag in TAG.findall(found[1]))
        return found[0] if parted else found[2] + found[1]

    def _unless_break(self, found: regex.Match[str]) -> str:
        """A line break before or after all words would leave an empty line, so it is placed again."""
        code = self.codes.get(number_of(found[0]))
        return "" if code and code.role in SPACING else found[0]

    def _against_word(self, found: regex.Match[str]) -> str:
        """A footnote's mark that touched the word before it does so again."""
        if self.codes[number_of(found[1])].role is not Role.MARK or f" {found[1]}" in self.text:
            return found[0]
        return found[1] + (" " if found[2] or found[0].endswith(" ") else "")


Restored = Mapping[Segment, Content]  # only the segments that changed


class Passage:
    """Content cut into segments. Space and codes at a segment's edges stay out of it."""

    __slots__ = ("_line", "_place", "_spelling", "_template", "segments")

    def __init__(
        self, content: Content, line: int = 1, spelling: Spelling = VERBATIM, place: str = ""
    ) -> None:
        count_segment("passage")
        self._line, self._spelling, self._place = line, spelling, place
        self._template = self._cut(content)
        self.segments = list(_segments_in(self._template))

    def changed(self, restored: Restored) -> bool:
        return any(segment in restored for segment in self.segments)

    def fill(self, restored: Restored) -> Content:
        def filled(template: list[Any]) -> Iterator[str | Code]:
            for node in template:
                if isinstance(node, Segment):
                    yield from filled(restored.get(node, node.content))
                elif isinstance(node, Code) and node.content:
                    yield replace(node, content=list(filled(node.content)))
                else:
                    yield node

        return list(filled(self._template))

    def _cut(self, content: Content) -> list[Any]:
        template: list[Any] = []
        content, start = _merged(content), 0
        for index, node in enumerate(content):
            if isinstance(node, Code) and self._ends_segment(node, content, index):
                template += self._trimmed(content[start:index])
                self._line, start = node.line or self._line, index + 1
                self._place = node.place or self._place
                template.append(replace(node, content=self._cut(node.content)) if node.content else node)
        return template + self._trimmed(content[start:])

    def _ends_segment(self, code: Code, content: Content, index: int) -> bool:
        if code.role not in SPACING:
            return _holds_boundary(code)
        before = plain_text(content[max(index - 4, 0) : index], self._spelling)
        after = plain_text(content[index + 1 : index + 4], self._spelling)
        runs_on = code.role is Role.SPACE or after[:1].islower()
        return bool(ends_sentence(before)) or not runs_on

    def _trimmed(self, run: Content) -> list[Any]:
        worded = [node for node in run if _is_worded(node, self._spelling)]
        pairs = [node for node in worded if isinstance(node, Code)]
        has_words = any(isinstance(node, Code) and node.role is Role.WORD for node in run)
        lone_pair = len(worded) == len(pairs) == 1 and not has_words
        if (
            lone_pair
            or len(worded) == sum(pair.role is Role.LINK for pair in pairs)
            and not (pairs and has_words)
        ):
            return [
                replace(node, content=self._cut(node.content))
                if isinstance(node, Code) and node in pairs
                else self._with_notes(node)
                for node in run
            ]
        run = [self._with_notes(node) for node in run]
        seen = [index for index, node in enumerate(run) if _is_seen(node)]
        before, core, after = run[: seen[0]], run[seen[0] : seen[-1] + 1], run[seen[-1] + 1 :]
        if isinstance(first := core[0], str):
            core[0] = first.lstrip()
            before.append(first[: len(first) - len(first.lstrip())])
        if isinstance(last := core[-1], str):
            core[-1] = last.rstrip()
            after.insert(0, last[len(last.rstrip()) :])
        segment = Segment(core, self._line, self._spelling, self._place)
        return [*filter(None, before), segment, *filter(None, after)]

    def _with_notes(self, node: str | Code) -> str | Code:
        """With the texts of its own, such as footnotes, cut into segments too."""
        if isinstance(node, str) or not node.content or node.role is Role.WORD:
            return node
        if node.role in PAIRED:
            return replace(node, content=list(map(self._with_notes, node.content)))
        return replace(node, content=self._cut(node.content))


class Kept(NamedTuple):
    """The translation that a catalogue or a book already has of a passage."""

    content: Content
    is_approved: bool
    is_correctable: bool = False  # by a review sheet, though approved: Scripture has no mark for a draft


@dataclass(frozen=True)
class Document:
    passages: Sequence[Passage]
    writer: Callable[[Restored], bytes]
    notices: Sequence[str] = ()  # what its user should know
    # The #fragments that its links name. Until it is written, those of its folder's other files may be added.
    linked: set[str] = field(default_factory=set)
    # Of a catalogue. Until it is written, a passage may be taken out, to be drafted again.
    kept: dict[Passage, Kept] = field(default_factory=dict)

    @property
    def segments(self) -> list[Segment]:
        """Those to be translated."""
        return [each for passage in self.passages if passage not in self.kept for each in passage.segments]

    def write(self, translations: Sequence[str]) -> bytes:
        """The file, given a translation of each segment's `text`. A document is written once."""
        pairs = zip(self.segments, translations, strict=True)
        return self.writer({segment: new for segment, text in pairs if (new := segment.restore(text))})


def _has_words(translation: str) -> bool:
    return any(map(str.isalnum, TAG.sub("", translation)))


def _merged(content: Content) -> Content:
    merged: Content = []
    for is_text, nodes in itertools.groupby(content, lambda node: isinstance(node, str)):
        group = list(nodes)
        merged += ["".join(map(str, group))] if is_text else group
    return merged


def _is_worded(node: str | Code, spelling: Spelling) -> bool:
    if isinstance(node, str):
        return bool(_has_letter(TAG.sub("", spelling.unescape(node))))
    return node.role in PAIRED and any(_is_worded(child, spelling) for child in node.content)


def _is_seen(node: str | Code) -> bool:
    if isinstance(node, str):
        return bool(node.strip())
    return node.role is Role.WORD or node.role in PAIRED and any(map(_is_seen, node.content))


def _holds_boundary(node: str | Code) -> bool:
    if isinstance(node, str):
        return False
    return node.role is Role.BOUNDARY or node.role in PAIRED and any(map(_holds_boundary, node.content))


def _segments_in(template: list[Any]) -> Iterator[Segment]:
    for node in template:
        if isinstance(node, Segment):
            yield node
        if not isinstance(node, str):
            yield from _segments_in(node.content)
