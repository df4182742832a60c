"""The one path from raw strings to raw strings, which evaluation, the console and the export all run."""

from collections.abc import Callable

import tensorflow as tf

from tf_mumt.config.settings import Config
from tf_mumt.decoding.beam import Finished, beam_search
from tf_mumt.decoding.greedy import Chooser, likeliest, scored_greedy
from tf_mumt.decoding.limits import output_limits, placeholder_counts
from tf_mumt.decoding.logit_processors import BANNED
from tf_mumt.decoding.sampling import sampler
from tf_mumt.decoding.stepper import Stepper, take_rows
from tf_mumt.inference.backends.network.batches import in_batches
from tf_mumt.export.saved_model.text_ops.pairs import cut_into_shares, protect_pairs
from tf_mumt.export.saved_model.requests import admit
from tf_mumt.export.saved_model.text_ops.restoring import restore
from tf_mumt.export.saved_model.text_ops.segments import Segments, cut_into_segments, join_segments
from tf_mumt.export.saved_model.text_ops.strings import normalise, rewrite
from tf_mumt.inference.backends.network.tokenizer import Tokenizer, padded_rows
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.text.pieces import PAD
from tf_mumt.text.vocabulary import Vocabulary

STRINGS = tf.TensorSpec([None], tf.string)
COUNT = tf.TensorSpec([], tf.int32)

# (stepper, limits, placeholders, the batch's places among the segments)
Search = Callable[[Stepper, tf.Tensor, tf.Tensor, tf.Tensor], Finished]
# Translations and their scores, both [rows, hypotheses], best first.
Hypotheses = tuple[tf.Tensor, tf.Tensor]


def build_graph(model: EncoderDecoder, vocabulary: Vocabulary, config: Config) -> tf.Module:
    """A module with `greedy`, `beam`, `sample` and `score`, each traced when first called."""
    path = _TextToText(model, Tokenizer(vocabulary), config)
    graph = tf.Module()
    # Flat variables and no Keras object: the C++ loader cannot find the variables of a tracked Keras model.
    graph.weights = [weight.value for weight in model.variables]
    graph.tokenizer = path.tokenizer
    for function, signature in [
        (path.greedy, [STRINGS, STRINGS, COUNT]),
        (path.beam, [STRINGS, STRINGS, COUNT, COUNT]),
        (path.sample, [STRINGS, STRINGS, COUNT, STRINGS, tf.TensorSpec([], tf.float32)]),
        (path.score, [STRINGS, STRINGS, COUNT, STRINGS]),
    ]:
        setattr(graph, function.__name__, tf.function(function, input_signature=signature, autograph=False))
    return graph


