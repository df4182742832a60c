"""The int8 network, from segments to their translations."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain

import numpy as np

from tf_mumt.config.model import ModelConfig
from tf_mumt.results import Alignment, Candidate
from tf_mumt.text.pieces import END, PLACEHOLDERS
from tf_mumt.text.segments import MID_WORD
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.alignment import align
from tf_mumt.translation.backends.lite.model import Finished, Ids, LiteModel
from tf_mumt.translation.backends.lite.runtime import Run
from tf_mumt.translation.backends.protocol import Guide

_WORDS = re.compile(" *[^ ]+| +")  # no piece reaches from one into the next


class LiteNetwork:
    def __init__(self, graph: Callable[[str], Run], settings: ModelConfig, vocabulary: Vocabulary) -> None:
        self._model = LiteModel(graph, settings.max_length)
        self._settings, self._vocabulary = settings, vocabulary

    def search(
        self, segments: Sequence[str], language: int, n: int, beam: int, batch_size: int
    ) -> list[list[Candidate]]:
        found = self._model.search(list(map(self._encode, segments)), language, beam, batch_size)
        return [list(map(self._candidate, row[:n])) for row in found]

    def guided(
        self, segments: Sequence[str], guides: Sequence[Guide], language: int, beam: int, batch_size: int
    ) -> list[list[Candidate]]:
        pieces = cache(self._pieces)  # a list's translations share most of their words

        def target(text: str) -> Ids:
            return self._fitted([*chain.from_iterable(map(pieces, _WORDS.findall(_spaced(text))))])

        targets = [list(map(target, guide.texts)) for guide in guides]
        found = self._model.guided(
            list(map(self._encode, segments)),
            guides,
            targets,
            self._vocabulary.joins,
            language,
            beam,
            batch_size,
        )
        return [list(map(self._candidate, row)) for row in found]

    def sample(
        self, segments: Sequence[str], language: int, keys: Sequence[str], temperature: float, batch_size: int
    ) -> list[list[Candidate]]:
        found = self._model.sample(list(map(self._encode, segments)), language, keys, temperature, batch_size)
        return [list(map(self._candidate, row)) for row in found]

    def score(
        self, sources: Sequence[str], targets: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        texts = list({*sources, *targets})
        ids = dict(zip(texts, self._vocabulary.encode(texts), strict=True))
        room = self._model.max_length - 1
        rows = [
            _shares(ids[source], ids[target], room) for source, target in zip(sources, targets, strict=True)
        ]
        totals = self._model.log_probabilities((pair for row in rows for pair in row), language)
        return [
            sum(totals[pair] for pair in row) / sum(len(target) for _, target in row) if row else 0.0
            for row in rows
        ]

    def align(self, source: str, translation: str, language: int) -> Alignment | None:
        if self._settings.projects("cross"):
            return None

        def attend(source: list[int], target: list[int]) -> np.ndarray:
            return self._model.cross_attention([(tuple(source), tuple(target))], language)[0]

        return align(attend, self._vocabulary, self._model.max_length, source, translation)

    def links(self, sources: Sequence[str], targets: Sequence[str], language: int) -> list[list[int]]:
        sides = (map(self._fitted, self._vocabulary.encode(side)) for side in (sources, targets))
        found = self._model.cross_attention(list(zip(*sides, strict=True)), language)
        return [weights[:-1].argmax(axis=1).tolist() for weights in found]

    def _fitted(self, ids: Sequence[int]) -> Ids:
        return (*ids[: self._model.max_length - 1], END)

    def _encode(self, segment: str) -> Ids:
        """The pieces that it had within its sentence."""
        return (*self._pieces(_spaced(segment)), END)

    def _pieces(self, text: str) -> list[int]:
        # Placeholders merge with nothing, so between two of them the ends are neither trimmed nor padded.
        return self._vocabulary.encode_one(PLACEHOLDERS[0] + text + PLACEHOLDERS[0])[2:-1]

    def _candidate(self, found: Finished) -> Candidate:
        return Candidate(self._vocabulary.spell(found.ids).strip(" "), found.log_probability, len(found.ids))


def _spaced(segment: str) -> str:
    return segment[1:] if segment.startswith(MID_WORD) else " " + segment


def _shares(source: list[int], target: list[int], room: int) -> list[tuple[Ids, Ids]]:
    """A pair longer than `room` is cut into equal shares of each side."""
    shares = -(-max(len(source), len(target)) // room)

    def share(ids: list[int], index: int) -> Ids:
        return (*ids[index * len(ids) // shares : (index + 1) * len(ids) // shares], END)

    return [(share(source, index), share(target, index)) for index in range(shares)]
