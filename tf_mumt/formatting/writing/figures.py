"""A source's figures in the target's digits and separators, where their value is plain."""

from collections.abc import Iterator, Sequence

from tf_mumt.formatting.operations import TextOperations
from tf_mumt.formatting.writing.parts import Parts, literal, of_language, rewrite_by_language
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.text.orthography import Orthography
from tf_mumt.text.rewriting import Rule
from tf_mumt.text.spans import DIGITS, ZEROS
from tf_mumt.text.stand_ins import TIE

# Until the target's take their places. QUANTITY opens a span that is one.
THOUSANDS, DECIMAL, QUANTITY = "\x05\x06\x07"
_GROUPING = "\xa0\u202f'’٬"  # no language writes decimals with these
_DIGIT = f"[{DIGITS}]"
_SIGN = r"(?:[-+−±\p{Sc}\p{Zs}]|[A-Z]{1,2}\$|[A-Z]{3}\p{Zs})*"
_UNIT = r"(?:[\p{Zs}\p{Sc}%٪％‰°℃℉²³A-Za-zµ]|m/[hs])*"
_NUMERIC = rf"{_SIGN}{_DIGIT}(?:{_DIGIT}|[.,:/٫–{_GROUPING}-])*{_UNIT}"
_TO_ASCII = [
    (f"[{''.join(chr(ord(zero) + value) for zero in ZEROS[1:])}]", str(value)) for value in range(10)
]
# A bare figure after a name or a label is a version or a reference: iOS 17.4, John 3,16, section 2.104.
_NAME = r"\pL*\p{Lu}\pL*"
_LABEL = (
    r"(?i:(?:v|ver|sec|ch|art|no|doi|(?:vers[iaãj]|wersj|верси|sec[tcçz]|chap|kapit|fig)\pL*)\.?"
    r"|(?:release|build|table|step|page|verse|clause|article|paragraph|rule|item|exercise|equation)s?"
    r"|up(?:dat|grad)\pL* to|[§#№]):?"
)
_UNSPACED_LABEL = "版本|第|バージョン"
_AT = "(?i:at|on|from|until|till|between)"
_SHORT_DECIMAL = "[0-9]{1,3}[.,][0-9]{1,2}"
_DOTTED = r"[0-9]+\.[0-9]+"
_CLOCK = r"[012]?[0-9]\.[0-5][0-9]"  # or a day and its month
_HEADING = r"(?s)[0-9]{1,2}\.[0-9]{1,2}\.? \p{Lu}.*"
_SCALE = r"(?is)\p{Zs}(?:[mb]il+[ih]?[oóõa]|per ?cent|pro[zc]ent|млн|млрд).*"  # which no version has
_JOINER = r"(?:,|,? \pL{1,3}| [&–-]) "  # within a list
_AFTER_CODE = r"(?s)(?:\p{Lu}| ?[ap]\.?m\b|\.[x*]|-(?:alpha|beta|rc|dev)).*"
_CASED = r"[\p{Lu}\p{Ll}]"
_ENDING = r"[a-zß-ÿ]{1,3}"


