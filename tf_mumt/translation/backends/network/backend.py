"""The network, called from Python."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.results import Alignment, Candidate
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.alignment import align
from tf_mumt.translation.backends.network.graph import (
    COUNT,
    REAL,
    STRINGS,
    Candidates,
    Guides,
    NetworkGraph,
    Sources,
)
from tf_mumt.translation.backends.protocol import Guide

_SOURCES = Sources(STRINGS, tf.TensorSpec([None], tf.int32), tf.TensorSpec([None], tf.bool))
_GUIDES = Guides(
    tf.TensorSpec([None, None], tf.string),
    tf.TensorSpec([None, None]),
    tf.TensorSpec([None, 4]),
    tf.TensorSpec([None, None], tf.int32),
)


class KerasNetwork:
    """Each function is traced when first called, and follows any later change to the weights."""

    def __init__(self, model: EncoderDecoder, vocabulary: Vocabulary, max_length: int) -> None:
        self._model = model
        self._vocabulary = vocabulary
        graph = NetworkGraph(model, vocabulary, max_length)
        self._greedy, self._beam, self._guided, self._sample, self._score, self._links = (
            tf.function(function, input_signature=signature, autograph=False)
            for function, signature in [
                (graph.greedy, [_SOURCES, COUNT]),
                (graph.beam, [_SOURCES, COUNT, COUNT]),
                (graph.guided, [_SOURCES, COUNT, COUNT, _GUIDES]),
                (graph.sample, [_SOURCES, COUNT, STRINGS, REAL]),
                (graph.score, [STRINGS, STRINGS, _SOURCES.languages, COUNT]),
                (graph.links, [_SOURCES, STRINGS]),
            ]
        )

    def search(
        self, segments: Sequence[str], language: int, n: int, beam: int, batch_size: int
    ) -> list[list[Candidate]]:
        sources = _sources(segments, language)
        found = self._greedy(sources, batch_size) if beam == 1 else self._beam(sources, batch_size, beam)
        return _candidates(found, n)

    def guided(
        self, segments: Sequence[str], guides: Sequence[Guide], language: int, beam: int, batch_size: int
    ) -> list[list[Candidate]]:
        longest = max(len(guide.terms) for guide in guides)
        filled = (each._replace(terms=[*each.terms, *[0] * (longest - len(each.terms))]) for each in guides)
        columns = zip(zip(*filled, strict=True), _GUIDES, strict=True)
        given = Guides(*(tf.constant(column, spec.dtype) for column, spec in columns))
        return _candidates(self._guided(_sources(segments, language), batch_size, beam, given), beam)

    def sample(
        self, segments: Sequence[str], language: int, keys: Sequence[str], temperature: float, batch_size: int
    ) -> list[list[Candidate]]:
        sources = _sources(segments, language)
        return _candidates(self._sample(sources, batch_size, tf.constant(keys, tf.string), temperature), 1)

    def score(
        self, sources: Sequence[str], targets: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        texts, languages, _ = _sources(sources, language)
        return self._score(texts, tf.constant(targets, tf.string), languages, batch_size).numpy().tolist()

    def links(self, sources: Sequence[str], targets: Sequence[str], language: int) -> list[list[int]]:
        found = self._links(_sources(sources, language), tf.constant(targets, tf.string)).numpy()
        return [row[row >= 0].tolist() for row in found]

    def align(self, source: str, translation: str, language: int) -> Alignment | None:
        if self._model.settings.projects("cross"):
            return None

        def attend(source: list[int], target: list[int]) -> np.ndarray:
            return self._model.cross_attention(
                tf.constant([source]), tf.constant([target]), language
            ).numpy()[0]

        return align(attend, self._vocabulary, self._model.max_length, source, translation)


def _sources(segments: Sequence[str], language: int) -> Sources:
    languages, wanted = np.full(len(segments), language, np.int32), np.ones(len(segments), bool)
    return Sources(tf.constant(segments, tf.string), tf.constant(languages), tf.constant(wanted))


def _candidates(found: Candidates, n: int) -> list[list[Candidate]]:
    rows = zip(*(part.numpy()[:, :n].tolist() for part in found[:3]), strict=True)
    return [
        list(map(Candidate, map(bytes.decode, texts), totals, lengths)) for texts, totals, lengths in rows
    ]
