"""What the decoder reads: nothing but integer arrays. A stored table has them packed."""

from typing import NamedTuple

from tf_mumt.smt.decoder.operations import Array

EDGE, UNKNOWN = 0, 1  # word ids: the line feed around each line, and any word that the vocabulary lacks
LONGEST_PHRASE = 5  # tokens, on either side
ORDER = 4  # of the language models
MULTIPLIER = 0x5851F42D4C957F2D  # of the polynomial hashes; odd, so it has an inverse

# Scores are whole numbers. These are the steps in 1 of each kind.
LOG_STEPS = 16  # a language model's log-probability
WEIGHT_STEPS = 256  # a weight, and a phrase pair's weighted score
ORIENTATION_STEPS = 32
SCORE_STEPS = LOG_STEPS * WEIGHT_STEPS  # a hypothesis's score
IMPOSSIBLE = -(2**38)

MONOTONE, SWAP, DISCONTINUOUS = range(3)


class Alphabet(NamedTuple):
    """By code point. It is stored with a model, so that no later Unicode version changes its tokens."""

    kinds: Array
    plain: Array  # one spelling for apostrophes, and one for placeholders
    lower: Array
    upper: Array


class Vocabulary(NamedTuple):
    keys: Array  # of tokens, as written and in lower case
    ids: Array
    letters: Array  # all spellings, end to end
    offsets: Array  # [words + 1]
    joins: Array  # [words]: 1 if no space goes before it, plus 2 if none goes after
    capital_i: Array  # []: the capital of i, which some languages dot; 0 if sentences start with no capital


class NGrams(NamedTuple):
    """A language model's n-grams of two or more symbols, under a perfect hash."""

    symbols: Array  # [words]: the word itself, or its class
    pilots: Array
    # By cell:
    fingerprints: Array
    codes: Array
    # By code; the first is 0 in both:
    gains: Array
    penalties: Array  # negated log back-off weights


class LanguageModels(NamedTuple):
    words: NGrams
    classes: NGrams


class PhraseTable(NamedTuple):
    keys: Array  # [source phrases], ascending
    firsts: Array  # [source phrases + 1]: the first of each one's entries, which are in order of estimate
    # By entry:
    scores: Array  # with the n-grams inside the phrase
    estimates: Array  # the score to expect, in any context
    backoffs: Array  # what its last n-grams cost as the next word's history
    orientations: Array  # [entries, 6]: each orientation to the phrase before, then to the one after
    offsets: Array  # [entries + 1], into the next two
    words: Array
    links: Array  # each target word's place in the source phrase
    # For unseen forms:
    affix_keys: Array  # the starts and the ends of translatable words
    affix_words: Array
    # By source word:
    identical: Array  # the target word of the same spelling, UNKNOWN, or -1 if it has no entry
    is_part: Array  # whether it is common enough to be half of a compound
    weights: Array  # of the word model, the class model, a word jumped over, and a typical jump
