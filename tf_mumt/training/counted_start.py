"""Weights with which a new model nearly translates word for word."""

from pathlib import Path

import numpy as np

from tf_mumt.model.em import EMModel
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.affixes import affix_rows
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import embeddings_path, lexicon_path
from tf_mumt.training.preparing.lexicon import read_lexicon

SHARPNESS = 0.7


def counted_weights(model: EMModel, run: RunFolder, vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    """By their names. The others stay random."""
    settings, weights = model.settings, {}
    if settings.affix_embeddings:
        weights = dict.fromkeys(
            ("embedding/inputs/parts", "embedding/outputs/parts"), affix_rows(vocabulary.pieces())
        )
        weights["decoder_norm/scale"] = np.full(settings.width, settings.width**-0.5)
    elif embeddings_path(run).exists():
        weights = _aligned(model, embeddings_path(run), model.run_config.seed)
    if settings.lexicon_bias:  # the blocks add nothing at first, so the lexicon alone translates
        weights |= read_lexicon(lexicon_path(run)).named()
        for name, weight in model.named_weights().items():
            if weight.name in ("out", "contract"):
                weights[name] = np.zeros(weight.shape)
    return weights


def _aligned(model: EMModel, embeddings: Path, seed: int) -> dict[str, np.ndarray]:
    """Cross-attention starts by looking at what is like its query and passing that on unchanged.

    With a piece's embedding close to its translation's, the output layer then favours the translation.
    """
    rng, width = np.random.default_rng(seed), model.settings.width
    weights = {"embedding/pieces": np.load(embeddings, allow_pickle=False)}
    for block in model.decoder:
        matching, passing = np.linalg.qr(rng.standard_normal((2, width, width))).Q.astype(np.float32)
        kernels = {
            "query": SHARPNESS * matching,
            "key": SHARPNESS * matching,
            "value": passing,
            "out": np.broadcast_to(passing.T, block.cross.out.shape),
        }
        weights |= {f"{block.name}/cross/{name}": kernel for name, kernel in kernels.items()}
    return weights
