"""The int8 network, from segments to their translations."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tf_mumt.results import Alignment, Candidate
from tf_mumt.text.pieces import END, PLACEHOLDERS
from tf_mumt.text.segments import MID_WORD
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.alignment import align
from tf_mumt.translation.backends.lite.forced import Ids, cross_attention, log_probabilities
from tf_mumt.translation.backends.lite.model import BATCH_PIECES, LiteModel, batches
from tf_mumt.translation.backends.lite.search import Finished, beam_search, greedy, lone_greedy, sampler

# (a batch of sources, their places among the segments) -> each one's hypotheses, best first
Search = Callable[[np.ndarray, list[int]], list[list[Finished]]]


class LiteNetwork:
    def __init__(self, model: LiteModel, vocabulary: Vocabulary) -> None:
        self._model, self._vocabulary = model, vocabulary

    def search(
        self, segments: Sequence[str], language: int, n: int, beam: int, batch_size: int
    ) -> list[list[Candidate]]:
        model = self._model

        def search(source: np.ndarray, places: list[int]) -> list[list[Finished]]:
            stepper = model.stepper(source, language, shortlisted=True)
            if beam == 1 and len(source) == 1:
                return [[lone_greedy(stepper, source, model.max_length)]]
            if beam == 1:
                return [[found] for found in greedy(stepper, source, model.max_length)]
            return [found[:n] for found in beam_search(stepper, source, model.max_length, beam)]

        return self._translate(segments, batch_size, beam, search)

    def sample(
        self, segments: Sequence[str], language: int, keys: Sequence[str], temperature: float, batch_size: int
    ) -> list[list[Candidate]]:
        def search(source: np.ndarray, places: list[int]) -> list[list[Finished]]:
            stepper = self._model.stepper(source, language)
            choose = sampler([keys[place] for place in places], temperature)
            return [[found] for found in greedy(stepper, source, self._model.max_length, choose)]

        return self._translate(segments, batch_size, 1, search)

    def score(
        self, sources: Sequence[str], targets: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        texts = list({*sources, *targets})
        ids = dict(zip(texts, self._vocabulary.encode(texts), strict=True))
        room = self._model.max_length - 1
        rows = [
            _shares(ids[source], ids[target], room) for source, target in zip(sources, targets, strict=True)
        ]
        totals = log_probabilities(self._model, (pair for row in rows for pair in row), language, batch_size)
        return [
            sum(totals[pair] for pair in row) / sum(len(target) for _, target in row) if row else 0.0
            for row in rows
        ]

    def align(self, source: str, translation: str, language: int) -> Alignment | None:
        if self._model.settings.projects("cross"):
            return None
        attend = partial(cross_attention, self._model, language=language)
        return align(attend, self._vocabulary, self._model.max_length, source, translation)

    def _translate(
        self, segments: Sequence[str], batch_size: int, width: int, search: Search
    ) -> list[list[Candidate]]:
        sources = list(map(self._encode, segments))
        candidates: list[list[Candidate]] = [[] for _ in sources]
        for batch in batches(sources, batch_size, BATCH_PIECES // width):
            found = search(self._model.padded([sources[place] for place in batch]), batch)
            for place, hypotheses in zip(batch, found, strict=True):
                candidates[place] = [
                    Candidate(self._decode(ids), total, len(ids)) for ids, total in hypotheses
                ]
        return candidates

    def _encode(self, segment: str) -> list[int]:
        """The pieces that it had within its sentence."""
        spaced = segment[1:] if segment.startswith(MID_WORD) else " " + segment
        # Placeholders merge with nothing, so between two of them the ends are neither trimmed nor padded.
        return [*self._vocabulary.encode_one(PLACEHOLDERS[0] + spaced + PLACEHOLDERS[0])[2:-1], END]

    def _decode(self, ids: list[int]) -> str:
        """Less any half of a character that byte pieces spelt."""
        return b"".join(map(self._vocabulary.spellings.__getitem__, ids)).decode(errors="ignore").strip(" ")


def _shares(source: list[int], target: list[int], room: int) -> list[tuple[Ids, Ids]]:
    """A pair longer than `room` is cut into equal shares of each side."""
    shares = -(-max(len(source), len(target)) // room)

    def share(ids: list[int], index: int) -> Ids:
        return (*ids[index * len(ids) // shares : (index + 1) * len(ids) // shares], END)

    return [(share(source, index), share(target, index)) for index in range(shares)]
