"""Smaller tables, by relative entropy (after Zens et al. 2012).

A source phrase is worth its probability, times how far its best translation is from what its parts would give.
"""

from dataclasses import replace

import numpy as np

from tf_mumt.smt.decoder.ngrams import extended, look_up, scrambled
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.packed_tables import packed, unpacked
from tf_mumt.smt.decoder.packing import HighBits
from tf_mumt.smt.decoder.tables import (
    LOG_STEPS,
    LONGEST_PHRASE,
    MULTIPLIER,
    ORDER,
    WEIGHT_STEPS,
    LanguageModels,
    NGrams,
    PhraseTable,
)
from tf_mumt.smt.quantisation import quantised_ngrams, quantised_table
from tf_mumt.smt.translator import PhraseTranslator

NONE = -1
LEAST_WORTH = -7.5  # a logarithm
# A phrase whose parts are further behind than this always stays, however rare: it may be from a word list.
MOST_REGRET = 3.0
# How far an entry may be behind its phrase's best. A word's matter more, since nothing shorter stands in for them.
WORD_THRESHOLD, PHRASE_THRESHOLD = 5.0, 2.0


def pruned(phrases: PhraseTranslator) -> PhraseTranslator:
    """Without the entries that add least, and with coarser features and shorter hashes. It can only translate."""

    def small(table: PhraseTable, source_model: NGrams) -> PhraseTable:
        table = packed(quantised_table(selected(table, _worth_keeping(table, source_model))))
        return table._replace(keys=HighBits.of(table.keys))

    return replace(
        phrases,
        models={tag: LanguageModels(*map(quantised_ngrams, each)) for tag, each in phrases.models.items()},
        tables={
            direction: small(unpacked(table), phrases.models[direction[0]].words)
            for direction, table in phrases.tables.items()
        },
    )


def _worth_keeping(table: PhraseTable, source_model: NGrams) -> np.ndarray:
    """A flag for each entry."""
    words = source_words(table.keys[:-1], len(table.identical))
    counts = np.diff(table.firsts[:-1])
    behind = (
        table.estimates[table.firsts[:-2]].repeat(counts) - table.estimates.astype(np.float32)
    ) / WEIGHT_STEPS
    regrets = _regrets(table, words, behind)
    # Most phrases were seen once, so the model overrates their differences. Many entries show a common one.
    frequencies = _log_probabilities(source_model, words) / 2 + np.log(counts)
    kept = (regrets > MOST_REGRET) | (frequencies + np.log(regrets + 0.1) >= LEAST_WORTH)
    thresholds = np.where(words[1] == NONE, WORD_THRESHOLD, PHRASE_THRESHOLD)
    return kept.repeat(counts) & (behind <= thresholds.repeat(counts))


def _power(exponent: int) -> int:
    return (pow(MULTIPLIER, exponent, 2**64) + 2**63) % 2**64 - 2**63


def source_words(keys: np.ndarray, vocabulary_size: int) -> np.ndarray:
    """[place, phrase], padded with NONE. A table holds only hashes, but a phrase's hash is that of its prefix or
    suffix but for one small term. A phrase with neither in the table stays unknown."""
    words = np.full((LONGEST_PHRASE, len(keys)), NONE, np.int32)
    unknown = np.arange(len(keys))
    shorter_keys, shorter = np.zeros(1, np.int64), np.zeros((0, 1), np.int32)
    for length in range(1, LONGEST_PHRASE + 1):
        for at_end, factors in ((True, (_power(-1), 1)), (False, (_power(-length),) * 2)):
            wanted, rests = keys[unknown] * factors[0], shorter_keys * factors[1]
            order, by_size = np.argsort(rests), np.argsort(wanted)
            nearest = np.empty(len(wanted), np.int64)
            nearest[by_size] = order[np.searchsorted(rests[order], wanted[by_size]) - 1]
            word = wanted - rests[nearest] - 1
            found = (word >= 0) & (word < vocabulary_size)
            parts = [shorter[:, nearest[found]], word[None, found]]
            words[:length, unknown[found]] = np.concatenate(parts if at_end else parts[::-1])
            unknown = unknown[~found]
        if length == 1:
            shorter = np.arange(vocabulary_size, dtype=np.int32)[None]
            shorter_keys = extended(0, np.arange(vocabulary_size))
        else:
            rows = (words >= 0).sum(axis=0) == length
            shorter_keys, shorter = keys[rows], words[:length, rows]
            if not len(shorter_keys):
                break
    return words


