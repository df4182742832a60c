"""Which word of a line each word of its translation comes from, with words as `word_starts` finds them."""

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.phrase_model import Translations
from tf_mumt.smt.decoder.tables import Alphabet
from tf_mumt.smt.decoder.tokenizer import LINE_FEED, kinds_of, word_starts


def word_links(ops: Operations, letters: Alphabet, codes: Array, found: Translations) -> tuple[Array, Array]:
    """For each word written: its source word, counted from its line's start, and the translation that it is in."""
    kinds = kinds_of(ops, letters, codes)
    words = ops.cumsum(ops.integers(word_starts(ops, kinds)), 0)
    words = ops.maximum(words - ops.latest(words, kinds == LINE_FEED) - 1, 0)
    written = ops.nonzero(word_starts(ops, kinds_of(ops, letters, found.codes)))
    places = ops.take(found.places, ops.search(found.starts, written + 1) - 1)
    return ops.take(words, places), ops.search(ops.nonzero(found.codes == ord("\n")), written) - 1
