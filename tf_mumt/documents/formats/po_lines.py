"""A PO file as its lines. polib reads them; what is not changed is written back as it stood."""

import re

import polib

from tf_mumt.documents.formats.plurals import PluralForms
from tf_mumt.documents.source import Source, Text

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_LINE = re.compile(rf"\s*(?:#.*|(?:msg(?:ctxt|id|id_plural|str(?:\[\d+\])?)\s*)?{_STRING}\s*)?")
FLAGS = re.compile(r"\s*#[,=!]")
_FLAG = re.compile(rf"(?:{_STRING}|: *|[^\s,])+")  # as in c-format, range: 1..5, or Weblate's regex:"a b"
# polib needs a space after these, and gettext does not.
_KEYWORD = re.compile(r'\A(\s*(?:#[~|]+)?)\s*(msg[\w\[\]]+(?=\s*")|(?="))\s*')
_COMMENT = re.compile(r"\A\s*(#[.:]?+)(?![~|]) ?")
HEADER = re.compile(rf'\A((?:\s*#.*\n)*+\s*)msgid\s*""\s*msgstr((?:\s*{_STRING})+)')


class _Lines(str):
    """polib would end a line at a form feed or U+2028 within a message too."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return list(map(_for_polib, self.split("\n")))


def _for_polib(line: str) -> str:
    if found := FLAGS.match(line):
        return "#, " + ", ".join(_FLAG.findall(line, found.end()))
    return "" if line.strip() in ("#~", "#|") else _COMMENT.sub(r"\1 ", _KEYWORD.sub(r"\1 \2 ", line))


def decode(source: Source) -> Text:
    return source.decode(source.declaration(rb'"Content-Type:[^"]*charset=(?!CHARSET)([\w.:-]+)'))


class Catalogue:
    def __init__(self, source: Source, text: Text) -> None:
        self.text = text
        self.lines = text.text.split("\n")
        damaged = "this is not valid PO. Look for a missing quotation mark or msgstr, or a file cut short"
        for number, line in enumerate(self.lines, 1):
            if not _LINE.fullmatch(line):
                source.refuse(damaged, number)
        try:  # with a line before it, the text cannot pass for a file's name
            parsed = polib.pofile(_Lines("\n" + text.text), encoding="utf-8")
        except (OSError, ValueError, IndexError) as error:
            found = re.search(r"line (\d+)", str(error))
            source.refuse(damaged, int(found[1]) - 1 if found else None)
        self.header = {name.lower(): value for name, value in parsed.metadata.items()}
        self.entries = [entry for entry in parsed if entry.msgid and not entry.obsolete]
        self.obsolete = [entry for entry in parsed if entry.obsolete]
        if self.entries and self.translation_lines(self.entries[-1]).start == len(self.lines):
            source.refuse(damaged, self.entries[-1].linenum - 1)
        self.language = self.header.get("language") or None
        self.plural_forms = PluralForms.parse(self.header.get("plural-forms", ""))

    def translation_lines(self, entry: polib.POEntry) -> slice:
        start = first_line(entry)
        while start < len(self.lines) and not self.lines[start].lstrip().startswith("msgstr"):
            start += 1
        stop = start + 1
        for index in range(stop, len(self.lines)):
            if self.lines[index].lstrip().startswith(("msgstr", '"')):
                stop = index + 1
            elif self.lines[index].strip():
                break
        return slice(start, stop)

    def lines_of(self, entry: polib.POEntry) -> tuple[list[str], list[str]]:
        """Its comments and source, and then its translation."""
        place = self.translation_lines(entry)
        return self.lines[first_line(entry) : place.start], self.lines[place]

    def rewritten(self, entries: list[tuple[polib.POEntry, list[str]]]) -> str:
        """The text, with new lines for these entries, which are in the file's order."""
        lines, done = [], 0
        for entry, own in entries:
            lines += [*self.lines[done : first_line(entry)], *own]
            done = self.translation_lines(entry).stop
        return "\n".join(lines + self.lines[done:])


def first_line(entry: polib.POEntry) -> int:
    return max(entry.linenum - 2, 0)


def is_translated(entry: polib.POEntry) -> bool:
    return bool(entry.msgstr) or any(entry.msgstr_plural.values())


def with_flags(lines: list[str], flags: list[str]) -> list[str]:
    """On one line, since gettext heeds only the last."""
    lines = [line for line in lines if not FLAGS.match(line)]
    at = next(index for index, line in enumerate(lines) if line.lstrip().startswith(("#|", "msg")))
    return [*lines[:at], *[", ".join(["#", *dict.fromkeys(flags)])] * bool(flags), *lines[at:]]


def with_header(text: str, fields: dict[str, str]) -> str:
    if not (found := HEADER.match(text)):
        usual = "MIME-Version: 1.0\\nContent-Transfer-Encoding: 8bit\\n"
        return with_header(f'msgid ""\nmsgstr "{usual}"\n\n{text}', fields)
    lines = "".join(string[1:-1] for string in re.findall(_STRING, found[2])).split("\\n")
    known = {line.partition(":")[0].lower(): line for line in lines if line}
    known |= {name.lower(): f"{name}: {value}" for name, value in fields.items()}
    # A template's header is fuzzy until it is filled in.
    comments = re.sub(r"(?m)^#, *fuzzy *\n", "", found[1])
    body = "".join(f'\n"{line}\\n"' for line in known.values())
    return f'{comments}msgid ""\nmsgstr ""{body}{text[found.end() :]}'