def _key(words: np.ndarray, first: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray:
    keys = np.zeros(words.shape[1], np.int64)
    for place, row in enumerate(words):
        keys = np.where((place >= first) & (place < stop), extended(keys, row), keys)
    return keys


def _log_probabilities(model: NGrams, words: np.ndarray) -> np.ndarray:
    """Words are numbered by frequency, so Zipf's law stands in for the unigrams, which are not stored."""
    total = -(np.log(words + 3.0, dtype=np.float32) + 2.5).sum(axis=0, where=words >= 0)
    for start in range(len(words) - 1):
        rows = np.flatnonzero(words[start + 1] >= 0)
        keys = extended(0, words[start, rows].astype(np.int64))
        total[rows] -= 1
        for end in range(start + 1, min(start + ORDER, len(words))):
            reaching = words[end, rows] >= 0
            rows = rows[reaching]
            keys = extended(keys[reaching], words[end, rows])
            total[rows] += look_up(NUMPY, model, keys)[0] / LOG_STEPS
    return total


def _regrets(table: PhraseTable, sources: np.ndarray, behind: np.ndarray) -> np.ndarray:
    """By source phrase: how far the two entries that make up its best one are behind their own rivals."""
    firsts, offsets = table.firsts[:-2], table.offsets.astype(np.int64)
    sizes = np.diff(offsets)
    targets = np.stack([table.words[offsets[:-1] + place] for place in range(LONGEST_PHRASE)])
    owners = NUMPY.owners(np.diff(table.firsts[:-1]))
    pairs = scrambled(NUMPY, table.keys[owners]) + _key(targets, 0, sizes)
    order = np.argsort(pairs)
    pairs, behind = pairs[order], behind[order]

    def regret(source: np.ndarray, target: np.ndarray) -> np.ndarray:
        wanted = scrambled(NUMPY, source) + target
        by_size, places = np.argsort(wanted), np.empty(len(wanted), np.int64)
        places[by_size] = np.searchsorted(pairs, wanted[by_size]).clip(max=len(pairs) - 1)
        return np.where(pairs[places] == wanted, behind[places], np.inf)

    lengths, regrets = (sources >= 0).sum(axis=0), np.full(len(firsts), np.inf, np.float32)
    for split in range(1, LONGEST_PHRASE):
        rows = np.flatnonzero(lengths > split)
        source, target, size = sources[:, rows], targets[:, firsts[rows]], sizes[firsts[rows]]
        places = np.arange(LONGEST_PHRASE)[:, None]
        cut = ((table.links[offsets[firsts[rows]] + places] < split) & (places < size)).sum(axis=0)
        left = regret(_key(source, 0, split), _key(target, 0, cut))
        right = regret(_key(source, split, lengths[rows]), _key(target, cut, size))
        regrets[rows] = np.minimum(regrets[rows], left + right)
    return regrets


def selected(table: PhraseTable, entries: np.ndarray) -> PhraseTable:
    """Of a plain table, the flagged entries."""
    counts, sizes = np.diff(NUMPY.totals(entries)[table.firsts[:-1]]), np.diff(table.offsets)
    words = np.append(np.repeat(entries, sizes), np.ones(len(table.words) - int(table.offsets[-1]), bool))
    return table._replace(
        keys=table.keys[np.append(counts > 0, True)],
        firsts=NUMPY.totals(np.append(counts[counts > 0], 0)).astype(np.int32),
        scores=table.scores[entries],
        estimates=table.estimates[entries],
        backoffs=table.backoffs[entries],
        orientations=table.orientations[entries],
        offsets=NUMPY.totals(sizes[entries]).astype(np.int32),
        words=table.words[words],
        links=table.links[words],
    )
