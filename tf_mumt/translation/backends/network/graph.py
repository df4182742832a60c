"""The network from segments to their translations, as ops. Python and the SavedModel both run these."""

from collections.abc import Callable
from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.beam import beam_search
from tf_mumt.decoding.constants import BANNED
from tf_mumt.decoding.greedy import scored_greedy
from tf_mumt.decoding.limits import output_limits, placeholder_counts
from tf_mumt.decoding.sampling import sampler
from tf_mumt.decoding.search import Finished
from tf_mumt.decoding.stepper import Stepper, take_rows
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.text.pieces import PAD
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.network.batches import cut_into_shares, in_batches
from tf_mumt.translation.backends.network.tokenizer import Tokenizer, padded_rows

STRINGS = tf.TensorSpec([None], tf.string)
COUNT = tf.TensorSpec([], tf.int32)
REAL = tf.TensorSpec([], tf.float32)

Given = tuple[Stepper, tf.Tensor, tf.Tensor]  # with the limits and the placeholders
Search = Callable[[Given, tf.Tensor], Finished]  # also takes the batch's places among the segments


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


class NetworkGraph:
    def __init__(self, model: EncoderDecoder, vocabulary: Vocabulary, max_length: int) -> None:
        self.model = model
        self.tokenizer = Tokenizer(vocabulary)
        self.max_length = max_length

    def greedy(self, sources: Sources, batch_size: tf.Tensor) -> Candidates:
        return self._translate(sources, batch_size, 1, lambda given, _: scored_greedy(*given))

    def beam(self, sources: Sources, batch_size: tf.Tensor, width: tf.Tensor) -> Candidates:
        return self._translate(sources, batch_size, width, lambda given, _: beam_search(*given, width))

    def sample(
        self, sources: Sources, batch_size: tf.Tensor, keys: tf.Tensor, temperature: tf.Tensor
    ) -> Candidates:
        def search(given: Given, indices: tf.Tensor) -> Finished:
            return scored_greedy(*given, sampler(tf.gather(keys, indices), temperature))

        return self._translate(sources, batch_size, 1, search, shortlisted=False)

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

    def _translate(
        self,
        sources: Sources,
        batch_size: tf.Tensor,
        width: tf.Tensor | int,
        search: Search,
        shortlisted: bool = True,
    ) -> Candidates:
        pieces, starts, lengths = self.tokenizer.encode_segments(sources.texts)

        def work(indices: tf.Tensor, language: tf.Tensor) -> list[tf.Tensor]:
            source = padded_rows(pieces, *take_rows((starts, lengths), indices))
            limits, placeholders = output_limits(source, self.max_length), placeholder_counts(source)
            stepper = self.model.stepper(source, language, shortlisted)
            ids, scores = search((stepper, limits, placeholders), indices)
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
