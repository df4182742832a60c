"""Lets `keras.saving.load_model` find this package's classes, which are imported only when it does."""

from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

MODULES = {
    "AffixEmbedding": "tf_mumt.layers.affix_embedding",
    "AlignmentBias": "tf_mumt.layers.alignment_state",
    "AlignmentState": "tf_mumt.layers.alignment_state",
    "DecoderBlock": "tf_mumt.layers.blocks",
    "DepthwiseConvolution": "tf_mumt.layers.convolution",
    "Embedding": "tf_mumt.layers.embedding",
    "EMModel": "tf_mumt.model.em",
    "EncoderBlock": "tf_mumt.layers.blocks",
    "EncoderDecoder": "tf_mumt.model.encoder_decoder",
    "FeedForward": "tf_mumt.layers.blocks",
    "FullAttention": "tf_mumt.layers",
    "Lexicon": "tf_mumt.layers.lexicon",
    "LexiconBias": "tf_mumt.layers.lexicon_bias",
    "LinformerAttention": "tf_mumt.layers",
    "Optimizer": "tf_mumt.model.optimizer",
    "RMSNorm": "tf_mumt.layers.norm",
    "SequenceProjection": "tf_mumt.layers",
}


class _LazyClass(NamedTuple):
    name: str

    def from_config(self, config: dict[str, Any]) -> Any:
        return getattr(import_module(MODULES[self.name]), self.name).from_config(config)


def register_lazily(keras: ModuleType) -> None:
    """Each class takes its own entry over when its module is imported."""
    for name in MODULES:
        keras.saving.get_custom_objects().setdefault(f"tf_mumt>{name}", _LazyClass(name))
