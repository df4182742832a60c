"""Scripture in USFM. A verse is one text, over its lines of poetry; a note is a text of its own."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from tf_mumt.documents.formats.verse_merging import Part, Piece, book_document
from tf_mumt.documents.inline import Builder, Code, Content, Role, Spelling, plain_text, spell
from tf_mumt.documents.limits import TooDeep, count_segment
from tf_mumt.documents.segments import Document
from tf_mumt.documents.source import Source, Text
from tf_mumt.documents.verses import LAST_VERSE, Verse, is_translated, translated

# The space after an opening marker belongs to it. So do the attributes before a closing one.
_MARKER = re.compile(
    r"(?P<milestone>\\[a-z][\w-]*\s*(?:\|[^\\]*)?\\\*|\\[a-z]\w*-[se]\b(?: *\|[^\\\n]*\n?)?)"
    r"|(?:\|[^\\|]*)?\\\+?(?P<closes>[a-z]\w*)\*"
    r"|\\\+?(?P<opens>[a-z][A-Za-z0-9-]*)\s?"
    r"|(?P<optional_break>(?<![:/ ]) *+// *)"
)
_LEVELS = ("id", "c", "v")
_ABOUT_FILE = ("ide", "usfm", "sts", "rem", "restore", "cp")  # these stay with what they follow
_NOTES = ("f", "fe", "ef", "efe", "x", "ex")
_NOTE_PARTS = re.compile("f(?:r|t|k|q|qa|l|w|p)|x(?:o|t|k|q|ta|op)")
_REFERENCES = ("fr", "xo", "xt", "xop")
_STYLES = ("add", "bd", "bdit", "bk", "em", "it", "k", "nd", "pn", "qs", "qt", "sc", "sig", "sls", "w", "wj")
_KEPT_LINES = re.compile("id|ide|usfm|sts|rem|restore|toca?3|r|mr|sr|cp")
_KEPT_MARKS = ("ca", "va", "vp", "cat", "rq", "ior", "fv", "fm")
_KEPT_WORDS = ("ref", "xt", "xot", "xnt", "xdc", "tl", "wg", "wh", "wa")
_RUNS_ON = re.compile(r"q\d?|qm\d?|qr|qc|b|m|nb|pb")
_SCRIPTURE = re.compile(
    rf"{_RUNS_ON.pattern}|(?:p|pi|ph|mi|li|lim)\d?|p[corm]|pm[ocr]|cls|l[hf]|tr|t[hc][rc]?[\d-]+"
)
_ARGUMENT = re.compile(r"\s*[^\s\\]+\s?")
_TO_MARKER, _TO_LINE_END = re.compile(r"[^\\]*"), re.compile(r"[^\n\\]*")
_TITLE = re.compile(r"[^|\n\\]*(?=\|)")
_TO_PARAGRAPH = re.compile(r"(?:[^\n\\]|\n(?!\s*\\)|\\(?![cvp]\s))*+")
_ENCODING = r"\\ide +(?:\d+ - [^(\n]*\()?([\w-]+)"
_SPELLING = Spelling(
    lambda text: text.replace("~", "\xa0"), lambda text: text.replace("\\", "/").replace("\xa0", "~")
)


def read(source: Source, to: str, earlier: Source | None = None) -> Document:
    file = _decode(earlier or source)

    def write(pieces: list[Piece]) -> bytes:
        text = "".join(map(_spelt, pieces))
        if file.can_spell(text):
            return file.encode(text)
        return replace(file, encoding="utf-8").encode(re.sub(r"(\\ide ).*", r"\1UTF-8", text, count=1))

    if not earlier:
        return book_document(_parts(source), _SPELLING, write)
    parts, old = _numbered_parts(source), _numbered_parts(earlier)
    for last in (side[-1].content for side in (parts, old)):  # another part may come to follow it
        last += [] if spell(last).endswith("\n") else ["\n"]
    return book_document(parts, _SPELLING, write, earlier, old)


def read_verses(source: Source) -> list[Verse]:
    """Those that have text, in the file's order."""
    return translated(part.verse for part in _numbered_parts(source) if part.is_verse)


def _numbered_parts(source: Source) -> list[Part]:
    """For matching, which lists every number of a chapter."""
    try:
        parts = _parts(source)
    except TooDeep as error:
        source.refuse(str(error))
    if far := next((part.verse for part in parts if part.is_verse and part.verse.last > LAST_VERSE), None):
        source.refuse(
            f"{far.reference} is past the limit of {LAST_VERSE} verses a chapter. Correct it", far.line
        )
    return parts


