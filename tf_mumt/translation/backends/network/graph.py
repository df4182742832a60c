"""The network from segments to their translations, as ops. Python and the SavedModel both run these."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.beam import beam_search
from tf_mumt.decoding.constants import BANNED
from tf_mumt.decoding.greedy import scored_greedy
from tf_mumt.decoding.guiding import Guide
from tf_mumt.decoding.limits import output_limits, placeholder_counts
from tf_mumt.decoding.sampling import sampler
from tf_mumt.decoding.search import Finished
from tf_mumt.decoding.stepper import take_rows
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.text.pieces import END, PAD
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.network.batches import cut_into_shares, in_batches
from tf_mumt.translation.backends.network.tokenizer import Tokenizer, padded_rows
from tf_mumt.translation.limits import DEFAULT_BATCH_SIZE

STRINGS = tf.TensorSpec([None], tf.string)
COUNT = tf.TensorSpec([], tf.int32)
REAL = tf.TensorSpec([], tf.float32)

# (source ids, the target language, the batch's places among the segments) -> its hypotheses
Search = Callable[[tf.Tensor, tf.Tensor, tf.Tensor], Finished]


class Sources(NamedTuple):
    """Each is [segments]."""

    texts: tf.Tensor
    languages: tf.Tensor  # to translate into
    wanted: tf.Tensor  # false for one to pass over


class Candidates(NamedTuple):
    """`protocol.Candidate`, each field [segments, n], best first. Empty or 0 for a segment not wanted."""

    texts: tf.Tensor
    log_scores: tf.Tensor
    lengths: tf.Tensor
    links: tf.Tensor  # a string each, with a link for a code point


class Guides(NamedTuple):
    """`protocol.Guide`, for all segments."""

    texts: tf.Tensor  # [segments, n]
    posteriors: tf.Tensor  # [segments, n]
    weights: tf.Tensor  # [segments, 4]
    terms: tf.Tensor  # int32 [segments, up to the longest's pieces]


class NetworkGraph:
    def __init__(self, model: EncoderDecoder, vocabulary: Vocabulary, max_length: int) -> None:
        self.model = model
        self._vocabulary = vocabulary
        self.tokenizer = Tokenizer(vocabulary)
        self.max_length = max_length

    def greedy(self, sources: Sources, batch_size: tf.Tensor) -> Candidates:
        def search(source: tf.Tensor, language: tf.Tensor, _: tf.Tensor) -> Finished:
            return scored_greedy(self.model.stepper(source, language, shortlisted=True), *self._rules(source))

        return self._translate(sources, batch_size, 1, search)

    def beam(self, sources: Sources, batch_size: tf.Tensor, width: tf.Tensor) -> Candidates:
        def search(source: tf.Tensor, language: tf.Tensor, _: tf.Tensor) -> Finished:
            stepper = self.model.stepper(source, language, shortlisted=True)
            return beam_search(stepper, *self._rules(source), width)

        return self._translate(sources, batch_size, width, search)

    def guided(self, sources: Sources, batch_size: tf.Tensor, width: tf.Tensor, guides: Guides) -> Candidates:
        pieces, *flat = self.tokenizer.encode_segments(tf.reshape(guides.texts, [-1]))
        starts, lengths = (tf.reshape(each, tf.shape(guides.texts)) for each in flat)
        lengths = tf.minimum(lengths, self.max_length - 1)

        def search(source: tf.Tensor, language: tf.Tensor, indices: tf.Tensor) -> Finished:
            stretches, posteriors, weights, terms = take_rows(((starts, lengths), *guides[1:]), indices)
            targets = padded_rows(pieces, *(tf.reshape(each, [-1]) for each in stretches))
            targets = tf.reshape(targets, [tf.size(indices), tf.shape(posteriors)[1], -1])
            length = tf.shape(source)[1]
            terms = tf.pad(terms, [[0, 0], [0, length]])[:, :length]
            guide = Guide(targets, posteriors, weights, terms, tf.gather(self._vocabulary.joins, source))
            stepper = self.model.stepper(source, language, guide=guide)
            return beam_search(stepper, *self._rules(source), width, normalised=False)

        return self._translate(sources, batch_size, width, search)

    def sample(
        self, sources: Sources, batch_size: tf.Tensor, keys: tf.Tensor, temperature: tf.Tensor
    ) -> Candidates:
        def search(source: tf.Tensor, language: tf.Tensor, indices: tf.Tensor) -> Finished:
            choose = sampler(tf.gather(keys, indices), temperature)
            return scored_greedy(self.model.stepper(source, language), *self._rules(source), choose)

        return self._translate(sources, batch_size, 1, search)

    def score(
        self, sources: tf.Tensor, targets: tf.Tensor, languages: tf.Tensor, batch_size: tf.Tensor
    ) -> tf.Tensor:
        sides, rows = cut_into_shares([sources, targets], self.tokenizer, self.max_length - 1)

        def work(indices: tf.Tensor, language: tf.Tensor) -> list[tf.Tensor]:
            source, target = (padded_rows(ids, *take_rows(stretches, indices)) for ids, *stretches in sides)
            return [tf.reduce_sum(self.model.log_probabilities(source, target, language), axis=1)]

        costs = tf.maximum(sides[0].lengths, 4 * sides[1].lengths)  # logits at every position at once
        zeros = tf.zeros_like(rows, tf.float32)
        (totals,) = in_batches(work, [zeros], costs > 0, tf.gather(languages, rows), costs, batch_size)
        return mean_scores(totals, tf.cast(sides[1].lengths + 1, tf.float32), rows, tf.size(sources))

    def links(self, sources: Sources, targets: tf.Tensor) -> tf.Tensor:
        """For each piece of each wanted target, its source piece: [segments, max_length - 1], then -1."""
        room = self.max_length - 1
        sides = [self.tokenizer.encode_lines(each, room) for each in (sources.texts, targets)]

        def work(indices: tf.Tensor, language: tf.Tensor) -> list[tf.Tensor]:
            source, target = (padded_rows(ids, *take_rows(stretches, indices)) for ids, *stretches in sides)
            links = tf.argmax(self.model.cross_attention(source, target, language), 2, tf.int32)
            links = tf.where(tf.not_equal(target, PAD) & tf.not_equal(target, END), links, -1)[:, :-1]
            return [tf.pad(links, [[0, 0], [0, room - tf.shape(links)[1]]], constant_values=-1)]

        costs, blank = 4 * (sides[1].lengths + 1), tf.fill([tf.size(targets), room], -1)
        return in_batches(work, [blank], sources.wanted, sources.languages, costs, DEFAULT_BATCH_SIZE)[0]

    def _rules(self, source: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        return output_limits(source, self.max_length), placeholder_counts(source)

    def _translate(
        self, sources: Sources, batch_size: tf.Tensor, width: tf.Tensor | int, search: Search
    ) -> Candidates:
        pieces, starts, lengths = self.tokenizer.encode_segments(sources.texts)

        def work(indices: tf.Tensor, language: tf.Tensor) -> list[tf.Tensor]:
            source = padded_rows(pieces, *take_rows((starts, lengths), indices))
            ids, scores = search(source, language, indices)
            found = scores > BANNED  # where a beam found too few, its best stands in
            ids = tf.where(tf.expand_dims(found, 2), ids, ids[:, :1])
            scores = tf.where(found, scores, scores[:, :1])
            written = tf.reduce_sum(tf.cast(tf.not_equal(ids, PAD), tf.float32), axis=2)
            return [self.tokenizer.decode(ids), scores, written]

        shape = [tf.size(sources.texts), width]
        blank = [tf.fill(shape, ""), tf.zeros(shape), tf.zeros(shape)]
        costs = (lengths + 1) * width
        texts, totals, sizes = in_batches(work, blank, sources.wanted, sources.languages, costs, batch_size)
        return Candidates(texts, totals, sizes, blank[0])


def mean_scores(totals: tf.Tensor, lengths: tf.Tensor, rows: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """The log-probability of a piece, over all of each row's segments; 0 for a row with none."""
    return tf.math.divide_no_nan(
        *(tf.math.unsorted_segment_sum(part, rows, count) for part in (totals, lengths))
    )
