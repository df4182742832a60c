"""Each stretch of the source: its entries in the phrase table, and what they promise."""

from typing import NamedTuple

from tf_mumt.smt.decoder import ngrams
from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.packing import find
from tf_mumt.smt.decoder.tables import IMPOSSIBLE, LOG_STEPS, LONGEST_PHRASE, UNKNOWN, PhraseTable


class Spans(NamedTuple):
    """Each is [length - 1, start]."""

    firsts: Array  # entry
    counts: Array


def phrase_keys(words: list[Array]) -> list[Array]:
    """Of the first word, the first two, and so on."""
    keys = [ngrams.extended(0, words[0])]
    for word in words[1:]:
        keys.append(ngrams.extended(keys[-1], word))
    return keys


def following_words(ops: Operations, text: Array) -> list[Array]:
    """Of the longest phrase from each place."""
    following = [text]
    for _ in range(1, LONGEST_PHRASE):
        following.append(ops.after(following[-1]))
    return following


def look_up_spans(ops: Operations, table: PhraseTable, text: Array) -> Spans:
    """In a plain table. A word with no entry gets the one that copies it."""
    rows, found = find(ops, table.keys, ops.stack(phrase_keys(following_words(ops, text))))
    single = (ops.range(LONGEST_PHRASE) == 0)[:, None]
    copying = ops.search(table.keys, phrase_keys([ops.integers([UNKNOWN])])[0])
    rows = ops.where(found, rows, copying)
    firsts = ops.take(table.firsts, rows)
    return Spans(firsts, (ops.take(table.firsts, rows + 1) - firsts) * ops.integers(found | single))


def future_costs(ops: Operations, table: PhraseTable, spans: Spans) -> tuple[Array, Array]:
    """Each span's best estimate less its words' future cost; and the future cost of the words before each."""
    best = ops.take(table.estimates, spans.firsts) * LOG_STEPS
    best = ops.where(spans.counts > 0, best, ops.integers(IMPOSSIBLE))
    # A word's future cost is its share of the best phrase that covers it.
    future = best[0]
    for length in range(2, LONGEST_PHRASE + 1):
        share = best[length - 1] // length
        for _ in range(length):
            future, share = ops.maximum(future, share), ops.before(share)
    size, future = ops.size(future), ops.totals(future)
    stops = ops.minimum(ops.range(size)[None, :] + ops.range(LONGEST_PHRASE)[:, None] + 1, size)
    return best - (ops.take(future, stops) - future[None, :-1]), future