def _spelt(piece: Piece) -> str:
    if piece.draft is None:
        return spell(piece.part.content)
    if piece.part.is_verse and piece.place and piece.place[:4] != piece.part.verse[:4]:
        return re.sub(r"(?<=\\v)\s+\S+", " " + piece.place.reference.rpartition(":")[2], piece.draft, count=1)
    return piece.draft


def _parts(source: Source) -> list[Part]:
    """A verse runs to its last words, over any heading within it. Each part ends with the space after it."""
    reader = _Reader(_decode(source).text, source)
    parts = [Part(Verse("", 0, 0, 0, line=1))]
    lead: Content = []  # what has come since the last part's own content
    in_scripture = False

    def start(verse: Verse) -> None:
        last = parts[-1].verse
        if lead and (verse.first and verse[:4] == last[:4]):  # 4a and 4b are one verse
            parts[-1].content += lead
        elif lead:
            place = verse if verse.first else last._replace(first=last.last + 1, last=last.last + 1)
            parts.append(Part(place, is_lead=True, content=lead.copy()))
        if not verse.first or verse[:4] != last[:4]:
            parts.append(Part(verse))
        lead.clear()

    for node in reader.read():
        name, last = "", parts[-1].verse
        if isinstance(node, Code) and node.line:
            name, *words = node.markup.strip().lstrip("\\").split()
            in_scripture = node in reader.scripture
            numbers = [int(number) for number in re.findall(r"\d{1,9}", " ".join(words))]
            if name == "id":
                start(Verse("".join(words[:1]).upper(), 0, 0, 0, line=node.line))
            elif name == "c":
                start(Verse(last.book, numbers[0], 0, 0, line=node.line))
            elif name == "v":
                start(Verse(last.book, last.chapter, numbers[0], max(numbers), line=node.line))
        has_text = in_scripture and last.first and not name and spell([node]).strip()
        if has_text or name in _LEVELS or not lead and (not name or name in _ABOUT_FILE):
            parts[-1].content += [*lead, node]
            lead.clear()
        else:
            lead.append(node)
    start(Verse("", 0, 0, 0))
    parts = [part for part in parts if part.content]
    for before, part in pairwise(parts):
        if isinstance(first := part.content[0], Code):
            before.content.append(first.markup[: first.markup.index("\\")])
            first.markup = first.markup.lstrip()
    return [_with_text(part, reader.scripture) for part in parts]


def _with_text(part: Part, scripture: Collection[Code]) -> Part:
    """A verse that is only a footnote is left out on purpose, so it is not blank."""
    own, is_own = [], True
    for node in part.content:
        if isinstance(node, Code) and node.line:
            is_own = part.is_lead or node in scripture
        own += [node] if is_own else []
    part.verse = part.verse._replace(text=plain_text(own, _SPELLING))
    unmarked = re.sub(r"\\v\s+\S+|\\[\w+-]*\*?", "", spell(part.content))
    part.is_blank = not is_translated(unmarked)
    return part


def _decode(source: Source) -> Text:
    declared = source.declaration(_ENCODING.encode())
    return source.decode(declared and re.sub(r"(?i)^cp-", "cp", declared))


