"""A template's entries with the work of an earlier catalogue, as `msgmerge --no-fuzzy-matching` joins them."""

import re
from dataclasses import replace

import polib

from tf_mumt.documents.formats.po_lines import (
    HEADER,
    Catalogue,
    decode,
    is_translated,
    with_flags,
    with_header,
)
from tf_mumt.documents.source import Source, Text

_TRANSLATOR_COMMENT = re.compile(r"\s*#(?![.:,=!|~])")


def read_revived(source: Source) -> Catalogue:
    """With its obsolete entries as ordinary ones, since a template may ask for them again."""
    file = decode(source)
    text = re.sub(r"(?m)^#~(?:(\|)| *)", lambda found: "#|" if found[1] else "", file.text)
    return Catalogue(source, replace(file, text=text))


def merge(template: Catalogue, earlier: Catalogue) -> tuple[Text, int]:
    """The joined text, in the earlier file's encoding, and the number of translations that it took over."""
    known = {_key(entry): entry for entry in reversed(earlier.entries)}
    plurals = earlier.plural_forms.number if earlier.plural_forms else 2
    entries, kept = [], 0
    for entry in template.entries:
        if (old := known.get(_key(entry))) is None:
            continue
        (above, translation), (old_above, old_translation) = template.lines_of(entry), earlier.lines_of(old)
        above = [line for line in old_above if _TRANSLATOR_COMMENT.match(line) and line not in above] + above
        superseded = old.fuzzy and is_translated(entry) and not entry.fuzzy
        is_kept = is_translated(old) and not superseded
        fuzzy = old.fuzzy or old.msgid_plural != entry.msgid_plural if is_kept else entry.fuzzy
        if is_kept:
            above, translation = (
                _with_previous(above, old_above),
                _in_forms(old_translation, entry, old, plurals),
            )
            kept += 1
        flags = ["fuzzy"] * fuzzy + _flags(entry, old)
        if set(flags) != set(entry.flags):
            above = with_flags(above, flags)
        entries.append((entry, above + translation))
    text = template.rewritten(entries)
    listed = {_key(entry) for entry in template.entries + template.obsolete}
    if gone := [
        old for old in earlier.entries if _key(old) not in listed and (is_translated(old) or old.tcomment)
    ]:
        text = (
            "\n\n".join([text.rstrip("\n"), *(_as_obsolete(*earlier.lines_of(old)) for old in gone)]) + "\n"
        )
    if not (header := HEADER.match(earlier.text.text)):
        return replace(template.text, text=text), kept
    text = header[0] + (text[own.end() :] if (own := HEADER.match(text)) else "\n\n" + text)
    date = template.header.get("pot-creation-date")
    if date and date != earlier.header.get("pot-creation-date"):
        text = with_header(text, {"POT-Creation-Date": date})
    return replace(earlier.text, text=text), kept


def _key(entry: polib.POEntry) -> tuple[str | None, str]:
    return entry.msgctxt, entry.msgid


def _flags(entry: polib.POEntry, old: polib.POEntry) -> list[str]:
    """Those of both, but for fuzzy. Where the template names a format, that is the message's."""
    has_format = any(flag.endswith("-format") for flag in entry.flags)
    added = [flag for flag in old.flags if not (has_format and flag.endswith("-format"))]
    return [flag for flag in entry.flags + added if flag != "fuzzy"]


def _with_previous(above: list[str], old_above: list[str]) -> list[str]:
    """With the `#|` lines that tell what the earlier translation was made for."""
    lines = [line for line in above if not line.startswith("#|")]
    at = next(index for index, line in enumerate(lines) if line.lstrip().startswith("msg"))
    return [*lines[:at], *(line for line in old_above if line.startswith("#|")), *lines[at:]]


def _in_forms(translation: list[str], entry: polib.POEntry, old: polib.POEntry, plurals: int) -> list[str]:
    """A message that has gained or lost its plural has the first form for each."""
    if bool(entry.msgid_plural) == bool(old.msgid_plural):
        return translation
    first = re.split(r"(?m)^\s*msgstr(?:\[\d+\])?", "\n".join(translation))[1].rstrip()
    return [f"msgstr[{form}]{first}" for form in range(plurals)] if entry.msgid_plural else [f"msgstr{first}"]


def _as_obsolete(above: list[str], translation: list[str]) -> str:
    lines = (line.strip() for line in above + translation)
    return "\n".join(
        re.sub(r"^#\|", "#~|", line) if line[0] == "#" else f"#~ {line}"
        for line in lines
        if line and not line.startswith(("#.", "#:"))
    )
