"""Which language a line is in: naive Bayes over hashed character n-grams."""

from collections.abc import Sequence

from tf_mumt.smt.decoder.ngrams import extended, scaled, scrambled
from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.tables import IMPOSSIBLE, LOG_STEPS, Alphabet
from tf_mumt.smt.decoder.tokenizer import MARK, WORDS, characters, kinds_of

SIZES = (2, 4, 6)  # of the n-grams
# Log odds. The n-grams overlap, so this is some five words' worth of clear evidence.
SURELY_THE_TARGET = 100
# Less will do where no n-gram speaks for another language: this much, and twice what those that do are worth.
PLAINLY_THE_TARGET = 10


def ngram_buckets(ops: Operations, letters: Alphabet, codes: Array, buckets: Array) -> Array:
    """[size, character]: the bucket of the n-gram that ends there; 0 if it has no letter or crosses a line."""
    is_letter = ops.is_one_of(kinds_of(ops, letters, codes), (*WORDS, MARK))
    symbols = ops.where(is_letter, characters(ops, letters.lower, codes), ops.integers(ord(" ")))
    is_edge = codes == ord("\n")
    keys, lettered, whole, found = extended(0, symbols), is_letter, codes >= 0, []
    for size in range(2, max(SIZES) + 1):
        symbols, is_letter, is_edge = ops.before(symbols), ops.before(is_letter), ops.before(is_edge)
        keys, lettered = extended(keys, symbols), lettered | is_letter
        if size in SIZES:
            found.append(
                (scaled(ops, scrambled(ops, keys), buckets - 1) + 1) * ops.integers(lettered & whole)
            )
        whole = whole & ~is_edge
    return ops.stack(found)


def language_scores(ops: Operations, letters: Alphabet, likelihoods: Array, codes: Array) -> Array:
    """[lines, languages], from `likelihoods` [buckets, languages]."""
    buckets = ngram_buckets(ops, letters, codes, ops.size(likelihoods))
    sums = ops.cumsum(sum(ops.take(likelihoods, buckets[index]) for index in range(len(SIZES))), 0)
    at_edges = ops.take(sums, ops.nonzero(codes == ord("\n")))
    return at_edges[1:] - at_edges[:-1]


def source_languages(ops: Operations, scores: Array, targets: Array, barred: Sequence[bool]) -> Array:
    """The likeliest language of each row. Whoever asks for a translation seldom has the target already.

    A language that is `barred` is chosen only as the target, and only if it wins with none barred.
    """
    is_target = ops.range(len(barred))[None, :] == targets[:, None]
    # An n-gram scores 0 in its likeliest language, and less in the others.
    doubt = ops.minimum(PLAINLY_THE_TARGET * LOG_STEPS - 2 * scores, SURELY_THE_TARGET * LOG_STEPS)
    likeliest = ops.argmax(scores - doubt * ops.integers(is_target), 1)
    is_out = ops.where(is_target, ops.integers(1), ops.integers(barred))
    return ops.where(likeliest == targets, likeliest, ops.argmax(scores + is_out * IMPOSSIBLE, 1))
