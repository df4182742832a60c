"""A language's stops, figures, quotation marks, capitals and direction: by its text, or else by CLDR."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import regex
from babel import Locale, UnknownLocaleError
from docutils.utils.smartquotes import smartchars
from langcodes import Language

from tf_mumt.text.language_names import tags_named
from tf_mumt.text.scripts import script_of
from tf_mumt.text.sentences import STOPS, UNSPACED_STOPS

LEAST_SIGHTINGS = 5  # fewer leave it to CLDR
CLEAR_LEAD = 3  # times as many sightings, since times and references look like decimals
LEAST_STOP_SHARE = 0.2  # of the lines
LEAST_DOTLESS_SHARE = 0.005  # of the characters; Turkish has 0.04
LEAST_ENDINGS = 20  # sightings in pairs
NO_BREAK_SPACE = "\xa0"
_ALIKE_STOPS = (("።", "፡፡", "::"), ("।", "|"), ("॥", "।।", "||"), ("။", "၊၊"))
_ENDING = regex.compile(
    r"""(?<![^\w\s])([^\w\s"'<>\p{Pe}\p{Pf}\p{Pi}\p{So}]{1,3})[\s"'>\p{Pe}\p{Pf}\p{Pi}]*$"""
)
_ENDS_CLAUSE = ",;:-–—،؛、，；：፣፤"
_ZEROS = {"arab": "٠", "arabext": "۰", "beng": "০", "deva": "०", "mymr": "၀", "nkoo": "߀", "tibt": "༠"}
_DOTTED = ("tr", "az", "crh", "gag")
_FIGURE = re.compile(r"(?<![\w.,:/-])\d+(?:[.,٫٬'’\xa0\u202f]\d+|(?<!\d{4}) \d{3}\b)+")
_GROUPED = re.compile(r"[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*(?:(\D)\d{1,2})?")
_DECIMAL = re.compile(r"(?![12]?\d\.[0-5]\d$)\d+([.,٫])\d{1,2}")  # but not 10.30
_NUMBER_ENDING = regex.compile(r"\b\d+(\p{Ll}{1,3})\b")
_SINGLE = {'"': "''", "“": "‘’", "„": "‚‘", "”": "’’", "«": "‹›", "»": "›‹", "「": "『』", "<<": "<>"}
_PAIRS: tuple[Sequence[str], ...] = ('""', "“”", "„“", "„”", "””", "«»", "»«", "「」", ("<<", ">>"))
_PAIRS += ("‘’", "‚‘", "‚’", "‹›", "›‹", "『』", "''")
_CASED = r"[\p{Lu}\p{Ll}=]"


def conventions(tag: str, lines: Sequence[str], paired: Sequence[str], letters: str) -> dict[str, Any]:
    """Fields of an `Orthography`. `paired` are the lines that have a translation."""
    text, locale = "\n".join(lines), _locale(tag)
    characters = Counter(text)
    directions = Counter[str]()
    for character, count in characters.items():
        directions[unicodedata.bidirectional(character)] += count
    is_latin = script_of(text) == "Latin"
    endings = Counter(_NUMBER_ENDING.findall("\n".join(paired)))
    return {
        "stops": _stops(lines),
        "dotted_i": characters["ı"] > max(LEAST_SIGHTINGS, LEAST_DOTLESS_SHARE * len(text))
        or (is_latin and locale is not None and locale.language in _DOTTED),
        "digits": _digits(text, None if is_latin else locale),
        **_separators(text, locale),
        "number_endings": sorted(ending for ending, count in endings.items() if count >= LEAST_ENDINGS),
        "quotes": _quotes("\n".join(paired), text, letters, locale),
        "direction": "rtl" if directions["R"] + directions["AL"] > directions["L"] else "ltr",
    }


def _locale(tag: str) -> Locale | None:
    """Only for a code: a run's own label may happen to be a language's name."""
    if not (tags := tags_named(tag)) or len(tag.split("-")[0]) > 3:
        return None
    parts = Language.get(tags[0])
    for territory, script in ((parts.territory, parts.script), (None, parts.script), (None, None)):
        try:
            return Locale(str(parts.language), territory, script)
        except UnknownLocaleError:
            continue
    return None


def _stops(lines: Sequence[str]) -> tuple[str, ...]:
    endings = Counter(found[1] for line in lines if (found := _ENDING.search(line[-12:])))
    common = [
        ending
        for ending, count in endings.most_common()
        if count >= max(LEAST_SIGHTINGS, LEAST_STOP_SHARE * len(lines))
        and ending not in _ENDS_CLAUSE
        and not ending.endswith(tuple("?!？！؟…"))
    ]
    usual = common[0] if common else "."
    alike = next((group for group in _ALIKE_STOPS if usual in group), ())
    typed = [ending for ending in common if ending[-1] not in STOPS + UNSPACED_STOPS]
    return tuple(dict.fromkeys([usual, *alike, *typed]))


def _digits(text: str, locale: Locale | None) -> str:
    zeros = Counter(chr(ord(digit) - int(digit)) for digit in re.findall(r"\b\d(?=\d*\b)", text))
    zero = _commonest(zeros) or _ZEROS.get(locale.default_numbering_system if locale else "", "0")
    return "".join(chr(ord(zero) + value) for value in range(10))


def _separators(text: str, locale: Locale | None) -> dict[str, str]:
    decimals, groups = Counter[str](), Counter[str]()
    for figure in _FIGURE.findall(text):
        figure = re.sub(r"\d", lambda digit: str(int(digit[0])), figure)
        if grouped := _GROUPED.fullmatch(figure):
            groups[grouped[1].replace(" ", NO_BREAK_SPACE)] += 1
            decimals.update(grouped[2] or {",": ".", ".": ",", "٬": "٫"}.get(grouped[1], ""))
        elif decimal := _DECIMAL.fullmatch(figure):
            decimals[decimal[1]] += 1
    symbols = locale.number_symbols["latn"] if locale else {}
    leader = _commonest(decimals)
    is_clear = leader and decimals[leader] >= CLEAR_LEAD * (decimals.total() - decimals[leader])
    point = leader if is_clear else symbols.get("decimal", "")
    del groups[point]
    usual = symbols["group"] if point == symbols.get("decimal") else {".": ",", ",": ".", "٫": "٬"}.get(point)
    if not usual:
        return {}
    thousands = _commonest(groups) or usual
    others = {usual, *(mark for mark, count in groups.items() if count >= LEAST_SIGHTINGS)} - {thousands}
    return {"decimal": point, "thousands": thousands, "other_thousands": "".join(sorted(others))}


def _quotes(translated: str, text: str, letters: str, locale: Locale | None) -> tuple[str, ...]:
    # Babel lacks this part of CLDR.
    tags = (str(locale).replace("_", "-").lower(), locale.language) if locale else ()
    default = next((tuple(smartchars.quotes[tag]) for tag in tags if tag in smartchars.quotes), ())
    pairs = [pair for pair in _PAIRS if pair[0] not in letters]
    outer, quoted = _usual_pair(translated, pairs)
    if not outer:
        outer, quoted = _usual_pair(text, pairs)
    if not outer:
        return default
    opener = outer[0].strip()
    others = [pair for pair in (*pairs, "<>" if opener == "<<" else "“”") if pair[0] != opener]
    partner = default[2:] if default[:1] == (opener,) else tuple(_SINGLE.get(opener, "“”"))
    return outer + (_usual_pair("\n".join(quoted), others)[0] or partner)


def _usual_pair(text: str, pairs: Sequence[Sequence[str]]) -> tuple[tuple[str, ...], list[str]]:
    """With the spaces inside it, and all that it encloses. Nothing, if the text has too few."""
    best: list[tuple[str, str, str]] = []
    marks = "", ""
    for opener, closer in pairs:
        if opener in text and closer in text:
            inside = rf"[^\s.,;:!?](?:(?!{opener}|{closer}).){{0,400}}?(?:(?<=\S)|>)"
            pattern = rf"(?<!{_CASED}){opener}(\p{{Zs}}?)({inside})(\p{{Zs}}?){closer}(?!{_CASED}|>)"
            if len(found := regex.findall(pattern, text)) > len(best):
                best, marks = found, (opener, closer)
    if len(best) < LEAST_SIGHTINGS:
        return (), []
    gap = " " if 2 * sum(bool(before and after) for before, _, after in best) > len(best) else ""
    return (marks[0] + gap, gap + marks[1]), [quoted for _, quoted, _ in best]


def _commonest(counts: Counter[str]) -> str:
    return next((each for each, count in counts.most_common(1) if count >= LEAST_SIGHTINGS), "")
