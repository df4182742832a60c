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
# A bare figure after a name or one of these is a version or a reference: Python 3.11, section 2.4, John 3,16.
_LABEL = r"(?:\p{Lu}\pL*|(?:v|ver|(?:vers|верси|sec|chap|fig)\pL*|release|build|table|step|page|no)\.?|[§#№])"
_SHORT_DECIMAL = "[0-9]{1,3}[.,][0-9]{1,2}"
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
    is_label = ops.matches(before, rf"(?s)(?:.*\PL)?{_LABEL}\p{{Zs}}?") & ops.matches(figures, _SHORT_DECIMAL)
    is_code = ops.matches(before, f"(?s).*{_CASED}[-/]?") | ops.matches(after, r"(?s)(?:\p{Lu}| ?[ap]m\b).*")
    read = rewrite_by_language(ops, figures, source, orthographies, _reading_rules)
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


def _reading_rules(orthography: Orthography) -> Iterator[Rule]:
    group, point = (
        f"[{literal(each)}]" for each in (orthography.thousands + _GROUPING, orthography.decimal + "٫")
    )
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
