"""The network's graphs, fed from NumPy.

Rounding to int8 turns the least difference in a sum into another translation. So a sentence is padded to a
length that depends on it alone, and each sum is then the same in any batch.
"""

from collections.abc import Iterator, Sequence, Sized
from itertools import groupby

import numpy as np

from tf_mumt.config.model import ModelConfig
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import PAD
from tf_mumt.translation.backends.lite.runtime import Runtime

PADDING_STEP = 8
BATCH_PIECES = 8_192  # of the sources, counted once for each hypothesis


def step_folder(language: int, shortlisted: bool) -> str:
    return f"{language}/{'shortlisted' if shortlisted else 'full'}"


def padded_length(row: Sized) -> int:
    return -(-len(row) // PADDING_STEP) * PADDING_STEP


def batches(rows: Sequence[Sized], most_rows: int, most_pieces: int = BATCH_PIECES) -> Iterator[list[int]]:
    """Row numbers, in groups of one padded length. Rows keep their order within a length."""
    lengths = list(map(padded_length, rows))
    for length, equal in groupby(sorted(range(len(rows)), key=lengths.__getitem__), lengths.__getitem__):
        group = list(equal)
        size = max(1, min(most_rows, most_pieces // length))
        size = -(-len(group) // -(-len(group) // size))  # as even as can be
        yield from (group[start : start + size] for start in range(0, len(group), size))


class LiteModel:
    """Ids are [batch, length]; each row ends in END, then PAD."""

    def __init__(self, runtime: Runtime, settings: ModelConfig, shortlist: Shortlist | None = None) -> None:
        self.runtime, self.settings, self.shortlist = runtime, settings, shortlist
        self.max_length = settings.max_length
        self.vocabulary_mask = runtime.read("vocabulary_mask")
        self.outputs = [np.flatnonzero(covered) for covered in self.vocabulary_mask]
        self._output_layer = [runtime.read("pieces"), *runtime.read("logit_factors")]  # rows, scales, biases
        # An input is the sum of a row of each, but for the encoder's, which has no language.
        self.pieces = self._output_layer[0] * runtime.read("piece_scales")[:, None] * settings.width**0.5
        self.languages = runtime.read("languages") * settings.width**0.5
        frequencies = 10_000.0 ** -np.linspace(0, 1, settings.width // 2, endpoint=False, dtype=np.float32)
        angles = np.arange(self.max_length, dtype=np.float32)[:, None] * frequencies
        self.positions = np.concatenate([np.sin(angles), np.cos(angles)], axis=1)

    def padded(self, rows: Sequence[Sequence[int]]) -> np.ndarray:
        """Rows of one padded length."""
        length = min(padded_length(rows[0]), self.max_length)
        return np.array([[*row, *[PAD] * (length - len(row))] for row in rows], np.int64)

    def encode(self, source: np.ndarray) -> list[np.ndarray]:
        """The source as the decoder attends to it: the scores' bias, then each block's keys and values."""
        x = self.pieces[source] + self.positions[: source.shape[1]]
        return self.runtime.graph("encoder")(x, (source != PAD).astype(np.float32))

    def stepper(self, source: np.ndarray, language: int, shortlisted: bool = False) -> "Stepper":
        """`shortlisted` applies if the model has a shortlist."""
        shortlist = self.shortlist if shortlisted else None
        if shortlist is None:
            pieces = np.broadcast_to(self.outputs[language], (len(source), len(self.outputs[language])))
            return Stepper(self, language, self.encode(source), [], pieces)
        own, common = _distinct(shortlist.likely[language][source].reshape(len(source), -1)), shortlist.common
        rows, scales, biases = (part.take(own, axis=0) for part in self._output_layer)
        output_layer = [rows.mT.copy(), scales[:, None], biases[:, None]]
        pieces = np.concatenate([common[language, None].repeat(len(source), axis=0), own], axis=1)
        return Stepper(self, language, self.encode(source), output_layer, pieces)


class Stepper:
    """A decoder that has read a batch of sources and is fed one piece at a time."""

    def __init__(
        self,
        model: LiteModel,
        language: int,
        context: list[np.ndarray],
        output_layer: list[np.ndarray],
        pieces: np.ndarray,
    ) -> None:
        self._model, self._language = model, model.languages[language]
        self._folder = step_folder(language, bool(output_layer))
        self._context, self._output_layer = context, output_layer
        self.pieces = pieces  # [batch, outputs], the vocabulary id of each; all reserved ids first
        settings = model.settings
        self._projects = settings.projects("decoder")
        slots = (settings.linformer.k or settings.max_length) if self._projects else 0
        empty = np.zeros(
            (len(pieces), 1, settings.heads, slots, settings.width // settings.heads), np.float32
        )
        pending = [np.zeros((len(pieces), 1, settings.width), np.float32)] * 2 if settings.convolution else []
        self._cache = [*pending, empty, empty] * settings.decoder_layers

    def step(self, tokens: np.ndarray, position: int) -> np.ndarray:
        """Log-probabilities [batch, hypotheses, outputs], after tokens [batch, hypotheses]."""
        x = self._model.pieces.take(tokens, axis=0)
        x += self._model.positions[position] + self._language
        counter = [np.array(position, np.int64)] if self._projects else []
        run = self._model.runtime.graph(f"{self._folder}/{'greedy' if tokens.shape[1] == 1 else 'beam'}")
        scores, *self._cache = run(x, *self._cache, *self._context, *counter, *self._output_layer)
        return scores

    def greedy_steps(self, allowed: np.ndarray, limit: int) -> np.ndarray:
        """A lone sentence's [steps, outputs]. `allowed` has each period's streak, then each reserved id's count."""
        model = self._model
        inputs = (
            model.pieces,
            model.positions[:limit] + self._language,
            self.pieces[0].astype(np.int64),
            allowed,
            np.array(limit, np.int64),
        )
        run = model.runtime.graph(f"{self._folder}/loop")
        return run(*self._cache, *self._context, *inputs, *self._output_layer)[0][:, 0, 0]

    def keep(self, sentences: np.ndarray, parents: np.ndarray | None = None) -> None:
        """Only these go on. `parents` [sentences, hypotheses] says which hypothesis each new one continues."""
        chosen = sentences if parents is None else (sentences[:, None], parents)
        self._cache = [each[chosen] for each in self._cache]
        if len(sentences) < len(self.pieces):
            self._context = [each[sentences] for each in self._context]
            self._output_layer = [each[sentences] for each in self._output_layer]
            self.pieces = self.pieces[sentences]


def _distinct(ids: np.ndarray) -> np.ndarray:
    """Each row's distinct ids, descending, then PAD."""
    ids = np.sort(ids, axis=1)
    ids[:, 1:][ids[:, 1:] == ids[:, :-1]] = PAD
    ids.sort(axis=1)
    return ids[:, ::-1][:, : max(2, np.count_nonzero(ids, axis=1).max())]
