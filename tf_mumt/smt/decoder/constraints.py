"""Decoding in which given stretches of the source must have given translations. It is in NumPy alone.

No phrase may cut such a stretch, and one that holds it must hold its translation. The translation also becomes
an entry of its own, which the language models and the reordering treat like any other.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.packed_tables import excerpt
from tf_mumt.smt.decoder.phrase_model import PhraseModel, Translations, read_source, written
from tf_mumt.smt.decoder.search import Beam, search
from tf_mumt.smt.decoder.spans import Spans, look_up_spans
from tf_mumt.smt.decoder.tables import EDGE, LONGEST_PHRASE, ORDER, UNKNOWN, PhraseTable, Vocabulary
from tf_mumt.smt.decoder.tokenizer import Tokens, to_codes, to_text, word_ids
from tf_mumt.smt.decoder.unseen_words import Source


class Constraint(NamedTuple):
    start: int  # in characters of its line
    end: int
    targets: Sequence[str]  # any one will do; of equals, the first


class _Target(NamedTuple):
    words: list[int]  # for the language models
    spelt: bool  # whether those words have its very spelling
    copy: int  # where its text stands among the source's words, after the lines


class _Stretch(NamedTuple):
    start: int  # in source words
    end: int
    targets: list[_Target]


def translate_constrained(
    phrase_model: PhraseModel,
    lines: Sequence[str],
    constraints: Sequence[Sequence[Constraint]],
    beam: Beam,
    n: int | None,
) -> Translations:
    """A line's constraints do not overlap. One that starts or ends inside a token is passed over."""
    # Each target is one more line, to be copied from as unseen words are. Its first token has the case of its
    # own line's first, by which a sentence's capital is decided.
    extra = [
        f"{'a' if next(filter(str.isalnum, line), '').islower() else 'A'} {target}"
        for line, own in zip(lines, constraints, strict=True)
        for constraint in own
        for target in constraint.targets
    ]
    codes = to_codes([*lines, *extra])
    tokens, ids, source = read_source(NUMPY, phrase_model, codes)
    edges = np.flatnonzero(ids == EDGE)
    source, stretches = _stretches(phrase_model.target, codes, tokens, source, edges, constraints)

    text = source.words[: np.searchsorted(source.tokens, edges[len(lines)]) + 1]
    table = excerpt(NUMPY, phrase_model.table, text)
    table, spans, copied = _table(table, look_up_spans(NUMPY, table, text), stretches)
    derivations = search(NUMPY, table, phrase_model.models, text, spans, beam, n)
    spelling = phrase_model._replace(table=table._replace(words=np.where(copied, UNKNOWN, table.words)))
    found = written(NUMPY, spelling, codes, tokens, source, derivations)

    origins = np.arange(len(ids))
    for start, end, targets in stretches:
        for words, _, copy in targets:
            shares = start + np.arange(len(words)) * (end - start) // len(words)
            origins[source.tokens[copy : copy + len(words)]] = source.tokens[shares]
    origins = origins[found.origins]
    return found._replace(lengths=found.lengths[: len(lines)], origins=origins, places=tokens.starts[origins])


def _stretches(
    vocabulary: Vocabulary,
    codes: np.ndarray,
    tokens: Tokens,
    source: Source,
    edges: np.ndarray,
    constraints: Sequence[Sequence[Constraint]],
) -> tuple[Source, list[_Stretch]]:
    """The source is returned with one word for each token of a target, and for a stretch too long for a phrase."""
    words, guessed = source.words.copy(), source.guessed.copy()
    kept = (source.tokens < edges[len(constraints)]) | (np.diff(source.tokens, prepend=-1) > 0)
    fitting, line = [], len(constraints)
    for own, opening in zip(constraints, tokens.ends[edges].tolist(), strict=False):
        for start, end, targets in own:
            first, last = np.searchsorted(tokens.starts, [opening + start, opening + end]).tolist()
            lines, line = range(line, line + len(targets)), line + len(targets)
            if (tokens.starts[first], tokens.ends[last - 1]) != (opening + start, opening + end):
                continue
            fitting.append((first, last, lines))
            a, b = np.searchsorted(source.tokens, [first, last])
            guessed[a:b] = False
            if b - a > LONGEST_PHRASE:
                words[a], kept[a + 1 : b] = UNKNOWN, False
    source = Source(words[kept], source.tokens[kept], guessed[kept])
    ids, places = (
        word_ids(NUMPY, vocabulary, tokens),
        np.searchsorted(source.tokens, np.arange(edges[-1] + 1)),
    )

    def is_spelt(token: int) -> bool:
        word = ids[token]
        letters = vocabulary.letters[vocabulary.offsets[word] : vocabulary.offsets[word + 1]]
        same = to_text(letters) == to_text(codes[tokens.starts[token] : tokens.ends[token]])
        return word != UNKNOWN and same and vocabulary.joins[word] == tokens.joins[token]

    def target(line: int) -> _Target:
        own = range(edges[line] + 2, edges[line + 1])
        return _Target(ids[own.start : own.stop].tolist(), all(map(is_spelt, own)), places[own.start])

    return source, [_Stretch(places[a], places[b], list(map(target, lines))) for a, b, lines in fitting]


