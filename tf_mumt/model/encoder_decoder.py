"""One Transformer for every direction. The encoder is not told the source language."""

import base64
from collections.abc import Sequence
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.config.model import ModelConfig, Place
from tf_mumt.decoding.shortlist import shortlisted_outputs
from tf_mumt.decoding.stepper import Stepper
from tf_mumt.layers import FullAttention, LinformerAttention, SequenceProjection
from tf_mumt.layers.attention import KeyValueCache
from tf_mumt.layers.blocks import BlockCache, DecoderBlock, EncoderBlock
from tf_mumt.layers.dropout import Dropout, no_dropout
from tf_mumt.layers.embedding import Embedding
from tf_mumt.layers.linear import linear
from tf_mumt.layers.norm import bound_norm, rms_norm
from tf_mumt.layers.packing import Packing
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import END, PAD


def decoded_mask(rows: Sequence[str]) -> np.ndarray:
    """The vocabulary mask, from its form in a Keras config."""
    return np.stack([np.frombuffer(base64.b64decode(row), bool) for row in rows])


@keras.saving.register_keras_serializable("tf_mumt")
class EncoderDecoder(keras.Model):
    """Ids are int32 [batch, length]; each row ends in END, then PAD.

    `vocabulary_mask` is bool [languages, pieces]: the pieces that each language's softmax covers.
    A `shortlist` may be assigned before anything is traced. A Keras config does not hold it.
    """

    def __init__(self, settings: ModelConfig, vocabulary_mask: np.ndarray, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.supports_jit = False  # shapes depend on the padding
        self.settings = settings
        self.vocabulary_mask = vocabulary_mask
        self.shortlist: Shortlist | None = None
        self.max_length = settings.max_length
        self.language_count, pieces = vocabulary_mask.shape
        width, hidden = settings.width, settings.feed_forward or 4 * settings.width

        dtype, convolution = self.dtype_policy, bool(settings.convolution)
        self.embedding = Embedding(pieces, self.language_count, width, name="embedding", dtype=dtype)
        self.projection = None
        if settings.attention == "linformer" and settings.linformer.sharing == "layerwise":
            self.projection = SequenceProjection(
                self._slots, self.max_length, settings.linformer.projection, name="projection", dtype=dtype
            )
        self.encoder = [
            EncoderBlock(
                self._attention("encoder"), width, hidden, convolution, name=f"encoder_{index}", dtype=dtype
            )
            for index in range(settings.encoder_layers)
        ]
        self.decoder = [
            DecoderBlock(
                self._attention("decoder"),
                self._attention("cross"),
                width,
                hidden,
                convolution,
                name=f"decoder_{index}",
                dtype=dtype,
            )
            for index in range(settings.decoder_layers)
        ]
        self.encoder_norm = rms_norm(width, "encoder_norm", dtype)
        self.decoder_norm = rms_norm(width, "decoder_norm", dtype)
        self.built = True

    def get_config(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "trainable": self.trainable,
            "dtype": self.dtype_policy.name,
            "settings": self.settings.model_dump(mode="json"),
            "vocabulary_mask": [base64.b64encode(row.tobytes()).decode() for row in self.vocabulary_mask],
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        config = dict(config)
        settings = ModelConfig.model_validate(config.pop("settings"))
        return cls(settings, decoded_mask(config.pop("vocabulary_mask")), **config)

    @property
    def _slots(self) -> int:
        return self.settings.linformer.k or self.max_length

    def _attention(self, place: Place) -> FullAttention:
        settings = self.settings
        by_language = settings.language_projections and place != "encoder"
        common: dict[str, Any] = {
            "heads": settings.heads,
            "causal": place == "decoder",
            "languages": self.language_count if by_language else None,
            "name": "cross" if place == "cross" else "attention",
            "dtype": self.dtype_policy,
        }
        layer = FullAttention(**common)
        if settings.projects(place):
            layer = LinformerAttention(
                k=self._slots,
                max_length=self.max_length,
                sharing=settings.linformer.sharing,
                projection=settings.linformer.projection,
                shared=self.projection,
                **common,
            )
        layer.build((None, None, settings.width))
        return layer

    def named_weights(self) -> dict[str, keras.Variable]:
        """Each weight once, under the name that checkpoints store it by."""
        named: dict[int, tuple[str, keras.Variable]] = {}

        def walk(layer: keras.layers.Layer, path: str) -> None:
            for sublayer in layer.sublayers() if hasattr(layer, "sublayers") else ():
                walk(sublayer, f"{path}{sublayer.name}/")
            for weight in layer.weights:  # one that has a name by now is a sublayer's, or is shared
                named.setdefault(id(weight), (path + weight.name, weight))

        walk(self, "")
        return dict(named.values())

    def sublayers(self) -> list[keras.layers.Layer]:
        shared = [self.projection] if self.projection else []
        return [self.embedding, *shared, *self.encoder, *self.decoder, self.encoder_norm, self.decoder_norm]

    def call(self, inputs: tuple[tf.Tensor, tf.Tensor, tf.Tensor]) -> tf.Tensor:
        """`log_probabilities` of (source, target, language)."""
        return self.log_probabilities(*inputs)

    def encoder_states(self, source: tf.Tensor, drop: Dropout = no_dropout) -> tf.Tensor:
        packing = Packing(tf.not_equal(source, PAD))
        x = drop(self.embedding.call(packing.pack(source), packing.columns))
        for block in self.encoder:
            x = block.call(x, packing, drop)
        return packing.pad(self.encoder_norm.call(x))

    def encode(self, source: tf.Tensor, drop: Dropout = no_dropout) -> list[KeyValueCache]:
        """The source, as each decoder block will attend to it."""
        states, mask = self.encoder_states(source, drop), tf.not_equal(source, PAD)
        return [block.cross.keys_and_values(states, mask) for block in self.decoder]

    def decode(
        self,
        encoded: Sequence[KeyValueCache],
        target: tf.Tensor,
        language: tf.Tensor,
        offset: tf.Tensor | None = None,
        drop: Dropout = no_dropout,
    ) -> tuple[tf.Tensor, Packing, list[tf.Tensor]]:
        """The state that predicts each real target piece, packed; and each block's attention to the source.

        `language` is one for all rows or one a row. `offset` is the position of each row's first piece.
        """
        packing = Packing(tf.not_equal(target, PAD))
        previous = tf.pad(target, [[0, 0], [1, 0]], constant_values=END)
        positions = packing.columns if offset is None else packing.columns + tf.gather(offset, packing.rows)
        of_piece = language if language.shape.rank == 0 else tf.gather(language, packing.rows)
        x = drop(self.embedding.call(packing.pack(previous), positions, of_piece))
        attention = []
        for block, source in zip(self.decoder, encoded, strict=True):
            x, weights = block.call(x, packing, source, language, drop)
            attention.append(weights)
        return self.decoder_norm.call(x), packing, attention

    def output_layer(self, language: tf.Tensor | int) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids in a language's target vocabulary, ascending, and their rows of the embedding."""
        pieces = tf.cast(tf.where(tf.gather(self.vocabulary_mask, language))[:, 0], tf.int32)
        return pieces, tf.cast(tf.gather(self.embedding.table(), pieces), self.compute_dtype)

    def log_probabilities(self, source: tf.Tensor, target: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        """Of each target piece in one language: float32 [batch, length], 0 at padding."""
        language = tf.convert_to_tensor(language, tf.int32)
        states, packing, _ = self.decode(self.encode(source), target, language)
        labels = packing.pack(target)
        logits = tf.cast(tf.matmul(states, self.output_layer(language)[1], transpose_b=True), tf.float32)
        chosen = tf.reduce_sum(
            tf.cast(states, tf.float32) * tf.gather(self.embedding.table(), labels), axis=1
        )
        log_odds = chosen - tf.reduce_logsumexp(logits, axis=1)
        # A piece that the language never writes joins the softmax for its own score alone.
        covered = tf.gather(tf.gather(self.vocabulary_mask, language), labels)
        return packing.pad(tf.where(covered, log_odds, -tf.nn.softplus(-log_odds)))

    def cross_attention(self, source: tf.Tensor, target: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        """[batch, target length, source length], the mean over blocks and heads."""
        _, _, weights = self.decode(self.encode(source), target, tf.convert_to_tensor(language, tf.int32))
        return tf.cast(tf.reduce_mean(tf.concat(weights, axis=1), axis=1), tf.float32)

    def stepper(self, source: tf.Tensor, language: tf.Tensor, shortlisted: bool = False) -> Stepper:
        """Cached decoding into one language, for a search to drive. `shortlisted` applies if there is a shortlist."""
        if shortlisted and self.shortlist:
            pieces, *biases = shortlisted_outputs(
                source, *(tf.gather(each, language) for each in self.shortlist)
            )
            rows = tf.cast(tf.gather(self.embedding.table(), pieces), self.compute_dtype)
        else:
            (pieces, rows), biases = self.output_layer(language), []
        outputs = tf.size(pieces)
        kernel = tf.ensure_shape(tf.transpose(rows), [self.settings.width, None])
        blocks, norm = [block.step(language) for block in self.decoder], bound_norm(self.decoder_norm)

        def step(
            tokens: tf.Tensor,
            position: tf.Tensor,
            context: tuple[Sequence[KeyValueCache], Sequence[tf.Tensor]],
            caches: Sequence[BlockCache],
        ) -> tuple[tf.Tensor, list[BlockCache]]:
            hypotheses = tokens.shape[1] or tf.shape(tokens)[1]
            x = self.embedding.call(tf.reshape(tokens, [-1]), position, language)
            (encoded, biases), extended = context, []
            for block, source, cache in zip(blocks, encoded, caches, strict=True):
                x, cache = block(x, hypotheses, position, source, cache)
                extended.append(cache)
            logits = tf.cast(linear(norm(x), kernel), tf.float32)
            logits = tf.reshape(logits, [-1, hypotheses, outputs])
            return logits + tf.expand_dims(biases[0], 1) if biases else logits, extended

        caches = [block.empty_cache(tf.shape(source)[0]) for block in self.decoder]
        return Stepper(step=step, context=(self.encode(source), biases), cache=caches, pieces=pieces)
