"""The vocabulary, as ops."""

from typing import NamedTuple

import tensorflow as tf
import tensorflow_text
from sentencepiece import SentencePieceNormalizer
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, PAD, PLACEHOLDERS, RESERVED
from tf_mumt.text.segments import MID_WORD
from tf_mumt.text.vocabulary import Vocabulary


class Stretches(NamedTuple):
    ids: tf.Tensor  # [pieces], end to end
    starts: tf.Tensor  # [stretches]
    lengths: tf.Tensor  # [stretches]


class Tokenizer(tf.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self._sentencepiece = tensorflow_text.SentencepieceTokenizer(_quiet(vocabulary.proto))
        self._spellings = tf.constant(vocabulary.spellings)

    def encode(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """All ids, end to end, and the index of the text that each came from."""
        ids = self._sentencepiece.tokenize(texts)
        positions = tf.range(tf.size(ids.values, tf.int64))
        return ids.values, tf.searchsorted(ids.row_splits[1:], positions, side="right")

    def encode_lines(self, texts: tf.Tensor, most: int) -> Stretches:
        ids = self._sentencepiece.tokenize(texts)
        splits = tf.cast(ids.row_splits, tf.int32)
        return Stretches(ids.values, splits[:-1], tf.minimum(splits[1:] - splits[:-1], most))

    def encode_segments(self, segments: tf.Tensor) -> Stretches:
        """The pieces that each segment had within its sentence."""
        spaced = tf.strings.regex_replace(" " + segments, f"^ {MID_WORD}", "")
        # Placeholders merge with nothing, so between two of them the ends are neither trimmed nor padded.
        ids = self._sentencepiece.tokenize(PLACEHOLDERS[0] + spaced + PLACEHOLDERS[0])
        splits = tf.cast(ids.row_splits, tf.int32)
        starts = splits[:-1] + 2  # a word start, then the placeholder
        return Stretches(ids.values, starts, splits[1:] - 1 - starts)

    def spell(self, ids: tf.Tensor) -> tf.Tensor:
        return tf.gather(self._spellings, ids)

    def decode(self, ids: tf.Tensor) -> tf.Tensor:
        """[..., length] becomes strings [...], less any half of a character that byte pieces spelt."""
        joined = tf.strings.reduce_join(self.spell(ids), axis=-1)
        return tf.strings.strip(tf.strings.unicode_transcode(joined, "UTF-8", "UTF-8", errors="ignore"))


def _quiet(proto: bytes) -> bytes:
    """The op logs to stderr, at any log level, if a model has no normalisation rule. This one never applies."""
    model = ModelProto.FromString(proto)
    rule = ModelProto.FromString(SentencePieceNormalizer(norm_map=[("\x01", " ")]).serialized_model_proto())
    model.normalizer_spec.precompiled_charsmap = rule.normalizer_spec.precompiled_charsmap
    return model.SerializeToString()


def is_placeholder(ids: tf.Tensor) -> tf.Tensor:
    return (ids >= FIRST_PLACEHOLDER) & (ids < RESERVED)


def padded_rows(ids: tf.Tensor, starts: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """Stretches of flat ids as the model takes them: [rows, length], each ending in END then PAD."""
    columns = tf.range(tf.reduce_max(lengths) + 1)
    lengths = tf.expand_dims(lengths, 1)
    inside = columns < lengths
    places = tf.where(inside, tf.expand_dims(starts, 1) + columns + 1, 0)
    rows = tf.gather(tf.pad(ids, [[1, 0]], constant_values=PAD), places)
    return tf.where(tf.equal(columns, lengths), END, rows)
