"""A translation's quotation marks, as its language writes and nests them."""

from collections.abc import Sequence

from tf_mumt.formatting.operations import TextOperations
from tf_mumt.formatting.words import is_letter
from tf_mumt.formatting.writing.parts import is_among, parts_of, rewrite_by_language
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.text.orthography import Orthography
from tf_mumt.text.rewriting import Rule
from tf_mumt.text.stand_ins import TIE

DOUBLE, SINGLE = '"“”„«»「」『』', "'‘’‚‹›"
_OPENING, _CLOSING = "„«「『‚‹", "”»」』’›"  # where spaces do not tell
_SPACES = " \t\n\xa0\u202f"
_ELISION = rf"\B['‘’](?:[0-9]0{TIE}?s|[nst]|[Tt](?:is|was|il)|em)\b"  # the '90s, rock 'n' roll, 's avonds
_PLACES = "\x04\x05\x06\x07"  # for each of an orthography's quotes


def requote(
    ops: TextOperations, texts: Array, languages: Array, orthographies: Sequence[Orthography]
) -> Array:
    """Single marks count only in pairs, since most are apostrophes.

    >>> french = Orthography(quotes=("« ", " »", "“", "”"))
    >>> requote(ops, ops.strings(['''<a b="c">"l'un dit 'oui'"</a>''']), ops.integers([0]), [french])[0]
    '<a b="c">« l\\'un dit “oui” »</a>'
    """
    parts = parts_of(ops, texts, _ELISION)
    codes, part = ops.to_codes(parts.texts)
    rows, is_prose = ops.take(parts.rows, part), ops.gather(parts.is_prose, part)
    opens_row = ops.is_first(rows)
    closes_row = ops.after(opens_row) | (ops.range(ops.size(rows)) == ops.size(rows) - 1)
    previous, following = (
        ops.where(opens_row, 32, ops.before(codes)),
        ops.where(closes_row, 32, ops.after(codes)),
    )
    is_free = is_among(ops, previous, _SPACES + "([{>—–¿¡" + _OPENING)
    is_done = is_among(ops, following, _SPACES + ".,;:!?)]}<—–।。、，" + _CLOSING)

    is_single = (
        is_prose & is_among(ops, codes, SINGLE) & ~(is_letter(ops, previous) & is_letter(ops, following))
    )
    singles = ops.nonzero(is_single)
    may_open = ops.gather((is_free | is_among(ops, previous, DOUBLE)) & ~is_done, singles)
    may_close = (
        ops.gather(~is_among(ops, previous, _SPACES) & ~is_letter(ops, following), singles) & ~may_open
    )
    closes = may_close & ops.before(may_open) & ~ops.is_first(ops.take(rows, singles))
    steps = ops.scatter(codes * 0, singles, ops.integers(may_open & ops.after(closes)) - ops.integers(closes))

    is_double = is_prose & is_among(ops, codes, DOUBLE)
    is_odd = ops.running_sum(is_double, rows) % 2 == 1
    by_shape = is_among(ops, codes, _OPENING) | (is_odd & ~is_among(ops, codes, _CLOSING))
    opens = (is_free & ~is_done) | ((is_free == is_done) & by_shape)
    is_unopened = is_odd | (ops.running_sum(is_double & opens, rows) == 0)
    is_inches = (codes == ord('"')) & is_unopened & ~opens & is_among(ops, previous, "0123456789")
    steps = ops.where(is_double & ~is_inches, ops.where(opens, 1, -1), steps)

    # A verse may close what an earlier one opened.
    depths = ops.running_sum(steps, rows)
    unopened = ops.take(ops.maximum(ops.max_by(-depths, rows, ops.size(texts)), 0), rows)
    outside = depths + unopened - ops.integers(steps > 0)
    places = ord(_PLACES[0]) + 2 * (outside % 2) + ops.integers(steps < 0)
    marked = ops.from_codes(ops.where(steps != 0, places, codes), rows, ops.size(texts))
    marked = ops.rewrite(marked, (rf"([{_PLACES[::2]}])\p{{Zs}}+|\p{{Zs}}+([{_PLACES[1::2]}])", r"\1\2"))
    return rewrite_by_language(ops, marked, languages, orthographies, _mark_rules)


def _mark_rules(orthography: Orthography) -> list[Rule]:
    return list(zip(_PLACES, orthography.quotes, strict=False))
