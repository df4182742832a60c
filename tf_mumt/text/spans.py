"""Spans that are carried through a translation unchanged: addresses, format fields, numbers and emoji.

SPAN is compiled by Python's `re`, and by RE2 in the SavedModel, so it keeps to the syntax that they
share, and spells out its character classes.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable

from tf_mumt.text.pieces import NUMBER_MARK, NUMBER_MARKS, PLACEHOLDERS
from tf_mumt.text.rewriting import FENCE
from tf_mumt.text.stand_ins import TIE

PLACEHOLDER = f"[{PLACEHOLDERS[0]}-{PLACEHOLDERS[-1]}]"
# Until they are numbered, placeholders tell the kind of their span.
ANY_SPAN, PICTURE, SMALL_NUMBER = PLACEHOLDERS[:3]
MARKED_NUMBERS = dict(zip(PLACEHOLDERS[3:], NUMBER_MARKS, strict=False))

ZEROS = "0٠۰߀०০੦૦୦௦౦೦൦෦๐໐༠၀០᠐０"
DIGITS = "".join(f"{zero}-{chr(ord(zero) + 9)}" for zero in ZEROS)
_LETTERS = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f"
_PICTURES = "\u231a-\u23ff\u2580-\u27bf\u2b05-\u2b55\U0001f000-\U0001faff"
_OTHER_WORD = "[\u05d0-\u05ea\u0620-\u1fff\u3041-\ud7a3]+"
_SMALL_DIGITS = "\u00b2\u00b3\u00b9\u00bc-\u00be\u2070\u2074-\u207b\u2080-\u2089\u2150-\u215e"  # ², ½, ₂

_PATH_END = f"[{_LETTERS}0-9/#=_~%&+@$*^-]"
_PATH_INSIDE = f"[{_LETTERS}0-9/#=_~%&+@$*^.,;:!?'|-]"
# Other scripts count only where a part of the path starts: unspaced text may follow an address directly.
_PATH_WORD = f"[/=#_]{_OTHER_WORD}"
_BRACKETS = rf"\({_PATH_INSIDE}*\)|\[{_PATH_INSIDE}*\]|\{{[!-z|~]*\}}"
_PATH = f"(?:[.,;:!?'|]{{0,3}}(?:{_PATH_WORD}|{_BRACKETS}|{_PATH_END}))+"
_OTHER_HOST = rf"(?:(?:[A-Za-z0-9-]+\.)?(?:{_OTHER_WORD}\.)*{_OTHER_WORD})?"
_HOST = r"\b(?:[A-Za-z0-9][A-Za-z0-9ß-ÿ-]{0,30}\.){1,4}"
_PORT = "(?::[0-9]+)?"
# Not it, in, at, es, no and the like: a word that follows a full stop with no space would pass for one.
# So they are the countries with no vowel, a few more, and any after a second level such as co or ac.
_COUNTRIES = (
    "b[bdfghjmnrstwz]|c[cdfghklmnrvwxz]|d[jkmz]|f[jkmr]|g[dfghlmnpqrstw]|h[knrt]|j[mp]|k[ghmnprwz]|l[bckrstv]"
    "|m[cdghklmnpqrstvwxz]|n[cfglprz]|p[fghklmnrstw]|r[sw]|s[bcdghklmnrstvxz]|t[cdfghjklmnrtvwz]|v[cgn]|w[fs]|z[mw]"
    r"|au|ca|de|eu|fi|hu|ro|ru|ua|uk|za|(?:ac|co|go|gob|gouv|gv|ne|or)\.[a-z]{2}"
)
_WEB = (
    rf"(?:(?:\b[A-Za-z]{{2,8}}://|\b(?i:www)\.){_OTHER_HOST}|\bmailto:){_PATH}"
    rf"|(?:{_HOST}[a-z]{{2,6}}|\blocalhost|\b[0-9]{{1,3}}(?:\.[0-9]{{1,3}}){{3}}){_PORT}/(?:{_PATH})?"
    rf"|{_HOST}(?:(?:com|org|net|edu|gov|info|io)\b(?:\.[a-z]{{2}}\b)?|(?:{_COUNTRIES})\b){_PORT}"
    r"|\blocalhost:[0-9]+"
)
_MAIL = rf"[{_LETTERS}0-9_][{_LETTERS}0-9_.+'-]{{0,63}}@[{_LETTERS}0-9-]+(?:\.[{_LETTERS}0-9-]+)+"
_NAME = "[A-Za-z_][A-Za-z0-9_]*"
_SIGIL_FIELD = (
    rf"[$%]\{{[^{{}} ]{{0,64}}\}}|%[A-Za-z_][A-Za-z0-9_]+%|\$t?\([A-Za-z_][A-Za-z0-9_.:]*\)"
    rf"|\${_NAME}(?:\$|(?:\.{_NAME})*)"
    r"|%(?:[0-9]+\$|\([A-Za-z0-9_]+\))?[-+#]?[0-9]*(?:\.[0-9]+)?"
    r"(?:(?:l{0,2}[sdifuxXeEgGcrp]|(?:hh?|[zjt])[diuxX])\b|@)|%%|%#@[A-Za-z0-9_]+@"
)
_FIELD = (
    rf"\{{\{{[^{{}}\n]{{1,64}}\}}\}}|\{{%[^{{}}\n]{{1,64}}%\}}|<%[^<>\n]{{1,64}}%>|\[\[{_NAME}\]\]|{_SIGIL_FIELD}"
    r"|#?\{[^{} \n]{0,64}\}|\B%L?[0-9]{1,2}\b|`[^`\n]{1,200}`|\\[nrt]"
    r"|\[X[0-9]+X\]"  # what Weblate sends in the place of each field
    rf"|\B:{_NAME}:?|\B[@#][{_LETTERS}_][{_LETTERS}0-9_]*|\b[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+\b"
    rf"|\{{{_NAME}, (?:number|date|time)[^{{}}\n]{{0,32}}\}}|\\\({_NAME}\)"
    r"|(?:\b[A-Za-z]{1,30})?(?:&[A-Za-z](?:acute|grave|uml|circ|tilde|cedil|ring|slash|zlig);[A-Za-z]*)+"
    r"|&(?:[A-Za-z][a-z]{1,7}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
    r"""|</?[A-Za-z][A-Za-z0-9:-]*(?: [A-Za-z:-]+=(?:"[^"<>]*"|'[^'<>]*'))* ?/?>"""
)
_FILE_NAME = f"[{_LETTERS}0-9_.-]*[{_LETTERS}0-9_]"
_FILE = (
    rf"\b[A-Z]:(?:\\{_FILE_NAME})+|\B(?:~|\.\.?)/{_FILE_NAME}(?:/{_FILE_NAME})*"
    r"|\B/(?:bin|dev|etc|home|mnt|opt|tmp|usr|var|Users)\b" + f"(?:/{_FILE_NAME})*"
    r"|\b[A-Za-z0-9][A-Za-z0-9_-]{0,40}\.(?:pdf|docx?|xlsx?|pptx?|odt|txt|csv|json|xml|ya?ml|html?|png|jpe?g|gif|svg"
    r"|mp[34]|wav|zip|exe|apk|py|js|css)\b"
)
# A4 and x86_64 are codes, kept whole. In 3rd the letters are left to be translated.
_CODE = r"\b[0-9]*[A-Za-z]+[0-9][A-Za-z0-9_]*(?:[.-][0-9]+)*"
_FIGURES = f"[{DIGITS}{_SMALL_DIGITS}]+"
_NUMBER = f"(?:\\B[-+−±]\\.?|\\B\\.)?{_FIGURES}(?:[.,:/'\u2019\u066b\u066c\u00a0\u202f\u2013-]{_FIGURES})*"
_GAP = "[ \u00a0\u2009\u202f]?"
_CURRENCY = "[$\u00a2-\u00a5\u058f\u060b\u09f3\u0e3f\u17db\u20a0-\u20c0\ufdfc\uffe0\uffe1\uffe5\uffe6]"
_CURRENCY_CODE = "USD|EUR|GBP|CHF|JPY|CNY|INR|BRL|CAD|AUD|RUB|PLN|CZK|SEK|NOK|DKK|MXN|ZAR|KES|UGX|NGN"
# Symbols that are no word in any common language. A single letter is one only if it touches its number.
_UNIT = (
    "(?:km/h|m/s|mph|[kcm\u00b5]m|[km\u00b5]g|[mc][lL]|[kMG]Wh?|mAh|[kMG]?Hz|[kKMGT]i?B|[kMG]bps|kcal|hPa|dB|ms|px|lbs?|ft|oz"
    f"|{_CURRENCY_CODE})\\b[\u00b2\u00b3]?|m[\u00b2\u00b3]|\u00b0{_GAP}[CF]\\b|[%\u066a\uff05\u2030\u00b0\u2103\u2109]"
)
_AMOUNT = (
    rf"(?:(?:\B[-+−])?(?:\b[A-Z]{{1,2}}\$|{_CURRENCY}|\b(?:{_CURRENCY_CODE})){_GAP})?{_NUMBER}"
    rf"(?:{_GAP}(?:{_SIGIL_FIELD}|{_CURRENCY}\B|{_UNIT})|(?:[mglLVWkKMB]|bn)\b|{TIE}[a-zß-ÿ]+)?"
)
# After a letter, as in Ту-154, a hyphen is no sign. \B knows only ASCII, and RE2 cannot look behind.
_NO_SIGN = "[\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u0dff][-+.:@#]"
_MODIFIERS = "\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f"
EMOJI = (
    f"(?:[0-9#*]\ufe0f?\u20e3|[\u00a9\u00ae\u203c-\u21aa\u2934-\u3299]\ufe0f|[{_PICTURES}])"
    f"(?:[{_PICTURES}{_MODIFIERS}]|\u200d[\u2194\u2195{_PICTURES}])*"
)

