"""A stored table is packed. The decoder unpacks the few entries that a batch of lines can use."""

import numpy as np

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.packing import Ascending, Bits, Coded, find, take, unpack
from tf_mumt.smt.decoder.spans import following_words, phrase_keys
from tf_mumt.smt.decoder.tables import EDGE, LONGEST_PHRASE, ORDER, UNKNOWN, PhraseTable

PACKINGS: dict[str, type[Ascending | Bits | Coded]] = {
    "firsts": Ascending,
    "scores": Coded,
    "estimates": Coded,
    "backoffs": Coded,
    "orientations": Coded,
    "offsets": Ascending,
    "words": Bits,
    "links": Bits,
}


def is_packed(table: PhraseTable) -> bool:
    return isinstance(table.words, Bits)


def packed(table: PhraseTable) -> PhraseTable:
    if is_packed(table):
        return table
    return table._replace(**{name: kind.of(getattr(table, name)) for name, kind in PACKINGS.items()})


def unpacked(table: PhraseTable) -> PhraseTable:
    if not is_packed(table):
        return table
    table = table._replace(**{name: unpack(getattr(table, name)) for name in PACKINGS})
    return table._replace(links=table.links.astype(np.int8))


def excerpt(ops: Operations, table: PhraseTable, text: Array) -> PhraseTable:
    """A plain table with all the phrases of `text`, which is word ids. A table that is plain already serves whole."""
    if not is_packed(table):
        return table
    following = following_words(ops, ops.concat([text, ops.integers([UNKNOWN])], 0))
    keys = ops.reshape(ops.stack(phrase_keys(following)), [-1])
    rows, found = find(ops, table.keys, keys)
    # A hash may be found by chance. Even so, no phrase crosses a line's end or links to a word past its own.
    in_line = ops.cumprod(ops.integers(ops.stack(following) != EDGE), 0)
    in_line = ops.reshape(ops.concat([in_line[:1] * 0 + 1, in_line[1:]], 0), [-1])
    spans, count = ops.nonzero(found & (in_line == 1)), ops.size(keys)
    by_row = ops.least((ops.take(rows, spans) * count + spans)[None, :], count)[0]
    rows = by_row // count
    distinct = ops.nonzero((rows != ops.before(rows)) | (ops.range(ops.size(rows)) == 0))
    rows, spans = ops.take(rows, distinct), ops.take(by_row, distinct) % count

    entries, phrase, firsts = _ranges(ops, table.firsts, rows)
    places, entry, offsets = _ranges(ops, table.offsets, entries)
    last_link = ops.take(ops.take(spans // (count // LONGEST_PHRASE), phrase), entry)
    padding = ops.integers([0] * (LONGEST_PHRASE + ORDER))
    return table._replace(
        keys=ops.concat([ops.take(keys, spans), ops.integers([2**63 - 1])], 0),
        firsts=ops.concat([firsts, firsts[-1:]], 0),
        scores=take(ops, table.scores, entries),
        estimates=take(ops, table.estimates, entries),
        backoffs=take(ops, table.backoffs, entries),
        orientations=take(ops, table.orientations, entries),
        offsets=offsets,
        words=ops.concat([take(ops, table.words, places), padding], 0),
        links=ops.concat([ops.minimum(take(ops, table.links, places), last_link), padding], 0),
    )


def _ranges(ops: Operations, bounds: Array, rows: Array) -> tuple[Array, Array, Array]:
    """The places between each row's bounds, which of the rows each belongs to, and the bounds among those places."""
    starts, stops = ops.unstack(take(ops, bounds, ops.stack([rows, rows + 1])), 2)
    owners, totals = ops.owners(stops - starts), ops.totals(stops - starts)
    return ops.range(ops.size(owners)) + ops.take(starts - totals[:-1], owners), owners, totals
