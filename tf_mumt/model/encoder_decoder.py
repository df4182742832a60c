"""One Transformer for every direction. The encoder is not told the source language."""

import base64
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, NamedTuple, Self

import keras
import numpy as np
import tensorflow as tf

from tf_mumt.config.model import ModelConfig, Place
from tf_mumt.decoding.forcing import forced
from tf_mumt.decoding.guiding import Guide, guided
from tf_mumt.decoding.stepper import Nest, Stepper, take_hypotheses, take_rows
from tf_mumt.layers import FullAttention, LinformerAttention, SequenceProjection, alignment_state
from tf_mumt.layers.alignment_state import AlignmentState, Position
from tf_mumt.layers.attention import KeyValueCache
from tf_mumt.layers.blocks import DecoderBlock, EncoderBlock
from tf_mumt.layers.dropout import Dropout, no_dropout
from tf_mumt.layers.embedding import Embedding
from tf_mumt.layers.lexicon_bias import links
from tf_mumt.layers.linear import reading_here
from tf_mumt.layers.norm import RMSNorm
from tf_mumt.layers.output import Decoded, OutputLayer
from tf_mumt.layers.packing import Layout, Packing, SharedPrefixes, Step, differs_from_above
from tf_mumt.onnx_ops import take_along
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import END, PAD


def decoded_mask(rows: Sequence[str]) -> np.ndarray:
    """The vocabulary mask, from its form in a Keras config."""
    return np.stack([np.frombuffer(base64.b64decode(row), bool) for row in rows])


def decoder_input(target: tf.Tensor) -> tf.Tensor:
    """The piece before each of the target's."""
    return tf.pad(target, [[0, 0], [1, 0]], constant_values=END)[:, :-1]


class Encoded(NamedTuple):
    by_block: list[KeyValueCache]  # as each decoder block attends to it
    translations: Any = ()  # with a lexicon
    # For the alignment state:
    states: Any = ()  # [batch, length, width]
    is_real: Any = ()  # float32 [batch, length]


