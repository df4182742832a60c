"""Each update's examples. They depend on the seed, the step and the stage, and never on the devices."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.config.settings import UNWANTED, Config
from tf_mumt.config.train import OBJECTIVES, WITH_LATENTS, Objective, Stage
from tf_mumt.model import objectives
from tf_mumt.model.batch import Batch, StepInput
from tf_mumt.model.objectives import Examples, Sentences
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.training.batches.prepared import OWN_SYNTHETIC, Kind, PreparedData
from tf_mumt.training.batches.sampled_softmax import SoftmaxSampler
from tf_mumt.training.batches.streams import LengthIndex, Stream, bucket_limits
from tf_mumt.training.handover import Shares, step_objectives

LEAST_SHARE = 1e-3  # so that there is always something to draw


class _Draw(NamedTuple):
    """Some rows of the global batch."""

    objective: Objective
    stream: Stream
    rows: np.ndarray
    latents: list[int]
    chance: np.ndarray  # [rows, 2, length]: the noise goes with the row, whichever worker reads it


class Batches:
    def __init__(self, data: PreparedData, config: Config, worker: int = 0, workers: int = 1) -> None:
        self._config = config
        self._worker, self._workers = worker, workers
        self._starts_word = data.vocabulary.starts_word()
        self._limits = bucket_limits(config.model.max_length)
        self._streams = _streams(data, self._limits)
        self._softmax = SoftmaxSampler(data, config.train.softmax_samples, not config.model.lexicon_bias)
        tags = config.languages
        self._priority = np.array([[1 if config.wants(a, b) else UNWANTED for b in tags] for a in tags])

    def step_input(
        self, step: int, stage: Stage, positions: dict[str, int], handed_over: Shares | None = None
    ) -> tuple[StepInput, int]:
        """As `draw`, with all else that `train_step` takes."""
        weights, shares = stage.objectives, None
        if stage.hand_over and self._streams["lexicon"] and (wanted := self._e_directions(weights)).any():
            shares = np.array(handed_over or 1.0) * (wanted > 0)
            em = sum(weights.get(name, 0) for name in WITH_LATENTS)
            most = em / (em + weights.get("lexicon", 0))
            weights = step_objectives(weights, np.average(shares, weights=wanted), step)
            shares = most * shares
        batch, pieces = self.draw(step, weights, positions, shares)
        listed = np.array([weights.get(name, 0) for name in OBJECTIVES], np.float32)
        seed = np.array([self._config.seed, step], np.int64)
        return StepInput(batch, listed, seed, self._softmax.sample(seed)), pieces

    def draw(
        self,
        step: int,
        weights: Mapping[Objective, float],
        positions: dict[str, int],
        shares: np.ndarray | None = None,
    ) -> tuple[Batch, int]:
        """This worker's rows, and the number of target pieces in all workers' rows. Moves `positions` on.

        `shares` [source, latent language] of the back-translations are the network's, and the rest the phrases'.
        """
        rng = np.random.default_rng([self._config.seed, step])
        weights = {name: weights[name] for name in OBJECTIVES if weights.get(name) and self._streams[name]}
        shares = np.clip(
            np.zeros(self._priority.shape) if shares is None else shares, LEAST_SHARE, 1 - LEAST_SHARE
        )
        latents = self._latent_languages(rng, shares.sum(axis=0))
        # One quantile of length serves every objective, so that their rows pad each other little.
        quantile = rng.random()
        fed = {name: streams for name in weights if (streams := self._open(name, latents))}
        if not fed:  # cross-translation alone, and the latent language is in every pair
            latents = list(range(len(self._config.languages)))
            fed = {name: self._open(name, latents) for name in weights}
        tokens_a_weight = (self._config.train.batch_tokens or 0) / sum(weights[name] for name in fed)

        parts, pieces, sharded = [], 0, 0
        for name, streams in fed.items():
            draws = list(
                self._draw_term(
                    name, streams, latents, shares, weights[name] * tokens_a_weight, quantile, rng, positions
                )
            )
            term_pieces = sum(map(_target_pieces, draws))
            pieces += sum(_target_pieces(draw) * max(len(draw.latents), 1) for draw in draws)
            for draw in draws:
                mine = slice((self._worker - sharded) % self._workers, None, self._workers)
                sharded += len(draw.rows)
                terms = self._examples(draw._replace(rows=draw.rows[mine], chance=draw.chance[mine]))
                parts += [_as_batch(examples, name, 1 / (len(terms) * term_pieces)) for examples in terms]
        return _concatenate(parts), pieces

    def _e_directions(self, weights: Mapping[Objective, float]) -> np.ndarray:
        """The priority of each that the E-step translates, or 0."""
        is_used = np.zeros(self._priority.shape, bool)
        for name in filter(weights.get, WITH_LATENTS):
            for stream in self._streams[name]:
                is_used[stream.languages[0], _other_languages(stream, range(len(is_used)))] = True
        return is_used * self._priority

    def _latent_languages(self, rng: np.random.Generator, shares: np.ndarray) -> list[int]:
        # A step's rows share them, so that the E-step decodes a few large batches and not many small ones.
        wanted = self._config.train.latent_languages
        odds = self._priority.max(axis=1) * shares
        count, is_even = len(odds), not (self._config.directions or np.ptp(odds))
        shuffled = (
            rng.permutation(count) if is_even else rng.choice(count, count, False, odds / odds.sum())
        ).tolist()
        return sorted(shuffled if wanted == "all" else shuffled[:wanted])

    def _open(self, objective: Objective, latents: Sequence[int]) -> list[Stream]:
        streams = self._streams[objective]
        return [s for s in streams if objective not in WITH_LATENTS or _other_languages(s, latents)]

    def _draw_term(
        self,
        objective: Objective,
        streams: Sequence[Stream],
        latents: Sequence[int],
        shares: np.ndarray,
        tokens: float,
        quantile: float,
        rng: np.random.Generator,
        positions: dict[str, int],
    ) -> Iterator[_Draw]:
        pieces = np.array([stream.index.pieces for stream in streams])  # [streams, buckets]
        totals = pieces.sum(axis=1, keepdims=True)
        odds = pieces / totals * (totals / totals.max()) ** (1 / self._config.train.temperature)
        odds[[stream.corpus.kind in ("synthetic", "labels") for stream in streams]] *= (
            SETTINGS.synthetic_weight
        )
        vias = [_other_languages(stream, latents) if objective in WITH_LATENTS else [] for stream in streams]
        for row, (stream, via) in enumerate(zip(streams, vias, strict=True)):
            source, target = stream.languages
            odds[row] *= self._priority[via or (slice(None) if source == target else source), target].max()
            if via or objective == "lexicon":
                odds[row] *= shares[source, via].max() if via else 1 - shares[target, source]
        bucket = int(
            np.searchsorted(np.cumsum(odds.sum(axis=0)), quantile * odds.sum() * (1 - 1e-9), "right")
        )
        mean_length = pieces[:, bucket].sum() / sum(stream.index.sizes[bucket] for stream in streams)
        rows = max(round(tokens / mean_length / max(*map(len, vias), 1)), 1)
        counts = rng.multinomial(rows, odds[:, bucket] / odds[:, bucket].sum()).tolist()
        for stream, via, count in zip(streams, vias, counts, strict=True):
            if count:
                key = f"{stream.name}/{bucket}"
                start = positions.get(key, 0)
                positions[key] = start + count
                chosen = stream.rows(bucket, start, count, self._config.seed)
                yield _Draw(objective, stream, chosen, via, rng.random((count, 2, self._limits[bucket])))

    def _examples(self, draw: _Draw) -> list[Examples]:
        corpus = draw.stream.corpus
        x, y = (
            Sentences(corpus.text.read(draw.rows, side), corpus.languages[side])
            for side in (draw.stream.source, draw.stream.target)
        )
        match draw.objective:
            case "back_translation":
                return [objectives.back_translation(x, via) for via in draw.latents]
            case "cross_translation":
                return [objectives.cross_translation(x, y, via) for via in draw.latents]
            case "supervised":
                return [objectives.supervised(x, y)]
            case "mass":
                return [objectives.mass(x, draw.chance[:, 0, 0])]
            case "lexicon":
                return [objectives.lexicon(x, y, self._starts_word, draw.chance, self._config.train.noise)]


def _streams(data: PreparedData, limits: np.ndarray) -> dict[Objective, list[Stream]]:
    streams: dict[Objective, list[Stream]] = {name: [] for name in OBJECTIVES}
    with_text = {corpus.languages[0] for corpus in data.corpora if corpus.kind == "monolingual"}
    for corpus in data.corpora:
        index = LengthIndex(corpus, limits)
        made: dict[Kind, Objective] = {OWN_SYNTHETIC: "lexicon", "labels": "supervised"}
        uses = [(made[corpus.kind], 0, 1)] if corpus.kind in made else []
        for side, language in enumerate(corpus.languages):
            if corpus.kind == "monolingual" or (corpus.kind == "parallel" and language not in with_text):
                uses += [("back_translation", side, side), ("mass", side, side)]
            if corpus.kind in ("parallel", "synthetic"):
                uses.append(("supervised", side, 1 - side))
                if corpus.kind == "parallel" and len(data.vocabulary_mask) > 2:
                    uses.append(("cross_translation", side, 1 - side))
        for name, source, target in uses:
            streams[name].append(Stream(name, corpus, source, target, index))
    return streams


def _other_languages(stream: Stream, latents: Sequence[int]) -> list[int]:
    return [language for language in latents if language not in stream.languages]


def _target_pieces(draw: _Draw) -> int:
    lengths = draw.stream.corpus.text.lengths_of(draw.rows, draw.stream.target)
    return int((objectives.masked_length(lengths) if draw.objective == "mass" else lengths).sum())


def _as_batch(examples: Examples, objective: Objective, weight: float) -> Batch:
    def column(value: int | np.ndarray) -> np.ndarray:
        return np.full(len(examples.source), value, np.int32)

    return Batch(
        source=examples.source,
        target=examples.target.ids,
        language=column(examples.target.language),
        via=column(examples.via),
        offset=column(examples.offset),
        objective=column(OBJECTIVES.index(objective)),
        sample_weight=np.full(len(examples.source), weight, np.float32),
    )


def _concatenate(parts: Sequence[Batch]) -> Batch:
    def stacked(blocks: Sequence[np.ndarray]) -> np.ndarray:
        ids = np.zeros((sum(map(len, blocks)), max(1, *(block.shape[1] for block in blocks))), np.int32)
        row = 0
        for block in blocks:
            ids[row : row + len(block), : block.shape[1]] = block
            row += len(block)
        return ids

    columns = zip(*parts, strict=True)
    return Batch(*(stacked(blocks) if blocks[0].ndim == 2 else np.concatenate(blocks) for blocks in columns))
