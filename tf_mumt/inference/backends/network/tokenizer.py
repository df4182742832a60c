"""The vocabulary, as ops."""

import numpy as np
import regex
import tensorflow as tf
import tensorflow_text
from sentencepiece import SentencePieceNormalizer
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from tf_mumt.text.sentences import STOPS, UNSPACED_STOPS
from tf_mumt.export.saved_model.text_ops.strings import FENCE
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, PAD, RESERVED
from tf_mumt.text.vocabulary import WORD_START, Vocabulary

_BYTE = regex.compile(r"<0x([0-9A-F]{2})>")
_ENDS_SENTENCE = regex.compile(rf"""[{STOPS}{UNSPACED_STOPS}][\p{{Pe}}\p{{Pf}}"']*$""")
_ENDS_CLAUSE = regex.compile(r"\p{Terminal_Punctuation}$")


class Tokenizer(tf.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self._sentencepiece = tensorflow_text.SentencepieceTokenizer(_quiet(vocabulary.proto))
        pieces = vocabulary.pieces()
        spellings = [b""] * RESERVED + [_spelling(piece) for piece in pieces[RESERVED:]]
        self._spellings = tf.constant(spellings)

        inside_character = np.array([b"\x80" <= spelling[:1] < b"\xc0" for spelling in spellings])
        self._opens = tf.constant(np.where(inside_character, -1, vocabulary.starts_word()), tf.float32)
        closes = [2 if _ENDS_SENTENCE.search(piece) else bool(_ENDS_CLAUSE.search(piece)) for piece in pieces]
        self._closes = tf.constant(np.array(closes), tf.float32)

    def encode(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """All ids, end to end, and the index of the text that each came from."""
        ids = self._sentencepiece.tokenize(texts)
        positions = tf.range(tf.size(ids.values, tf.int64))
        return ids.values, tf.searchsorted(ids.row_splits[1:], positions, side="right")

    def spell(self, ids: tf.Tensor) -> tf.Tensor:
        """Each piece's bytes; none for a reserved piece."""
        return tf.gather(self._spellings, ids)

    def seams(self, ids: tf.Tensor) -> tf.Tensor:
        """How good a cut before each piece is: 3 between sentences, 2 clauses, 1 words, 0 or less within."""
        opens = tf.gather(self._opens, ids)
        closed = tf.gather(self._closes, tf.pad(ids, [[1, 0]])[:-1])
        return tf.where(opens < 0, -100.0, opens * (1 + closed))


def _quiet(proto: bytes) -> bytes:
    """The op logs to stderr, at any log level, if a model has no normalisation rule. This one never applies."""
    model = ModelProto.FromString(proto)
    rule = ModelProto.FromString(SentencePieceNormalizer(norm_map=[(FENCE, " ")]).serialized_model_proto())
    model.normalizer_spec.precompiled_charsmap = rule.normalizer_spec.precompiled_charsmap
    return model.SerializeToString()


def _spelling(piece: str) -> bytes:
    byte = _BYTE.fullmatch(piece)
    spelling = bytes.fromhex(byte[1]) if byte else piece.replace(WORD_START, " ").encode()
    return b" " if spelling < b" " or spelling == b"\x7f" else spelling  # a model may not end a line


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
