"""Two views of texts as words: as links count them, and as runs of letters."""

from typing import NamedTuple

from tf_mumt.formatting.operations import Ragged, Runs, TextOperations
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tokenizer import LETTER, LINE_FEED, MARK, SPACE, word_starts


class Characters(NamedTuple):
    """Those of some texts, less white space, which translating and joining change."""

    codes: Array
    rows: Array
    kinds: Array
    places: Array  # among all the characters, white space included
    words: Runs  # as links count them: a run of letters, or any other character, each with its marks


def characters_of(ops: TextOperations, text: Ragged) -> Characters:
    """
    >>> found = characters_of(ops, ops.to_codes(ops.strings(["a cat."])))
    >>> found.places, found.words.ids
    (array([0, 2, 3, 4, 5]), array([0, 1, 1, 1, 2]))
    """
    kinds = ops.kinds(text.values)
    places = ops.nonzero(~ops.is_one_of(kinds, (SPACE, LINE_FEED)))
    words = ops.runs(ops.gather(word_starts(ops, kinds) | ops.is_first(text.rows), places))
    codes, rows, kinds = (ops.take(each, places) for each in (*text, kinds))
    return Characters(codes, rows, kinds, places, words)


def places_within(ops: TextOperations, runs: Runs) -> Array:
    """Each item's place in its run, from 0."""
    return ops.range(ops.size(runs.ids)) - ops.take(runs.firsts, runs.ids)


def lengths_of(ops: TextOperations, texts: Array) -> Array:
    """In characters, less white space."""
    codes, rows = ops.to_codes(texts)
    return ops.sum_by(~ops.is_one_of(ops.kinds(codes), (SPACE, LINE_FEED)), rows, ops.size(texts))


def is_letter(ops: TextOperations, codes: Array) -> Array:
    """Or a mark, in a script with spaces."""
    return ops.is_one_of(ops.kinds(codes), (LETTER, MARK))


def runs_of(ops: TextOperations, flags: Array, rows: Array) -> Runs:
    """The flagged stretches of each row, and those between them.

    >>> codes, rows = ops.to_codes(ops.strings(["Oh, no", "so"]))
    >>> runs_of(ops, is_letter(ops, codes), rows).ids
    array([0, 0, 1, 1, 2, 2, 3, 3])
    """
    return ops.runs(ops.is_first(rows) | (flags != ops.before(flags)))
