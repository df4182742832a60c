"""The operations that `tf_mumt.formatting` is written in, in TensorFlow."""

from collections.abc import Callable, Sequence

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops import strings
from tf_mumt.export.saved_model.text_ops.arrays import TensorFlowOperations, read
from tf_mumt.export.saved_model.text_ops.segments import fence_spans
from tf_mumt.formatting.operations import Ragged, State, TextOperations
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.decoder.tables import Alphabet
from tf_mumt.smt.decoder.tokenizer import alphabet
from tf_mumt.text.rewriting import Rule


class TensorFlowTextOperations(TensorFlowOperations, TextOperations):
    def __init__(self) -> None:
        # As constants they would be stored once for each use.
        self.variables = [tf.Variable(table, trainable=False) for table in alphabet()]

    @property
    def letters(self) -> Alphabet:
        return Alphabet(*read(self.variables))

    def strings(self, texts: Sequence[str]) -> Array:
        return tf.constant(texts, tf.string)

    def where(self, condition: Array, *choices: Array) -> Array:
        return tf.where(
            condition, *(self.integers(each) if isinstance(each, int) else each for each in choices)
        )

    def loop(self, step: Callable[[Array, State], State], state: State, count: Array) -> State:
        def once(index: Array, state: State) -> tuple[Array, State]:
            return index + 1, step(index, state)

        shapes = tf.TensorShape([]), tf.nest.map_structure(lambda _: tf.TensorShape(None), state)
        return tf.while_loop(lambda index, _: index < count, once, (self.integers(0), state), shapes, 1)[1]

    def gather(self, values: Array, indices: Array) -> Array:
        return tf.raw_ops.GatherV2(params=values, indices=indices, axis=0)

    def scatter(self, values: Array, indices: Array, updates: Array) -> Array:
        return tf.tensor_scatter_nd_update(values, tf.expand_dims(indices, 1), updates)

    def argsort(self, keys: Array) -> Array:
        # Distinct, since the kernel may break ties either way.
        size = self.size(keys)
        return self.integers(tf.math.top_k(-(keys * size + self.range(size)), tf.size(keys)).indices)

    def sum_by(self, values: Array, groups: Array, count: Array) -> Array:
        return tf.math.unsorted_segment_sum(self.integers(values), groups, count)

    def max_by(self, values: Array, groups: Array, count: Array) -> Array:
        return tf.maximum(tf.math.unsorted_segment_max(values, groups, count), -1)

    def unique_ids(self, values: Array) -> Array:
        return tf.unique(values, tf.int64).idx

    def rewrite(self, texts: Array, *rules: Rule) -> Array:
        return strings.rewrite(texts, *rules)

    def normalize(self, texts: Array) -> Array:
        return strings.normalize_lines(texts)

    def fence_spans(self, texts: Array) -> Array:
        return fence_spans(texts)

    def matches(self, texts: Array, pattern: str) -> Array:
        return tf.strings.regex_full_match(texts, pattern)

    def split(self, texts: Array, separator: str) -> Ragged:
        indices, parts, _ = tf.raw_ops.StringSplitV2(input=texts, sep=separator)
        return Ragged(parts, indices[:, 0])

    def join(self, parts: Array, rows: Array, count: Array) -> Array:
        return strings.join(parts, rows, count)

    def to_codes(self, texts: Array) -> Ragged:
        splits, codes = tf.raw_ops.UnicodeDecode(input=texts, input_encoding="UTF-8")
        return Ragged(self.integers(codes), self.search(splits[1:], self.range(self.size(codes)) + 1))

    def from_codes(self, codes: Array, rows: Array, count: Array) -> Array:
        return tf.raw_ops.UnicodeEncode(
            input_values=tf.cast(codes, tf.int32),
            input_splits=self.row_splits(rows, count),
            output_encoding="UTF-8",
        )