@keras.saving.register_keras_serializable("tf_mumt")
class EncoderDecoder(keras.Model):
    """Ids are int32 [batch, length]; each row ends in END, then PAD.

    `vocabulary_mask` is bool [languages, pieces]: the pieces that each language's softmax covers.
    With no lexicon, a `shortlist` may be assigned before anything is traced. A Keras config does not hold it.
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
        affixes, aligns = bool(settings.affix_embeddings), bool(settings.alignment_state)
        self.embedding = Embedding(
            pieces, self.language_count, width, self.max_length, affixes, name="embedding", dtype=dtype
        )
        self.alignment_state = AlignmentState(width, name="alignment_state") if aligns else None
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
                aligns,
                name=f"decoder_{index}",
                dtype=dtype,
            )
            for index in range(settings.decoder_layers)
        ]
        self.encoder_norm = RMSNorm(width, name="encoder_norm")
        self.decoder_norm = RMSNorm(width, name="decoder_norm")
        self.output_layer = OutputLayer(
            self.embedding, vocabulary_mask, bool(settings.lexicon_bias), name="output_layer", dtype=dtype
        )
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

    def named_arrays(self) -> dict[str, np.ndarray]:
        return {name: weight.numpy() for name, weight in self.named_weights().items()}

    def sublayers(self) -> list[keras.layers.Layer]:
        shared = filter(None, [self.projection, self.alignment_state])
        norms = [self.encoder_norm, self.decoder_norm]
        return [self.embedding, *shared, *self.encoder, *self.decoder, *norms, self.output_layer]

    def call(self, inputs: tuple[tf.Tensor, tf.Tensor, tf.Tensor]) -> tf.Tensor:
        """`log_probabilities` of (source, target, language)."""
        return self.log_probabilities(*inputs)

    def encoder_states(self, source: tf.Tensor, drop: Dropout = no_dropout) -> tf.Tensor:
        packing = Packing(tf.not_equal(source, PAD))
        x = drop(self.embedding(packing.pack(source), packing.columns))
        for block in self.encoder:
            x = block(x, packing=packing, drop=drop)
        return packing.pad(self.encoder_norm(x))

    def encode(
        self,
        source: tf.Tensor,
        language: tf.Tensor,
        drop: Dropout = no_dropout,
        counted: tf.Tensor | None = None,
    ) -> Encoded:
        """Only the lexicon is told the target `language`. It leaves out its links to a target that it has `counted`."""
        states, mask = self.encoder_states(source, drop), tf.not_equal(source, PAD)
        encoded = Encoded([block.cross.keys_and_values(states, mask) for block in self.decoder])
        if lexicon := self.output_layer.lexicon:
            encoded = encoded._replace(translations=lexicon(source, language, counted))
        if self.alignment_state:
            encoded = encoded._replace(states=states, is_real=tf.cast(mask, tf.float32))
        return encoded

    def decode(
        self,
        encoded: Encoded,
        previous: tf.Tensor,
        positions: tf.Tensor,
        language: tf.Tensor,
        layout: Layout,
        drop: Dropout = no_dropout,
        cache: Nest = ((), ()),
    ) -> tuple[Decoded, Nest]:
        """What predicts the piece after each of `previous` [rows]. `language` is one for all, or one a sentence.

        A search's `cache` has the blocks' own, and the alignment state after `previous`.
        """
        of_row = (
            tf.gather(language, layout.rows)
            if isinstance(layout, Packing) and language.shape.rank
            else language
        )
        x, (caches, position), features = drop(self.embedding(previous, positions, of_row)), cache, None
        if self.alignment_state:
            position = position or self._positions(encoded, layout.pad(previous), language)
            summary, features = self.alignment_state(position, encoded.states, encoded.is_real, layout=layout)
            x += summary
        attention, extended = [], []
        for block, source, own in zip_longest(self.decoder, encoded.by_block, caches):
            x, weights, own = block(
                x, source, language, layout=layout, drop=drop, cache=own, features=features
            )
            attention.append(weights)
            extended.append(own)
        return Decoded(self.decoder_norm(x), encoded.translations, attention, layout), (extended, position)

    def _positions(self, encoded: Encoded, previous: tf.Tensor, language: tf.Tensor) -> Position:
        """After each of `previous` [batch, length]."""
        assert self.output_layer.lexicon
        is_written = tf.cast(tf.not_equal(previous, END), tf.float32)  # END opens a target
        rarity = tf.exp(-self.output_layer.lexicon.log_unigram(previous, language))
        odds = encoded.translations.likelihoods(previous) * tf.expand_dims(is_written * rarity, 2)
        return alignment_state.follow(odds, alignment_state.transitions_of(encoded.is_real))

    def score(self, source: tf.Tensor, target: tf.Tensor, language: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """`log_probabilities` and `cross_attention`."""
        decoded, target, language = self._forced(source, target, language)
        return self.output_layer.log_probabilities(decoded, target, language), self._links(decoded, target)

    def log_probabilities(self, source: tf.Tensor, target: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        """Of each target piece in one language: float32 [batch, length], 0 at padding."""
        return self.output_layer.log_probabilities(*self._forced(source, target, language))

    def cross_attention(self, source: tf.Tensor, target: tf.Tensor, language: tf.Tensor) -> tf.Tensor:
        """[batch, target length, source length]: the pointer's links, or else the mean over blocks and heads."""
        return self._links(*self._forced(source, target, language)[:2])

    def _forced(
        self, source: tf.Tensor, target: tf.Tensor, language: tf.Tensor
    ) -> tuple[Decoded, tf.Tensor, tf.Tensor]:
        """The decoder on a given target, then the other two as int32. A row shares what it can with the row above."""
        source, target, language = (tf.cast(each, tf.int32) for each in (source, target, language))
        previous = decoder_input(target)
        is_new = tf.reduce_any(differs_from_above(source), axis=1)
        encoded = self.encode(tf.gather(source, tf.squeeze(tf.where(is_new), 1)), language)
        encoded = take_rows(encoded, tf.cumsum(tf.cast(is_new, tf.int32)) - 1)
        layout = SharedPrefixes(tf.not_equal(target, PAD), differs_from_above(previous) | is_new[:, None])
        return (
            self.decode(encoded, layout.pack(previous), layout.columns, language, layout)[0],
            target,
            language,
        )

    def _links(self, decoded: Decoded, target: tf.Tensor) -> tf.Tensor:
        if self.output_layer.lexicon:
            return links(self.output_layer.mixture(decoded), decoded.translations, target)
        return tf.cast(tf.reduce_mean(tf.concat(decoded.attention, axis=1), axis=1), tf.float32)

    def stepper(
        self, source: tf.Tensor, language: tf.Tensor, shortlisted: bool = False, guide: Guide | None = None
    ) -> Stepper:
        """Cached decoding into one language, for a search to drive.

        `shortlisted` applies if there is a shortlist. A `guide` needs a lexicon.
        """
        language = tf.convert_to_tensor(language)
        encoded = self.encode(source, language)
        batch, length = keras.ops.shape(source)
        wanted = source[:, :0]
        if guide:
            guide = guide.with_copied_words(source)
            encoded = encoded._replace(translations=encoded.translations.copying(guide.terms > 0))
            wanted = tf.concat([source, tf.reshape(guide.targets, [batch, -1])], axis=1)
        outputs: Nest
        if self.output_layer.lexicon:
            outputs, listed, places = self.output_layer.start_from_lexicon(
                encoded.translations, language, wanted
            )
        else:
            outputs, listed = self.output_layer.start(
                source, language, self.shortlist if shortlisted else None
            )
        reading_once = reading_here()

        def step(
            tokens: tf.Tensor, position: tf.Tensor, context: Nest, cache: Nest
        ) -> tuple[tf.Tensor, Nest]:
            encoded, listed = context
            layout = Step(position, tokens.shape[1] or tf.shape(tokens)[1])
            previous = tf.reshape(
                take_along(listed.pieces, tokens) if listed else tf.gather(outputs.pieces, tokens), [-1]
            )
            if self.alignment_state:  # the END at position 0 moves nothing
                odds = take_hypotheses(listed.odds, tokens) * tf.minimum(tf.cast(position, tf.float32), 1)
                transitions = alignment_state.transitions_of(encoded.is_real)
                cache = cache[0], alignment_state.advance(cache[1], odds, transitions)
            with reading_once():
                decoded, cache = self.decode(encoded, previous, position, language, layout, cache=cache)
                return self.output_layer(decoded=decoded, outputs=outputs, listed=listed), cache

        caches = [block.empty_cache(batch) for block in self.decoder]
        cache = caches, alignment_state.start(source) if self.alignment_state else ()
        stepper = Stepper(step, (encoded, listed), cache, (listed or outputs).pieces)
        if not guide:
            return stepper
        return forced(guided(stepper, guide, places[:, length:]), guide.terms, places[:, :length])
