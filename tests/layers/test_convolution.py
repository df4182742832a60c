import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.layers.convolution import DepthwiseConvolution
from tf_mumt.layers.packing import Packing


@pytest.mark.parametrize(("causal", "offsets"), [(False, (-1, 1)), (True, (-2, -1))])
@pytest.mark.parametrize("lengths", [[3, 1, 0, 1, 2, 6, 1], [1], []], ids=["rows", "one piece", "no rows"])
def test_a_position_takes_its_neighbours_from_its_own_row_alone(causal, offsets, lengths):
    layer, packing = DepthwiseConvolution(4, causal), Packing(tf.sequence_mask(np.array(lengths, int), 6))
    x = np.random.default_rng(0).normal(size=(len(lengths), 6, 4)).astype(np.float32)
    x *= packing.mask.numpy()[..., None]
    framed, taps = np.pad(x, [(0, 0), (2, 2), (0, 0)]), layer.kernel.numpy()
    expected = x + sum(framed[:, 2 + at : 8 + at] * tap for at, tap in zip(offsets, taps, strict=True))
    np.testing.assert_allclose(layer(packing.pack(x), layout=packing)[0], packing.pack(expected), atol=1e-6)
