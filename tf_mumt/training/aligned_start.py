"""Weights with which a new model nearly translates word for word."""

from pathlib import Path

import numpy as np

from tf_mumt.model.encoder_decoder import EncoderDecoder

SHARPNESS = 0.7


def aligned_weights(model: EncoderDecoder, embeddings: Path, seed: int) -> dict[str, np.ndarray]:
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
