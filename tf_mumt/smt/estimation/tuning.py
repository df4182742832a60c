"""Weights that raise the expected BLEU and chrF of n-best lists on held-out pairs (Smith and Eisner 2006)."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import optimize

from tf_mumt.smt.batches import translate_in_batches
from tf_mumt.smt.decoder.ngrams import extended, look_up
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.phrase_model import Translations, read_source
from tf_mumt.smt.decoder.search import Beam
from tf_mumt.smt.decoder.spans import phrase_keys
from tf_mumt.smt.decoder.tables import (
    DISCONTINUOUS,
    LOG_STEPS,
    LONGEST_PHRASE,
    MONOTONE,
    MULTIPLIER,
    ORDER,
    SWAP,
    UNKNOWN,
)
from tf_mumt.smt.decoder.tokenizer import alphabet, to_codes, tokenize
from tf_mumt.smt.estimation.features import FEATURES, PHRASE_FEATURES
from tf_mumt.smt.estimation.weighing import Unweighted
from tf_mumt.smt.monolingual.compiled_operations import COMPILED
from tf_mumt.smt.monolingual.key_index import compiled
from tf_mumt.smt.monolingual.kneser_ney import LanguageModel
from tf_mumt.smt.monolingual.texts import line_numbers
from tf_mumt.smt.settings import SETTINGS

BLEU_ORDER, CHRF_ORDER = 4, 6
ALTERNATIVES = 40
LEAST_SPREAD = 0.4  # a feature that hardly varies must not get a huge weight
_BEAM = Beam(size=8, pop_limit=32)
_BATCH_NODES = 200_000  # training has more memory to spare than translating


def tune(
    system: Unweighted,
    sources: Sequence[str],
    references: Sequence[str],
    start: np.ndarray,
    progress: Callable[[float], None] = lambda done: None,
) -> np.ndarray:
    """The best weights that were tried; `start` is among them."""
    system = _needed_for(system, sources)
    wanted = _Units(to_codes(references))
    totals = wanted.totals()
    rounds = SETTINGS.tuning_rounds
    pool: list[tuple[np.ndarray, ...]] = []
    weights, tried = start, []
    for number in range(rounds + 1):
        phrase_model, rows = system.weighed(weights)
        n, firsts = ALTERNATIVES if number < rounds else 1, []
        for lines, found in translate_in_batches(phrase_model, sources, _BEAM, n, COMPILED, (), _BATCH_NODES):
            statistics = _Units(found.codes).matches(wanted, np.repeat(lines, n))
            firsts.append(statistics[::n].sum(axis=0))
            pool.append((np.repeat(lines, n), features_of(system, rows, found), statistics))
        tried.append((_quality(np.sum(firsts, axis=0), totals)[0], weights))

        if number < rounds:
            owners, features, statistics = map(np.concatenate, zip(*pool, strict=True))
            weights = _minimise_risk(owners, features, statistics, totals, weights, start)
        progress((number + 1) / (rounds + 1))
    return max(tried, key=lambda each: each[0])[1]


def tune_on_lists(
    lists: Sequence[Sequence[str]], features: np.ndarray, references: Sequence[str], start: np.ndarray
) -> np.ndarray:
    """For reranking lists that stay as they are. `features` is [lines, translations, feature]."""
    wanted, lines = _Units(to_codes(references)), np.arange(len(lists)).repeat(features.shape[1])
    statistics = _Units(to_codes([text for texts in lists for text in texts])).matches(wanted, lines)
    rows = features.reshape(len(lines), -1).astype(np.float32)
    return _minimise_risk(lines, rows, statistics, wanted.totals(), start, start)


def _needed_for(system: Unweighted, sources: Sequence[str]) -> Unweighted:
    probe = system.select(np.arange(2)).weighed(np.zeros(len(FEATURES)))[0]
    text = np.append(read_source(NUMPY, probe, to_codes(sources))[2].words, UNKNOWN)
    keys = np.unique(phrase_keys([np.roll(text, -place) for place in range(LONGEST_PHRASE)]))
    return system.select(
        np.flatnonzero(keys.take(np.searchsorted(keys, system.pairs.keys), mode="clip") == system.pairs.keys)
    )


def features_of(system: Unweighted, rows: np.ndarray, found: Translations) -> np.ndarray:
    """[translation, feature]"""
    entries, starts, ends = (each.reshape(-1, each.shape[-1]) for each in found.derivations[:3])
    owner, step = np.nonzero(entries >= 0)
    pair, start, end = rows[entries[owner, step]], starts[owner, step], ends[owner, step]
    opens = np.append(True, owner[1:] != owner[:-1])
    begins = np.minimum.reduceat(start, np.flatnonzero(opens))[owner]
    last_end, last_start = (
        np.where(opens, begins, np.roll(end, 1)),
        np.where(opens, begins - 1, np.roll(start, 1)),
    )
    orientation = np.where(start == last_end, MONOTONE, np.where(end == last_start, SWAP, DISCONTINUOUS))
    own, count = system.pairs.features[:, pair].astype(np.float32), len(PHRASE_FEATURES)
    own[count + 3 :] = np.roll(own[count + 3 :], 1, axis=1)  # before a line stands the last one's line feed
    own[count:] *= np.tile(np.arange(3)[:, None] == orientation, (2, 1))
    columns = [np.bincount(owner, row) for row in own]
    columns += [_line_scores(model, found.words) for model in system.target[1:]]
    return np.stack([*columns, np.bincount(owner, np.abs(start - last_end))], axis=1).astype(np.float32)


def _line_scores(model: LanguageModel, text: np.ndarray) -> np.ndarray:
    symbols = model.ngrams.symbols[text].astype(np.int64)
    scores, keys = (model.unigrams + model.backoffs)[symbols], extended(0, symbols)
    for _ in range(1, ORDER):
        keys = extended(np.roll(keys, 1), symbols)
        scores += sum(look_up(NUMPY, model.ngrams, keys)) / LOG_STEPS
    return np.bincount(line_numbers(text), scores[1:])


class _Units:
    """Lines as tokens, and as characters other than spaces."""

    def __init__(self, codes: np.ndarray) -> None:
        tokens, characters = tokenize(NUMPY, alphabet(), codes), codes[codes != ord(" ")]
        self._kinds = (
            (tokens.keys >> 3, np.flatnonzero(codes[tokens.starts] == ord("\n")), BLEU_ORDER),
            (characters, np.flatnonzero(characters == ord("\n")), CHRF_ORDER),
        )

    def totals(self) -> np.ndarray:
        return np.concatenate([_ngram_counts(edges, order).sum(axis=0) for _, edges, order in self._kinds])

    def matches(self, references: "_Units", lines: np.ndarray) -> np.ndarray:
        """[line, matches of each order of both kinds, then n-grams of each]"""
        both = list(zip(self._kinds, references._kinds, strict=True))
        found = [_matches(*own[:2], *other, lines) for own, other in both]
        return np.hstack(
            [*found, *(_ngram_counts(edges, order) for _, edges, order in self._kinds)], dtype=np.float32
        )


def _ngram_counts(edges: np.ndarray, order: int) -> np.ndarray:
    return np.maximum(np.diff(edges)[:, None] - 1 - np.arange(order), 0)


@compiled
def _matches(
    units: np.ndarray,
    edges: np.ndarray,
    wanted: np.ndarray,
    wanted_edges: np.ndarray,
    order: int,
    lines: np.ndarray,
) -> np.ndarray:
    """Clipped counts of n-grams in common. They are hashed to so many cells that few collide."""
    found, cells = np.zeros((len(lines), order), np.int64), np.zeros((2, 2**16), np.int32)
    for row, line in enumerate(lines):
        if row == 0 or lines[row - 1] != line:
            cells[0] = 0
            for start in range(wanted_edges[line] + 1, wanted_edges[line + 1]):
                key = 0
                for place in range(start, min(start + order, wanted_edges[line + 1])):
                    key = (key + wanted[place] + 1) * MULTIPLIER
                    cells[0, key >> 48 & 2**16 - 1] += 1
        for change in (1, -1):
            for start in range(edges[row] + 1, edges[row + 1]):
                key = 0
                for place in range(start, min(start + order, edges[row + 1])):
                    key = (key + units[place] + 1) * MULTIPLIER
                    cell = key >> 48 & 2**16 - 1
                    cells[1, cell] += change
                    found[row, place - start] += change > 0 and cells[1, cell] <= cells[0, cell]
    return found


def _quality(statistics: np.ndarray, references: np.ndarray) -> tuple[float, np.ndarray]:
    """A mix of BLEU and chrF, and its gradient."""

    def of(rows: np.ndarray) -> np.ndarray:
        matches, totals = np.split(rows + 1e-3, 2, axis=1)
        precisions, words, characters = matches / totals, slice(BLEU_ORDER), slice(BLEU_ORDER, None)
        brevity = -np.logaddexp(0, 200 * (references[0] / totals[:, 0] - 1)) / 200
        bleu = np.exp(np.log(precisions[:, words]).mean(axis=1) + brevity)
        precision, recall = (
            precisions[:, characters].mean(axis=1),
            (matches / (references + 1e-3))[:, characters].mean(axis=1),
        )
        share = SETTINGS.chrf_share
        return 100 * ((1 - share) * bleu + share * 5 * precision * recall / (4 * precision + recall))

    values = of(
        statistics.astype(float) + np.vstack([np.zeros(len(statistics)), 1e-2 * np.eye(len(statistics))])
    )
    return values[0], (values[1:] - values[0]) / 1e-2


def _minimise_risk(
    lines: np.ndarray,
    features: np.ndarray,
    statistics: np.ndarray,
    references: np.ndarray,
    last: np.ndarray,
    start: np.ndarray,
) -> np.ndarray:
    rows = np.unique(
        lines << 40
        | np.rint(features @ np.sqrt(np.arange(2, 2 + len(last))) * 100).astype(np.int64) & 2**40 - 1,
        return_index=True,
    )[1]
    lines, features, statistics = lines[rows], features[rows], statistics[rows]
    firsts = np.flatnonzero(np.append(True, lines[1:] != lines[:-1]))
    line = NUMPY.owners(np.diff(np.append(firsts, len(lines))))
    features -= (np.add.reduceat(features, firsts) / np.bincount(line)[:, None])[line]
    spread = features.std(axis=0) + LEAST_SPREAD
    features /= spread
    # The lists say little of weights far from those that made them, and few lines say little at all.
    pull = SETTINGS.tuning_prior / len(firsts)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ (SETTINGS.tuning_sharpness * scaled).astype(np.float32)
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[line])
        odds /= np.add.reduceat(odds, firsts)[line]
        quality, slope = _quality(odds @ statistics, references)
        gains = statistics @ slope.astype(np.float32)
        gradient = (
            SETTINGS.tuning_sharpness
            * (odds * (gains - np.add.reduceat(odds * gains, firsts)[line]))
            @ features
        )
        step, drift = scaled - last * spread, scaled - start * spread
        penalty = SETTINGS.tuning_caution * step @ step + pull * drift @ drift
        return penalty - quality, 2 * (SETTINGS.tuning_caution * step + pull * drift) - gradient

    best = optimize.minimize(loss, last * spread, jac=True, method="L-BFGS-B", options={"maxiter": 30}).x
    return (best * np.linalg.norm(start * spread) / np.linalg.norm(best) / spread).astype(np.float32)