# Group 1 is a span; group 2 is text to step over.
SPAN = f"({'|'.join([_MAIL, _WEB, _FILE, _FIELD, EMOJI, _CODE, _AMOUNT, PLACEHOLDER])})|({_NO_SIGN})"
# The patterns of whole spans that the rules tell apart. No span fits two.
KINDS = {**MARKED_NUMBERS, SMALL_NUMBER: "[05-9]|[0-9]{2}", PICTURE: EMOJI}
# A number that touches what follows, as in "3rd" or "3. Mai", counts nothing.
MARKING_RULES = tuple(
    (f"{kind} ", f"{kind}{NUMBER_MARKS[number]} ") for kind, number in MARKED_NUMBERS.items()
)

_KINDS = {kind: re.compile(pattern) for kind, pattern in KINDS.items()}
_SPAN = re.compile(SPAN, re.ASCII)
_PLACEHOLDER = re.compile(PLACEHOLDER)
_NUMBER_MARK = re.compile(NUMBER_MARK)
# Every span has one of these, and looking for them is far quicker than SPAN.
_SIGN = re.compile(
    f"[{DIGITS}{_SMALL_DIGITS}{_PICTURES}@%&{{<$#`_\\\\\ufe0f\u20e3{PLACEHOLDERS[0]}-{PLACEHOLDERS[-1]}]|[.:/][^ ]"
    r"|localhost/|\[\[",
    re.ASCII,
)