class _Reader:
    def __init__(self, text: str, source: Source) -> None:
        self._text, self._source = text, source
        self._at = self._counted = 0
        self._line = 1
        self._in_scripture = self._in_sidebar = False
        self.scripture: set[Code] = set()  # the markers of verses and of their paragraphs
        self._reference: list[str] = []  # book, chapter and verse, as far as they have come
        # A project's own marker is a character style if it is closed somewhere.
        self._styles = {*_STYLES, *re.findall(r"\\\+?([a-z]\w*)\*", text)}

    def read(self) -> Content:
        if not self._text.lstrip().startswith("\\"):
            self._source.refuse("this is not USFM: it does not start with a marker such as \\id")
        return self._read_until(None)[0]

    def _read_until(self, note: str | None) -> tuple[Content, str]:
        """To the end of a note, whose closing marker comes second, or else of the file."""
        builder, line = Builder(), self._line
        while found := _MARKER.search(self._text, self._at):
            before, self._at = self._text[self._at : found.start()], found.end()
            self._line += self._text.count("\n", self._counted, found.start())
            self._counted, name = found.start(), found["opens"]
            if name and not note and name not in self._styles and name not in _NOTES:
                builder.add(before.rstrip())
                builder.end(self._paragraph(name, before[len(before.rstrip()) :] + found[0]))
                if name == "periph" and _TITLE.match(self._text, self._at):
                    builder.add(self._take(_TITLE))
                    builder.end(Code(self._take(_TO_LINE_END), Role.BOUNDARY))
                continue
            builder.add(before)
            if note and found["closes"] == note:
                return builder.finish(), found[0]
            if note and name in ("c", "v", *_NOTES) and not (name == "x" and note[-1] != "x"):
                break
            self._inline(found, builder, in_note=bool(note))
        if note:
            self._source.refuse(f"a \\{note} note is not closed. End it with \\{note}*", line)
        builder.add(self._text[self._at :])
        return builder.finish(), ""

    def _inline(self, found: re.Match[str], builder: Builder, in_note: bool) -> None:
        markup, name = found[0], found["opens"]
        if found["optional_break"]:
            builder.add(Code(markup, Role.SPACE))
        elif found["milestone"]:
            builder.add(Code(markup, Role.MARK, ordered=True))
        elif closes := found["closes"]:
            builder.close(closes, markup)
        elif name in _NOTES:
            caller = self._take(_ARGUMENT)
            builder.add(Code(markup + caller, Role.MARK, *self._read_until(name)))
        elif name == "fig":
            builder.add(self._figure(markup))
        elif name in (*_KEPT_MARKS, *_KEPT_WORDS) and (
            kept := self._take(re.compile(rf"[^\\]*\\\+?{name}\*"))
        ):
            role = Role.WORD if name in _KEPT_WORDS else Role.MARK
            builder.add(Code(markup + kept, role, plain=re.split(r"[|\\]", kept)[0]))
        elif in_note and (_NOTE_PARTS.fullmatch(name) or name not in self._styles):
            kept = self._take(_TO_MARKER) if name in (*_REFERENCES, *_KEPT_MARKS, *_KEPT_WORDS) else ""
            builder.end(Code(markup + kept, Role.BOUNDARY))
        else:
            builder.open(name, Code(markup, Role.PAIR))

    def _paragraph(self, name: str, markup: str) -> Code:
        if name in ("c", "v"):
            count_segment(f"verse of {self._source.name}", name == "v")
            markup += (number := self._take(_ARGUMENT))
            if not re.search(r"\d", number):
                self._source.refuse(f"\\{name} has no number after it. Add the number", self._line)
        elif _KEPT_LINES.fullmatch(name):
            markup += self._take(_TO_LINE_END if markup.endswith("\n") else _TO_PARAGRAPH)
        runs_on = self._in_scripture and _RUNS_ON.fullmatch(name)
        self._in_sidebar = name == "esb" or self._in_sidebar and name not in ("esbe", *_LEVELS)
        self._in_scripture = name == "v" or bool(_SCRIPTURE.fullmatch(name)) and not self._in_sidebar
        role = Role.SPACE if runs_on else Role.BOUNDARY
        code = Code(markup, role, ordered=True, line=self._line, place=self._place(name, markup))
        self.scripture.update([code] * self._in_scripture)
        return code

    def _place(self, name: str, markup: str) -> str:
        """What is no Scripture adds its marker: MRK 4:2 \\s1 is the heading after that verse."""
        if name in _LEVELS:
            self._reference[_LEVELS.index(name) :] = (
                markup.upper().split()[1:2] if name == "id" else markup.split()[-1:]
            )
        parts = [*self._reference[:1], ":".join(self._reference[1:]), f"\\{name}" * (not self._in_scripture)]
        return " ".join(filter(None, parts))

    def _figure(self, markup: str) -> Code:
        """Its caption comes first, but in USFM 2 sixth of seven fields."""
        fields = self._take(re.compile(r"[^\\]*(?=\\fig\*)")).split("|")
        at = 5 if len(fields) == 7 else 0
        closing = "|".join(["", *fields[at + 1 :]]) + self._take(re.compile(r"\\fig\*"))
        return Code(markup + "|".join([*fields[:at], ""]), Role.MARK, [fields[at]], closing)

    def _take(self, pattern: re.Pattern[str]) -> str:
        taken = found[0] if (found := pattern.match(self._text, self._at)) else ""
        self._at += len(taken)
        return taken