class _TextToText:
    def __init__(self, model: EncoderDecoder, tokenizer: Tokenizer, config: Config) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.config = config
        self._read = tf.function(self._read_request, input_signature=[STRINGS, STRINGS], autograph=False)

    def greedy(self, text: tf.Tensor, target_language: tf.Tensor, batch_size: tf.Tensor) -> Hypotheses:
        text, languages, segments = self._read(text, target_language)
        return self._translate(text, languages, segments, batch_size, 1, _single(lambda indices: likeliest))

    def beam(
        self, text: tf.Tensor, target_language: tf.Tensor, batch_size: tf.Tensor, width: tf.Tensor
    ) -> Hypotheses:
        def search(stepper: Stepper, limits: tf.Tensor, placeholders: tf.Tensor, _: tf.Tensor) -> Finished:
            return beam_search(stepper, limits, placeholders, width)

        text, languages, segments = self._read(text, target_language)
        return self._translate(text, languages, segments, batch_size, width, search)

    def sample(
        self,
        text: tf.Tensor,
        target_language: tf.Tensor,
        batch_size: tf.Tensor,
        seed: tf.Tensor,
        temperature: tf.Tensor,
    ) -> Hypotheses:
        text, languages, segments = self._read(text, target_language)
        keys = tf.strings.join([tf.gather(seed, segments.rows), segments.texts], " ")
        search = _single(lambda indices: sampler(tf.gather(keys, indices), temperature))
        return self._translate(text, languages, segments, batch_size, 1, search)

    def score(
        self, text: tf.Tensor, target_language: tf.Tensor, batch_size: tf.Tensor, translation: tf.Tensor
    ) -> tf.Tensor:
        columns, languages = admit([text, translation], target_language, self.config.languages)
        pair = protect_pairs(*(rewrite(normalise(column), ("\n", " ")) for column in columns))
        sides, rows = cut_into_shares(pair, self.tokenizer, self.config.model.max_length - 1)

        def work(indices: tf.Tensor, language: tf.Tensor) -> list[tf.Tensor]:
            source, target = (padded_rows(ids, *take_rows(stretches, indices)) for ids, *stretches in sides)
            return [tf.reduce_sum(self.model.log_probabilities(source, target, language), axis=1)]

        costs = tf.maximum(sides[0].lengths, 4 * sides[1].lengths)  # logits at every position at once
        zeros = tf.zeros_like(rows, tf.float32)
        (totals,) = in_batches(work, [zeros], costs > 0, tf.gather(languages, rows), costs, batch_size)
        return _mean(totals, tf.cast(sides[1].lengths + 1, tf.float32), rows, tf.size(text))

    def _read_request(
        self, text: tf.Tensor, target_language: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor, Segments]:
        (text,), languages = admit([text], target_language, self.config.languages)
        text = normalise(text)
        segments = cut_into_segments(text, self.tokenizer, self.config.model)
        return text, tf.gather(languages, segments.rows), segments

    def _translate(
        self,
        text: tf.Tensor,
        languages: tf.Tensor,
        segments: Segments,
        batch_size: tf.Tensor,
        width: tf.Tensor | int,
        search: Search,
    ) -> Hypotheses:
        def work(indices: tf.Tensor, language: tf.Tensor) -> list[tf.Tensor]:
            starts, lengths, first_spans = take_rows(
                (segments.starts, segments.lengths, segments.first_spans), indices
            )
            source = padded_rows(segments.ids, starts, lengths)
            limits, placeholders = (
                output_limits(source, self.config.model.max_length),
                placeholder_counts(source),
            )
            ids, scores = search(self.model.stepper(source, language), limits, placeholders, indices)
            found = scores > BANNED  # where a beam found too few, its best stands in
            ids = tf.where(tf.expand_dims(found, 2), ids, ids[:, :1])
            scores = tf.where(found, scores, scores[:, :1])
            pieces = tf.reduce_sum(tf.cast(tf.not_equal(ids, PAD), tf.float32), axis=2)
            translations = restore(ids, placeholders, first_spans, segments.spans, self.tokenizer)
            return [translations, scores * pieces, pieces]

        untranslated = tf.tile(tf.expand_dims(segments.texts, 1), [1, width])
        zeros = tf.zeros_like(untranslated, tf.float32)
        costs = (segments.lengths + 1) * width
        translations, totals, pieces = in_batches(
            work, [untranslated, zeros, zeros], segments.worded, languages, costs, batch_size
        )
        return join_segments(translations, segments, text), _mean(
            totals, pieces, segments.rows, tf.size(text)
        )


def _single(chooser: Callable[[tf.Tensor], Chooser]) -> Search:
    def search(stepper: Stepper, limits: tf.Tensor, placeholders: tf.Tensor, indices: tf.Tensor) -> Finished:
        ids, totals = scored_greedy(stepper, limits, placeholders, chooser(indices))
        pieces = tf.reduce_sum(tf.cast(tf.not_equal(ids, PAD), tf.float32), axis=1)
        return Finished(tf.expand_dims(ids, 1), tf.expand_dims(totals / pieces, 1))

    return search


def _mean(totals: tf.Tensor, pieces: tf.Tensor, rows: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """The log-probability of a piece, over all of each row's segments; 0 for a row with none."""
    return tf.math.divide_no_nan(
        *(tf.math.unsorted_segment_sum(part, rows, count) for part in (totals, pieces))
    )
