"""The SavedModel's path from raw strings to raw strings: `inference.pipeline`, as ops."""

from typing import NamedTuple

import tensorflow as tf

from tf_mumt.config.settings import Config
from tf_mumt.export.saved_model.requests import admit
from tf_mumt.export.saved_model.text_ops.pairs import protect_pairs
from tf_mumt.export.saved_model.text_ops.restoring import restore
from tf_mumt.export.saved_model.text_ops.segments import Segments, cut_into_segments, join_segments
from tf_mumt.export.saved_model.text_ops.strings import normalize_lines, rewrite
from tf_mumt.inference.backends.network.graph import (
    COUNT,
    REAL,
    STRINGS,
    Candidates,
    NetworkGraph,
    Sources,
    mean_scores,
)
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.vocabulary import Vocabulary

# Translations and their scores, both [rows, hypotheses], best first.
Hypotheses = tuple[tf.Tensor, tf.Tensor]


class Request(NamedTuple):
    texts: tf.Tensor  # [rows], normalised
    segments: Segments
    sources: Sources  # the segments, as an engine takes them


def build_graph(model: EncoderDecoder, vocabulary: Vocabulary, config: Config) -> tf.Module:
    """A module with `greedy`, `beam`, `sample` and `score`, each traced when first called."""
    path = _TextToText(model, vocabulary, config)
    graph = tf.Module()
    # Flat variables and no Keras object: the C++ loader cannot find the variables of a tracked Keras model.
    graph.weights = [weight.value for weight in model.variables]
    graph.tokenizer = path.network.tokenizer
    for function, signature in [
        (path.greedy, [STRINGS, STRINGS, COUNT]),
        (path.beam, [STRINGS, STRINGS, COUNT, COUNT]),
        (path.sample, [STRINGS, STRINGS, COUNT, STRINGS, REAL]),
        (path.score, [STRINGS, STRINGS, COUNT, STRINGS]),
    ]:
        setattr(graph, function.__name__, tf.function(function, input_signature=signature, autograph=False))
    return graph


class _TextToText:
    def __init__(self, model: EncoderDecoder, vocabulary: Vocabulary, config: Config) -> None:
        self.network = NetworkGraph(model, vocabulary, config.model.max_length)
        self.cutter = Cutter(vocabulary, config.model.max_length)
        self.config = config
        self._read = tf.function(self._read_request, input_signature=[STRINGS, STRINGS], autograph=False)

    def greedy(self, text: tf.Tensor, target_language: tf.Tensor, batch_size: tf.Tensor) -> Hypotheses:
        request = self._read(text, target_language)
        return _assemble(request, self.network.greedy(request.sources, batch_size))

    def beam(
        self, text: tf.Tensor, target_language: tf.Tensor, batch_size: tf.Tensor, width: tf.Tensor
    ) -> Hypotheses:
        request = self._read(text, target_language)
        return _assemble(request, self.network.beam(request.sources, batch_size, width))

    def sample(
        self,
        text: tf.Tensor,
        target_language: tf.Tensor,
        batch_size: tf.Tensor,
        seed: tf.Tensor,
        temperature: tf.Tensor,
    ) -> Hypotheses:
        request = self._read(text, target_language)
        keys = tf.strings.join([tf.gather(seed, request.segments.rows), request.segments.sources], " ")
        return _assemble(request, self.network.sample(request.sources, batch_size, keys, temperature))

    def score(
        self, text: tf.Tensor, target_language: tf.Tensor, batch_size: tf.Tensor, translation: tf.Tensor
    ) -> tf.Tensor:
        columns, languages = admit([text, translation], target_language, self.config.languages)
        sources, targets = protect_pairs(*(rewrite(normalize_lines(each), ("\n", " ")) for each in columns))
        return self.network.score(sources, targets, languages, batch_size)

    def _read_request(self, text: tf.Tensor, target_language: tf.Tensor) -> Request:
        (text,), languages = admit([text], target_language, self.config.languages)
        text = normalize_lines(text)
        segments = cut_into_segments(
            text, self.network.tokenizer, self.cutter, self.config.model.split_sentences
        )
        sources = Sources(segments.texts, tf.gather(languages, segments.rows), segments.worded)
        return Request(text, segments, sources)


def _assemble(request: Request, found: Candidates) -> Hypotheses:
    texts, segments, _ = request
    worded, sources = (tf.expand_dims(each, 1) for each in (segments.worded, segments.sources))
    translations = tf.where(worded, restore(found.texts, segments), sources)
    scores = mean_scores(found.log_scores, found.lengths, segments.rows, tf.size(texts))
    return join_segments(translations, segments, texts), scores