def convert_figures(
    ops: TextOperations, parts: Parts, sources: Array, targets: Array, orthographies: Sequence[Orthography]
) -> Array:
    """The parts' texts. `sources` and `targets` are the languages of each row.

    >>> both = [Orthography(decimal=".", thousands=","), Orthography(decimal=",", thousands=".")]
    >>> parts = parts_of(ops, ops.strings(["pay $1,500.5 or ३ for version 1.5 on 1.5.2"]))
    >>> "".join(convert_figures(ops, parts, ops.integers([0]), ops.integers([1]), both))
    'pay $1.500,5 or 3 for version 1.5 on 1.5.2'
    """
    spans = ops.nonzero(~parts.is_prose & (ops.take(sources - targets, parts.rows) != 0))
    places = ops.take(spans, ops.nonzero(ops.matches(ops.gather(parts.texts, spans), _NUMERIC)))
    before, written, after = (ops.gather(parts.texts, places + step) for step in (-1, 0, 1))
    source, target = (ops.take(each, ops.take(parts.rows, places)) for each in (sources, targets))

    figures = ops.rewrite(written, *_TO_ASCII)
    is_heading = ops.matches(before, r"(?s)(?:.*\n)?[# ]*") & ops.matches(figures + after, _HEADING)
    is_code = ops.matches(before, f"(?s).*{_CASED}[-/]?") | ops.matches(after, _AFTER_CODE)
    read = rewrite_by_language(ops, figures, source, orthographies, _reading_rules)
    is_label = (is_heading | _is_reference(ops, before, figures, places)) & ops.matches(
        read, f".*{DECIMAL}.*"
    )
    is_label = is_label & ~ops.matches(after, _SCALE)
    has_separators = of_language(ops, [bool(each.decimal) for each in orthographies], target) == 1
    is_quantity = ops.matches(read, f"{QUANTITY}.*") & ~is_label & ~is_code
    figures = ops.where(is_quantity & has_separators, read, figures)
    figures = rewrite_by_language(ops, figures, target, orthographies, _separator_rules)
    # Digits that are not ASCII are in no code.
    takes_digits = is_quantity | ~ops.matches(written, ".*[0-9].*")
    own_digits = ops.where(takes_digits, target, len(orthographies))
    figures = rewrite_by_language(ops, figures, own_digits, orthographies, _digit_rules)

    # An engine would take a rare ending, such as the st of 21st, for a word.
    ending = ops.where(ops.matches(figures, "[0-9]+"), ops.rewrite(after, (r"(?m)[^\pL\n].*", "")), "")
    unknown = rewrite_by_language(ops, ending, source, orthographies, _ending_rules)
    figures = ops.where(ops.matches(unknown, rf"(?s){_ENDING}(?:\n.*)?"), figures + TIE, figures)
    return ops.scatter(parts.texts, places, figures)


def _is_reference(ops: TextOperations, before: Array, figures: Array, places: Array) -> Array:
    """Versions, references and times. In a list, as in sections 2.4 and 2.5, the first one's label holds."""
    opens_list = ~ops.matches(before, _JOINER) | (ops.before(places) != places - 2)
    found = places < 0
    for label, shape in (
        (rf"(?:.*\PL)?(?:{_NAME}|{_LABEL})", _SHORT_DECIMAL),
        (rf"(?:.*\PL)?{_LABEL}|.*(?:{_UNSPACED_LABEL})", _DOTTED),
        (rf"(?:.*\PL)?{_AT}", _CLOCK),
    ):
        has_label = ops.latest(ops.integers(ops.matches(before, rf"(?s)(?:{label})\p{{Zs}}?")), opens_list)
        found = found | ((has_label == 1) & ops.matches(figures, f"{shape}(?:[–-]{shape})?"))
    return found


def _reading_rules(orthography: Orthography) -> Iterator[Rule]:
    others = orthography.other_thousands.replace(orthography.decimal, "") if orthography.decimal else ""
    group = f"[{literal(orthography.thousands + others + _GROUPING)}]"
    point = f"[{literal(orthography.decimal + '٫')}]"
    figure = rf"(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)(?:{point}[0-9]+)?"
    yield rf"(?m)^{_SIGN}{figure}(?:[–-]{figure})?{_UNIT}$", rf"{QUANTITY}\0"
    yield f"([0-9]){group}([0-9])", rf"\1{THOUSANDS}\2"
    yield point, DECIMAL


def _separator_rules(orthography: Orthography) -> list[Rule]:
    thousands = orthography.thousands.replace(" ", "\xa0")  # or it would be two numbers
    return [(QUANTITY, ""), (THOUSANDS, thousands), (DECIMAL, orthography.decimal)]


def _digit_rules(orthography: Orthography) -> list[Rule]:
    return [(str(value), digit) for value, digit in enumerate(orthography.digits) if not digit.isascii()]


def _ending_rules(orthography: Orthography) -> list[Rule]:
    endings = orthography.number_endings
    return [(f"(?m)^(?:{'|'.join(map(literal, endings))})$", "")] if endings else []