def _table(
    table: PhraseTable, spans: Spans, stretches: Sequence[_Stretch]
) -> tuple[PhraseTable, Spans, np.ndarray]:
    """The entries that the text may use, their spans, and a flag for each of their words that is to be copied."""
    size = spans.counts.shape[1]
    owners, ranks = NUMPY.spread(spans.counts.ravel())
    entries = spans.firsts.ravel()[owners] + ranks
    allowed = _allowed(table, entries, owners % size, owners % size + owners // size + 1, stretches, size)
    owners, entries = owners[allowed], entries[allowed]
    firsts = table.offsets[entries].astype(np.int64)
    sizes = table.offsets[entries + 1] - firsts
    phrase, place = NUMPY.spread(sizes)
    words, links = (NUMPY.take(each, firsts[phrase] + place) for each in (table.words, table.links))

    # A new entry takes its scores from the best of its span that is left, or else from the best that it had.
    added, new_words, new_links = [], list[int](), list[int]()
    for start, end, targets in stretches:
        span = (end - start - 1) * size + start
        own = entries[slice(*np.searchsorted(owners, [span, span + 1]))].tolist()
        model, listed = own[0] if own else spans.firsts.flat[span], [_words(table, each) for each in own]
        usual = _words(table, model) if spans.counts.flat[span] else []
        for target in targets:
            if not (target.spelt and target.words in listed):
                added.append((span, model, len(target.words)))
                new_words += _with_stand_ins(target.words, usual)
                new_links += range(target.copy - start, target.copy - start + len(target.words))
    copied = np.arange(len(words) + len(new_words)) >= len(words)
    columns = np.array(added, np.int64).reshape(-1, 3).T
    owners, entries, sizes = map(np.append, (owners, entries, sizes), columns)
    words, links = np.append(words, NUMPY.integers(new_words)), np.append(links, NUMPY.integers(new_links))

    order = np.lexsort((-NUMPY.take(table.estimates, entries), owners))
    phrase, place = NUMPY.spread(sizes[order])
    # The decoder reads past a phrase's end, and ignores what it finds there.
    places = np.append(NUMPY.totals(sizes)[order][phrase] + place, [0] * (LONGEST_PHRASE + ORDER))
    entries, counts = entries[order], np.bincount(owners, minlength=spans.counts.size)
    own_table = table._replace(
        scores=table.scores[entries],
        estimates=table.estimates[entries],
        backoffs=table.backoffs[entries],
        orientations=table.orientations[entries],
        offsets=NUMPY.totals(sizes[order]),
        words=words[places],
        links=links[places],
    )
    firsts = NUMPY.totals(counts)[:-1] * (counts > 0)
    return own_table, Spans(firsts.reshape(-1, size), counts.reshape(-1, size)), copied[places]


def _with_stand_ins(words: list[int], usual: list[int]) -> list[int]:
    """The language models read an unseen word as the one that it replaces, so the words around it stay in place."""
    if len(words) != len(usual):
        return words
    return [own if word == UNKNOWN else word for word, own in zip(words, usual, strict=True)]


def _allowed(
    table: PhraseTable,
    entries: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    stretches: Sequence[_Stretch],
    size: int,
) -> np.ndarray:
    inside, opening = np.zeros((2, size + 1), bool)
    for start, end, _ in stretches:
        inside[start + 1 : end], opening[start] = True, True
    allowed, before = ~inside[starts] & ~inside[ends], NUMPY.totals(opening)
    in_order = sorted(stretches, key=lambda stretch: stretch.start)
    for row in np.flatnonzero(allowed & (before[ends] > before[starts])).tolist():
        words = _words(table, entries[row])
        allowed[row] = all(
            _take_out(each, words) for each in in_order[before[starts[row]] : before[ends[row]]]
        )
    return allowed


def _take_out(stretch: _Stretch, words: list[int]) -> bool:
    """Whether `words` hold one of its targets, which is then blanked so that it cannot serve twice."""
    for wanted, spelt, _ in stretch.targets:
        for start in range(len(words) if spelt else 0):
            if words[start : start + len(wanted)] == wanted:
                words[start : start + len(wanted)] = [EDGE]
                return True
    return False


def _words(table: PhraseTable, entry: int) -> list[int]:
    return table.words[table.offsets[entry] : table.offsets[entry + 1]].tolist()
