"""gettext catalogues. polib reads them; only the lines of the entries that are filled are written anew."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polib

from tf_mumt.documents.finished import Finished
from tf_mumt.documents.formats.plurals import PluralForms, plural_forms_of
from tf_mumt.documents.inline import Builder, Content, Spelling, spell
from tf_mumt.documents.messages import Message, MessageReader, Pair, has_printf_fields
from tf_mumt.documents.segments import Document, Passage, Restored
from tf_mumt.documents.source import Source
from tf_mumt.languages import canonical

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_LINE = re.compile(rf"\s*(?:#.*|(?:msg(?:ctxt|id|id_plural|str(?:\[\d+\])?)\s*)?{_STRING}\s*)?")
_HEADER = re.compile(rf'\A((?:\s*#.*\n)*+\s*)msgid\s+""\s*msgstr((?:\s*{_STRING})+)')
_UNREAD_ESCAPE = re.compile(
    r"\\\\|(\\(?:[0-7]{1,3}|x[0-9A-Fa-f]{2}|[a'?]))"
)  # polib leaves these as they are


class _Lines(str):
    """polib would end a line at a form feed or U+2028 within a message too."""

    def splitlines(self, keepends: bool = False) -> list[str]:
        return self.split("\n")


class _Catalogue:
    def __init__(self, source: Source) -> None:
        self.text = source.decode(source.declaration(rb'"Content-Type:[^"]*charset=(?!CHARSET)([\w.:-]+)'))
        self.lines = self.text.text.split("\n")
        damaged = "this is not valid PO. Look for a missing quotation mark or msgstr, or a file cut short"
        for number, line in enumerate(self.lines, 1):
            if not _LINE.fullmatch(line):
                source.refuse(damaged, number)
        try:  # with a line before it, the text cannot pass for a file's name
            parsed = polib.pofile(_Lines("\n" + self.text.text), encoding="utf-8")
        except (OSError, ValueError, IndexError) as error:
            found = re.search(r"line (\d+)", str(error))
            source.refuse(damaged, int(found[1]) - 1 if found else None)
        self.header = {name.lower(): value for name, value in parsed.metadata.items()}
        self.entries = [entry for entry in parsed if entry.msgid and not entry.obsolete]
        if self.entries and self.translation_lines(self.entries[-1]).start == len(self.lines):
            source.refuse(damaged, self.entries[-1].linenum - 1)
        self.language = self.header.get("language") or None
        self.plural_forms = PluralForms.parse(self.header.get("plural-forms", ""))

    def translation_lines(self, entry: polib.POEntry) -> slice:
        start = _first_line(entry)
        while start < len(self.lines) and not self.lines[start].lstrip().startswith("msgstr"):
            start += 1
        stop = start + 1
        for index in range(stop, len(self.lines)):
            if self.lines[index].lstrip().startswith(("msgstr", '"')):
                stop = index + 1
            elif self.lines[index].strip():
                break
        return slice(start, stop)


class _Entry(NamedTuple):
    entry: polib.POEntry
    forms: list[Passage]  # one for each msgstr


def read(source: Source, to: str) -> Document:
    catalogue = _Catalogue(source)
    empty = [entry for entry in catalogue.entries if not any(_translations(entry))]
    header, notices = {}, []
    forms, language = catalogue.plural_forms, catalogue.language
    is_target = (
        bool(language) and re.split("[-@.]", canonical(language or ""))[0] == canonical(to).split("-")[0]
    )
    if language and not is_target and len(empty) < len(catalogue.entries):
        notices.append(f"it holds translations into {language}, not {to}. They and its header are kept")
        forms = forms or plural_forms_of(language)
    elif not is_target:
        header["Language"] = _locale_name(to)
        in_use = any(any(entry.msgstr_plural.values()) for entry in catalogue.entries)
        forms = forms if in_use else plural_forms_of(to) or (None if language else forms)
    forms = forms or plural_forms_of(to)
    if forms and forms != catalogue.plural_forms:
        header["Plural-Forms"] = str(forms)
    if not forms and any(entry.msgid_plural for entry in empty):
        source.refuse(
            f"the plural forms of {to!r} are not known. Give them in the file's header, in lines such as "
            f'"Language: {_locale_name(to)}\\n" and "Plural-Forms: nplurals=2; plural=(n != 1);\\n"'
        )
    messages = [_Entry(entry, _passages(entry, forms)) for entry in empty]
    passages = list(dict.fromkeys(passage for message in messages for passage in message.forms))
    return Document(passages, lambda restored: _write(catalogue, messages, header, restored), notices)


def read_pairs(source: Source) -> list[Pair]:
    """Without fuzzy, obsolete or untranslated entries. One with plurals gives its singular and its plural."""
    return [pair for _, pair in _finished_entries(source)]


def read_finished(source: Source) -> Iterator[Finished]:
    """The same, with their fields and markup as codes."""
    for entry, pair in _finished_entries(source):
        yield Finished(pair, _content(entry, pair.source), _content(entry, pair.target))


def _finished_entries(source: Source) -> Iterator[tuple[polib.POEntry, Pair]]:
    catalogue = _Catalogue(source)
    languages = catalogue.header.get("x-source-language") or None, catalogue.language
    forms = catalogue.plural_forms or PluralForms(2, "n != 1")
    for entry in catalogue.entries:
        rows = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            by_form = {forms.form(1): entry.msgid, forms.form(5): entry.msgid_plural}
            rows = [(text, entry.msgstr_plural.get(form, "")) for form, text in by_form.items()]
        if not entry.fuzzy:
            line = _first_line(entry) + 1
            yield from ((entry, Pair(line, *row, *languages)) for row in rows if row[1].strip())


def _first_line(entry: polib.POEntry) -> int:
    return max(entry.linenum - 2, 0)


def _translations(entry: polib.POEntry) -> list[str]:
    return [entry.msgstr, *entry.msgstr_plural.values()]


def _locale_name(tag: str) -> str:
    language, *rest = canonical(tag).split("-")
    return "_".join([language, *({2: part.upper(), 4: part.title()}.get(len(part), part) for part in rest)])


def _formats(entry: polib.POEntry) -> list[str]:
    return [flag.removesuffix("-format") for flag in entry.flags if flag.endswith("-format")]


def _reader(entry: polib.POEntry) -> MessageReader:
    return MessageReader(entry.msgid + entry.msgid_plural, _formats(entry))


def _content(entry: polib.POEntry, text: str) -> Content:
    _reader(entry).read(text, builder := Builder())
    return builder.finish()


def _passages(entry: polib.POEntry, forms: PluralForms | None) -> list[Passage]:
    formats = _formats(entry)
    # A sign that a translation brings in must not start a field.
    signs = "%" * has_printf_fields(formats) + "{}" * bool(
        {"python-brace", "csharp", "c++", "rust"} & set(formats)
    )
    doubled = {ord(sign): 2 * sign for sign in signs}

    def passage(text: str) -> Passage:
        spelling = Spelling(escape=lambda translation: translation.translate(doubled))
        return Message(_content(entry, text), _first_line(entry) + 1, spelling)

    if not (entry.msgid_plural and forms):
        return [passage(entry.msgid)]
    passages = [passage(entry.msgid_plural)] * forms.number
    # "One file" cannot serve a form that is also that of 21.
    reader = _reader(entry)
    same_fields = reader.fields(entry.msgid) == reader.fields(entry.msgid_plural)
    if forms.number > 1 and (same_fields or forms.has_singular):
        passages[forms.form(1)] = passage(entry.msgid)
    return passages


def _write(
    catalogue: _Catalogue, messages: list[_Entry], header: dict[str, str], restored: Restored
) -> bytes:
    lines = list(catalogue.lines)
    for entry, forms in reversed(messages):
        texts = [spell(passage.fill(restored)) for passage in forms]
        place = catalogue.translation_lines(entry)
        above = lines[_first_line(entry) : place.start]
        filled = polib.POEntry(
            msgstr=texts[0], msgstr_plural=dict(enumerate(texts)) if entry.msgid_plural else {}
        )
        written = str(filled).strip().partition("\n")[2]
        for escape in set(_UNREAD_ESCAPE.findall("\n".join(above))) - {""}:
            written = written.replace("\\" + escape, escape)
        lines[_first_line(entry) : place.stop] = [*(above if entry.fuzzy else _marked_fuzzy(above)), written]
    text, file = "\n".join(lines), catalogue.text
    if not file.can_spell(text):
        file = replace(file, encoding="utf-8")
    declared = catalogue.header.get("content-type", "").partition("charset=")[2]
    if file is not catalogue.text or declared in ("", "CHARSET"):
        header = header | {"Content-Type": "text/plain; charset=UTF-8"}
    return file.encode(_with_header(text, header) if header else text)


def _marked_fuzzy(lines: list[str]) -> list[str]:
    at = next(index for index, line in enumerate(lines) if line.lstrip().startswith(("#,", "#|", "msg")))
    flags = [index for index, line in enumerate(lines) if line.startswith("#,")]
    if flags:  # gettext heeds only the last such line
        return [*lines[: flags[-1]], "#, fuzzy," + lines[flags[-1]][2:], *lines[flags[-1] + 1 :]]
    return [*lines[:at], "#, fuzzy", *lines[at:]]


def _with_header(text: str, fields: dict[str, str]) -> str:
    if not (found := _HEADER.match(text)):
        usual = "MIME-Version: 1.0\\nContent-Transfer-Encoding: 8bit\\n"
        return _with_header(f'msgid ""\nmsgstr "{usual}"\n\n{text}', fields)
    lines = "".join(string[1:-1] for string in re.findall(_STRING, found[2])).split("\\n")
    known = {line.partition(":")[0].lower(): line for line in lines if line}
    known |= {name.lower(): f"{name}: {value}" for name, value in fields.items()}
    comments = re.sub(
        r"(?m)^#, fuzzy *\n", "", found[1]
    )  # a template's header is fuzzy until it is filled in
    body = "".join(f'\n"{line}\\n"' for line in known.values())
    return f'{comments}msgid ""\nmsgstr ""{body}{text[found.end() :]}'
