"""gettext catalogues. Only the lines of the entries that are filled are written anew."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import polib

from tf_mumt.documents.catalogues import check_language, kept_notice
from tf_mumt.documents.finished import Finished
from tf_mumt.documents.formats.plurals import PluralForms, plural_forms_of
from tf_mumt.documents.formats.po_lines import (
    Catalogue,
    decode,
    first_line,
    is_translated,
    with_flags,
    with_header,
)
from tf_mumt.documents.formats.po_merging import merge, read_revived
from tf_mumt.documents.inline import Builder, Content, Spelling, spell
from tf_mumt.documents.limits import count_segment
from tf_mumt.documents.messages import (
    Message,
    MessageReader,
    Pair,
    has_printf_fields,
    java_quoted,
    locale_name,
)
from tf_mumt.documents.segments import Document, Kept, Passage, Restored
from tf_mumt.documents.source import Source
from tf_mumt.text.language_names import same_language

# polib leaves these as they are.
_UNREAD_ESCAPE = re.compile(r"\\\\|(\\(?:[0-7]{1,3}|x[0-9A-Fa-f]{2}|[a'?]))")


class _Entry(NamedTuple):
    entry: polib.POEntry
    forms: list[Passage]  # one for each msgstr


def read(source: Source, to: str, earlier: Source | None = None) -> Document:
    file = decode(source)
    count_segment("entry", file.text.count("\nmsgid "))
    catalogue = Catalogue(source, file)
    notices = _check_language(source, catalogue, to)
    if earlier:
        old = read_revived(earlier)
        notices += _check_language(earlier, old, to)
        text, kept = merge(catalogue, old)
        notices += kept_notice(earlier, kept)
        catalogue = Catalogue(source, text)
    empty = [entry for entry in catalogue.entries if not is_translated(entry)]
    header, forms, language = {}, catalogue.plural_forms, catalogue.language
    if not language or len(empty) == len(catalogue.entries) and same_language(language, to) is False:
        header["Language"] = locale_name(to)
        in_use = any(any(entry.msgstr_plural.values()) for entry in catalogue.entries)
        forms = forms if in_use else plural_forms_of(to) or (None if language else forms)
    forms = forms or plural_forms_of(header.get("Language") or language or to) or plural_forms_of(to)
    if forms and forms != catalogue.plural_forms:
        header["Plural-Forms"] = str(forms)
    if not forms and any(entry.msgid_plural for entry in empty):
        source.refuse(
            f"the plural forms of {to!r} are not known. Give them in the file's header, in lines such as "
            f'"Language: {locale_name(to)}\\n" and "Plural-Forms: nplurals=2; plural=(n != 1);\\n"'
        )
    if gaps := sum(
        is_translated(each) and not all(each.msgstr_plural.values()) for each in catalogue.entries
    ):
        notices.append(
            f"translated entries that lack a plural form stay as they are: {gaps:,}. Complete them"
        )
    messages = [_Entry(entry, _passages(entry, forms)) for entry in catalogue.entries]
    passages = list(dict.fromkeys(passage for message in messages for passage in message.forms))
    held = {
        passage: Kept(_content(entry, _msgstr(entry, form)), not entry.fuzzy)
        for entry, own in messages
        if is_translated(entry)
        for form, passage in enumerate(own)
    }

    def write(restored: Restored) -> bytes:
        drafted = []
        for entry, own in messages:
            if not all(passage in held for passage in own):
                texts = [
                    _msgstr(entry, form) if passage in held else _spelt(entry, passage.fill(restored))
                    for form, passage in enumerate(own)
                ]
                drafted.append((entry, texts))
        return _write(catalogue, drafted, header)

    return Document(passages, write, notices, kept=held)


def declared_language(source: Source) -> str | None:
    return Catalogue(source, decode(source)).language


def read_pairs(source: Source) -> list[Pair]:
    """Without fuzzy, obsolete or untranslated entries. One with plurals gives its singular and its plural."""
    return [
        pair._replace(source=pair.source.replace("''", "'"), target=pair.target.replace("''", "'"))
        if "java" in _formats(entry)
        else pair
        for entry, pair in _finished_entries(source)
    ]


def read_finished(source: Source) -> Iterator[Finished]:
    """The same, with their fields and markup as codes."""
    for entry, pair in _finished_entries(source):
        yield Finished(pair, _content(entry, pair.source), _content(entry, pair.target))


def _finished_entries(source: Source) -> Iterator[tuple[polib.POEntry, Pair]]:
    catalogue = Catalogue(source, decode(source))
    languages = catalogue.header.get("x-source-language") or None, catalogue.language
    forms = catalogue.plural_forms or PluralForms(2, "n != 1")
    for entry in catalogue.entries:
        rows = [(entry.msgid, entry.msgstr)]
        if entry.msgid_plural:
            by_form = {forms.form(1): entry.msgid, forms.form(5): entry.msgid_plural}
            rows = [(text, entry.msgstr_plural.get(form, "")) for form, text in by_form.items()]
        if not entry.fuzzy:
            line = first_line(entry) + 1
            yield from ((entry, Pair(line, *row, *languages)) for row in rows if row[1].strip())


def _check_language(source: Source, catalogue: Catalogue, to: str) -> list[str]:
    return (
        check_language(source, catalogue.language, to) if any(map(is_translated, catalogue.entries)) else []
    )


def _msgstr(entry: polib.POEntry, form: int) -> str:
    return entry.msgstr_plural.get(form, entry.msgstr)


def _formats(entry: polib.POEntry) -> list[str]:
    return [flag.removesuffix("-format") for flag in entry.flags if flag.endswith("-format")]


def _reader(entry: polib.POEntry) -> MessageReader:
    return MessageReader(entry.msgid + entry.msgid_plural, _formats(entry))


def _content(entry: polib.POEntry, text: str) -> Content:
    _reader(entry).read(text, builder := Builder())
    return builder.finish()


def _spelt(entry: polib.POEntry, content: Content) -> str:
    return spell(java_quoted(content) if "java" in _formats(entry) else content)


@cache
def _doubling(signs: str) -> Spelling:
    return Spelling(escape=lambda translation: translation.translate({ord(sign): 2 * sign for sign in signs}))


def _passages(entry: polib.POEntry, forms: PluralForms | None) -> list[Passage]:
    formats = _formats(entry)
    # A sign that a translation brings in must not start a field.
    signs = "%" * has_printf_fields(formats) + "{}" * bool(
        {"python-brace", "csharp", "c++", "rust"} & set(formats)
    )
    place = entry.msgctxt or ":".join(filter(None, entry.occurrences[0] if entry.occurrences else ()))

    def passage(text: str) -> Passage:
        return Message(_content(entry, text), first_line(entry) + 1, _doubling(signs), place)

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
    catalogue: Catalogue, drafted: list[tuple[polib.POEntry, list[str]]], header: dict[str, str]
) -> bytes:
    entries = []
    for entry, texts in drafted:
        above, _ = catalogue.lines_of(entry)
        filled = polib.POEntry(
            msgstr=texts[0], msgstr_plural=dict(enumerate(texts)) if entry.msgid_plural else {}
        )
        written = str(filled).strip().partition("\n")[2]
        for escape in set(_UNREAD_ESCAPE.findall("\n".join(above))) - {""}:
            written = written.replace("\\" + escape, escape)
        entries.append(
            (entry, [*(above if entry.fuzzy else with_flags(above, ["fuzzy", *entry.flags])), written])
        )
    text, file = catalogue.rewritten(entries), catalogue.text
    if not file.can_spell(text):
        file = replace(file, encoding="utf-8")
    declared = catalogue.header.get("content-type", "").partition("charset=")[2]
    if file is not catalogue.text or declared in ("", "CHARSET"):
        header = header | {"Content-Type": "text/plain; charset=UTF-8"}
    return file.encode(with_header(text, header) if header else text)