def find_spans(text: str) -> list[re.Match[str]]:
    return [span for span in _SPAN.finditer(text) if span[1]] if _SIGN.search(text) else []


def mask_spans(text: str) -> tuple[str, list[str]]:
    """The text with each span as the placeholder of its kind, and the spans."""
    if not (spans := find_spans(text)):
        return text, []
    return _replace(text, {span: _kind_of(span[0]) for span in spans}), [span[0] for span in spans]


def fence_spans(text: str) -> str:
    return _replace(text, {span: FENCE + span[0] + FENCE for span in find_spans(text)})


def count_placeholders(text: str) -> int:
    return len(_PLACEHOLDER.findall(text))


def replace_placeholders(text: str, replacements: Iterable[str]) -> str:
    """In order, whatever their numbers."""
    waiting = iter(replacements)
    return _PLACEHOLDER.sub(lambda _: next(waiting), text)


def without_number_marks(text: str) -> str:
    return text if text.isascii() else _NUMBER_MARK.sub("", text)


def protect_row(row: tuple[str, ...], mark_numbers: bool = False) -> tuple[str, ...]:
    """A sentence or a pair as the model sees it. In a pair, only spans found on both sides are replaced."""
    found = [find_spans(text) for text in row]
    if not any(found):
        return row
    if len(row) == 1:
        return (_replace(row[0], dict(zip(found[0], PLACEHOLDERS, strict=False)), mark_numbers),)
    waiting: dict[str, deque[re.Match[str]]] = defaultdict(deque)
    for span in found[1]:
        waiting[span[0]].append(span)
    shared = [(span, waiting[span[0]].popleft()) for span in found[0] if waiting[span[0]]]
    return tuple(
        _replace(text, dict(zip((spans[side] for spans in shared), PLACEHOLDERS, strict=False)), mark_numbers)
        for side, text in enumerate(row)
    )


def _kind_of(span: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(span)), ANY_SPAN)


def _replace(text: str, marks: dict[re.Match[str], str], mark_numbers: bool = False) -> str:
    parts, done = [], 0
    for span in sorted(marks, key=lambda span: span.start()):
        # A placeholder's character that the text itself had would pass for one of ours.
        parts += [_PLACEHOLDER.sub("", text[done : span.start()]), marks[span]]
        done = span.end()
        if mark_numbers and text.startswith(" ", done):
            parts.append(NUMBER_MARKS.get(span[0], ""))
    return "".join(parts) + _PLACEHOLDER.sub("", text[done:])
