"""A trained network as the arrays of a lite file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tf_mumt.config.model import ModelConfig
from tf_mumt.decoding.constants import BANNED
from tf_mumt.export.lite.graph import RANGE, Graph, Ranges, Weights, logit_factors, quantized
from tf_mumt.export.lite.transformer import OUTPUT, Transformer
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import END, PAD
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.lite.model import LiteModel, batches, step_folder
from tf_mumt.translation.backends.lite.runtime import WEIGHTS, Read, Run, Runtime
from tf_mumt.translation.backends.lite.search import greedy, sampler

RANDOM_LENGTHS = (1, 2, 4, 8, 16, 32, 64)  # of lines of random pieces, which stand for unusual input
CALIBRATION_BATCH = 64


class TrainedNetwork(NamedTuple):
    settings: ModelConfig
    weights: Mapping[str, np.ndarray]  # by the names that checkpoints use
    vocabulary_mask: np.ndarray
    shortlist: Shortlist | None

    @classmethod
    def of(cls, model: EncoderDecoder) -> "TrainedNetwork":
        weights = {name: weight.numpy() for name, weight in model.named_weights().items()}
        return cls(model.settings, weights, model.vocabulary_mask, model.shortlist)


def in_int8(network: TrainedNetwork, vocabulary: Vocabulary, lines: Sequence[str]) -> dict[str, np.ndarray]:
    """The activations' ranges are those that translating `lines` into every language reaches."""
    runtime = MeasuringRuntime(network_arrays(network._replace(shortlist=None)).__getitem__)
    model = LiteModel(runtime, network.settings)
    rng = np.random.default_rng(0)
    written = np.flatnonzero(network.vocabulary_mask.any(axis=0))
    rows = [*vocabulary.encode(lines), *(rng.choice(written, length).tolist() for length in RANDOM_LENGTHS)]
    sources = [[*row[: network.settings.max_length - 1], END] for row in rows]
    for language in range(len(network.vocabulary_mask)):
        for batch in batches(sources, CALIBRATION_BATCH):
            source = model.padded([sources[index] for index in batch])
            choose = sampler([f"{language} {index}" for index in batch], 1.0)
            greedy(model.stepper(source, language), source, model.max_length, choose)
    return network_arrays(network, runtime.ranges)


def network_arrays(network: TrainedNetwork, ranges: Ranges | None = None) -> dict[str, np.ndarray]:
    """In float32 without `ranges`."""
    settings, weights, vocabulary_mask, shortlist = network
    stored, table = Weights(), weights["embedding/pieces"]

    def transformer(language: int = 0) -> Transformer:
        return Transformer(Graph(stored, ranges), settings, weights, language)

    arrays = {"encoder": transformer().encoder()}
    for language, covered in enumerate(vocabulary_mask):
        arrays[f"{language}/forced"] = transformer(language).forced(table[covered])
        softmaxes = [(False, covered)] + ([(True, shortlist.common[language])] if shortlist else [])
        for shortlisted, pieces in softmaxes:
            folder, rows = step_folder(language, shortlisted), table[pieces]
            arrays[f"{folder}/greedy"] = transformer(language).step(rows, True, shortlisted)
            arrays[f"{folder}/beam"] = transformer(language).step(rows, False, shortlisted)
            arrays[f"{folder}/loop"] = transformer(language).loop(rows, shortlisted)
    pieces, scales = quantized(table) if ranges else (table, np.ones_like(table[:, 0]))
    factors = logit_factors(pieces, scales, ranges[OUTPUT]) if ranges else np.stack([scales, 0 * scales])
    factors[1, PAD] = BANNED  # it fills the gaps in a shortlist
    return arrays | {
        "pieces": pieces,
        "piece_scales": scales,
        "logit_factors": factors,
        "languages": weights["embedding/languages"],
        "vocabulary_mask": vocabulary_mask,
        WEIGHTS: np.frombuffer(stored.content, np.uint8),
    }


class MeasuringRuntime(Runtime):
    """For graphs in float32, whose last outputs are ranges."""

    def __init__(self, read: Read) -> None:
        super().__init__(read)
        self.ranges: dict[str, float] = defaultdict(float)

    def function_of(self, session: Any) -> Run:
        run = super().function_of(session)
        outputs = [output.name for output in session.get_outputs()]
        measured = [output.removeprefix(RANGE) for output in outputs if output.startswith(RANGE)]
        own = len(outputs) - len(measured)

        def measuring(*inputs: np.ndarray) -> list[np.ndarray]:
            results = run(*inputs)
            for key, value in zip(measured, results[own:], strict=True):
                self.ranges[key] = max(self.ranges[key], float(value))
            return results[:own]

        return measuring
