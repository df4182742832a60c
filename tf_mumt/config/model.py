"""The vocabulary and the network's shape: the settings that a run's weights depend on."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tf_mumt.config.section import Section

Place = Literal["encoder", "cross", "decoder"]
Sharing = Literal["none", "headwise", "key_value", "layerwise"]
Projection = Literal["learned", "random", "pooled"]
PARTS = ("lexicon_bias", "alignment_state", "affix_embeddings")  # what a plain Transformer lacks
SHAPE = ("width", "encoder_layers", "decoder_layers", "heads")  # sized by a run, if none of them is given


class VocabularyConfig(Section):
    size: int | None = Field(None, ge=300, le=500_000)


class LinformerConfig(Section):
    places: tuple[Place, ...] = Field(("encoder",), min_length=1)
    k: int | None = Field(None, ge=1, le=65_536)
    sharing: Sharing = "layerwise"
    projection: Projection = "learned"

    @model_validator(mode="after")
    def _pooling_needs_the_length(self) -> Self:
        if self.projection == "pooled" and "decoder" in self.places:
            raise ValueError(
                "pooling needs a sentence's length, which the decoder does not know yet. Take decoder out "
                "of model.linformer.places, or set model.linformer.projection to learned or random"
            )
        return self


class ModelConfig(Section):
    attention: Literal["linformer", "full"] = "linformer"
    linformer: LinformerConfig = LinformerConfig()
    width: int = Field(128, ge=8, le=16_384, multiple_of=2)
    feed_forward: int | None = Field(None, ge=8, le=65_536)
    heads: int = Field(4, ge=1)
    encoder_layers: int = Field(2, ge=1, le=96)
    decoder_layers: int = Field(2, ge=1, le=96)
    convolution: bool | None = None
    lexicon_bias: bool | None = None
    alignment_state: bool | None = None
    affix_embeddings: bool | None = None
    dropout: float | None = Field(None, ge=0, lt=1)
    max_length: int = Field(128, ge=16, le=65_536)
    language_projections: bool = False
    split_sentences: bool = True

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"model.width ({self.width}) must be a multiple of model.heads ({self.heads})")
        if self.attention == "linformer" and (self.linformer.k or 0) > self.max_length:
            raise ValueError(
                f"model.linformer.k ({self.linformer.k}) cannot exceed model.max_length ({self.max_length})"
            )
        if self.lexicon_bias and self.projects("cross"):
            raise ValueError(
                "model.lexicon_bias points at source pieces, which Linformer mixes into slots. Take cross out of "
                "model.linformer.places, or set model.lexicon_bias to false"
            )
        if self.alignment_state and (self.lexicon_bias is False or self.projects("cross")):
            raise ValueError("model.alignment_state reads the lexicon, so it needs model.lexicon_bias")
        return self

    def projects(self, place: Place) -> bool:
        return self.attention == "linformer" and place in self.linformer.places
