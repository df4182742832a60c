"""One phrase table at work: lines of code points in, their translations out."""

from typing import NamedTuple

from tf_mumt.smt.decoder.operations import Array, Operations
from tf_mumt.smt.decoder.packed_tables import excerpt
from tf_mumt.smt.decoder.search import Beam, Derivations, search
from tf_mumt.smt.decoder.spans import look_up_spans
from tf_mumt.smt.decoder.tables import EDGE, UNKNOWN, Alphabet, LanguageModels, PhraseTable, Vocabulary
from tf_mumt.smt.decoder.tokenizer import (
    LETTER,
    LINE_FEED,
    PLACEHOLDER,
    UNSPACED,
    Tokens,
    characters,
    kinds_of,
    sentence_openers,
    tokenize,
    word_ids,
)
from tf_mumt.smt.decoder.unseen_words import Source, known_words


class PhraseModel(NamedTuple):
    letters: Alphabet
    source: Vocabulary
    target: Vocabulary
    models: LanguageModels
    table: PhraseTable


class Translations(NamedTuple):
    codes: Array  # each line's n translations in turn, with a line feed before each and after the last
    scores: Array  # [lines, n]
    lengths: Array  # [lines]: source words, the end included
    # By target token, line feeds included:
    words: Array
    starts: Array  # in `codes`
    origins: Array  # the source token that it comes from
    places: Array  # where that starts in the source
    derivations: Derivations


def translate(
    ops: Operations, phrase_model: PhraseModel, codes: Array, beam: Beam, n: Array | None = None
) -> Translations:
    tokens, _, source = read_source(ops, phrase_model, codes)
    table = excerpt(ops, phrase_model.table, source.words)
    spans = look_up_spans(ops, table, source.words)
    derivations = search(ops, table, phrase_model.models, source.words, spans, beam, n)
    return written(ops, phrase_model._replace(table=table), codes, tokens, source, derivations)


def read_source(ops: Operations, phrase_model: PhraseModel, codes: Array) -> tuple[Tokens, Array, Source]:
    """The tokens, their ids, and the words that the table takes them for."""
    letters, source, target, _, table = phrase_model
    tokens = tokenize(ops, letters, codes)
    ids = word_ids(ops, source, tokens)
    return tokens, ids, known_words(ops, letters, source, target, table, codes, tokens, ids)


def written(
    ops: Operations,
    phrase_model: PhraseModel,
    codes: Array,
    tokens: Tokens,
    source: Source,
    derivations: Derivations,
) -> Translations:
    table = phrase_model.table
    used = ops.nonzero(ops.reshape(derivations.entries, [-1]) >= 0)
    entries, starts = (ops.take(ops.reshape(each, [-1]), used) for each in derivations[:2])
    firsts = ops.take(table.offsets, entries)
    phrase, place = ops.spread(ops.take(table.offsets, entries + 1) - firsts)
    place = ops.take(firsts, phrase) + place
    words = ops.concat([ops.integers([EDGE]), ops.take(table.words, place)], 0)
    links = ops.concat([ops.integers([0]), ops.take(starts, phrase) + ops.take(table.links, place)], 0)
    output, begins = _spell(ops, phrase_model, codes, tokens, source, words, links)
    edges = ops.nonzero(source.words == EDGE)
    origins = ops.take(source.tokens, links)
    lengths, places = edges[1:] - edges[:-1], ops.take(tokens.starts, origins)
    return Translations(output, derivations.scores, lengths, words, begins, origins, places, derivations)


def _spell(
    ops: Operations,
    phrase_model: PhraseModel,
    codes: Array,
    tokens: Tokens,
    source: Source,
    words: Array,
    links: Array,
) -> tuple[Array, Array]:
    """The code points, and where each word starts in them."""
    letters, target = phrase_model.letters, phrase_model.target
    token = ops.take(source.tokens, links)
    offsets = ops.take(target.offsets, words)
    own_kinds = kinds_of(ops, letters, ops.take(target.letters, offsets))
    # A guessed form that translates as itself is a name, and keeps the spelling that it came in.
    named = (ops.take(ops.integers(source.guessed), links) == 1) & (
        ops.take(phrase_model.table.identical, ops.take(source.words, links)) == words
    )
    copied = (words == UNKNOWN) | (own_kinds == PLACEHOLDER) | named
    starts = ops.where(copied, ops.take(tokens.starts, token), offsets)
    sizes = ops.where(copied, ops.take(tokens.ends, token), ops.take(target.offsets, words + 1)) - starts
    kinds = ops.where(copied, ops.take(tokens.kinds, token), own_kinds)
    joins = ops.where(words == UNKNOWN, ops.take(tokens.joins, token), ops.take(target.joins, words))
    closed = (
        ((joins & 1) == 1)
        | ((ops.before(joins) & 2) == 2)
        | ((kinds == UNSPACED) & (ops.before(kinds) == UNSPACED))
    )
    spaces = ops.integers(~closed & (kinds != LINE_FEED) & (ops.before(kinds) != LINE_FEED))

    # A sentence opens with a capital, unless the source's line opens with a small letter.
    initials = ops.take(codes, tokens.starts)
    small = ops.integers(tokens.opens_sentence & (characters(ops, letters.upper, initials) != initials))
    openers = ops.cumsum(ops.integers(tokens.opens_sentence), 0)
    first = openers == ops.latest(openers, tokens.kinds == LINE_FEED) + 1
    small = ops.latest(small, (tokens.kinds == LINE_FEED) | (tokens.opens_sentence & first))
    capital = (
        sentence_openers(ops, kinds, sizes)
        & (kinds == LETTER)
        & (ops.take(small, token) == 0)
        & (target.capital_i > 0)
    )

    word, place = ops.spread(sizes + spaces)
    place = place - ops.take(spaces, word)  # -1 is the space
    index, from_source = ops.take(starts, word) + ops.maximum(place, 0), ops.take(ops.integers(copied), word)
    output = ops.where(
        from_source == 1,
        ops.take(codes, index * from_source),
        ops.take(target.letters, index * (1 - from_source)),
    )
    raised = (place == 0) & (ops.take(ops.integers(capital), word) == 1)
    capitals = ops.where(output == ord("i"), target.capital_i, characters(ops, letters.upper, output))
    output = ops.where(raised, capitals, output)
    return ops.where(place < 0, ops.integers(ord(" ")), output), ops.totals(sizes + spaces)[:-1] + spaces
