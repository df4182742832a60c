"""The attention layers where a model had `keras.layers.MultiHeadAttention`."""

import keras
import numpy as np
import pytest

from tf_mumt.layers import FullAttention, LinformerAttention

WIDTH, HEADS, LENGTH = 8, 2, 6
IDS = np.array([[1, 2, 3, 4, 5, 6], [0, 0, 7, 8, 0, 9]])
REAL = IDS > 0
LAYERS = {
    "full": lambda **options: FullAttention(HEADS, **options),
    "linformer": lambda **options: LinformerAttention(HEADS, k=LENGTH, max_length=LENGTH, **options),
}


def stock_model(attention, **arguments):
    ids = keras.Input((None,), dtype="int32")
    x = keras.layers.Embedding(10, WIDTH, keras.initializers.RandomNormal(stddev=1, seed=0), mask_zero=True)(
        ids
    )
    attended, scores = attention(x, x, return_attention_scores=True, **arguments)
    pooled = keras.layers.GlobalAveragePooling1D()(keras.layers.LayerNormalization()(attended))
    return keras.Model(ids, [attended, scores, pooled])


def with_the_weights_of(theirs, ours):
    for name, kernel in zip(("query", "key", "value", "out"), theirs.get_weights(), strict=True):
        getattr(ours, name).assign(kernel.reshape(WIDTH, WIDTH))


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("kind", LAYERS)
def test_swapped_into_a_stock_model_it_gives_what_multi_head_attention_gave(kind, causal):
    theirs = keras.layers.MultiHeadAttention(HEADS, WIDTH // HEADS, use_bias=False, dropout=0.5)
    ours = LAYERS[kind](dropout=0.5)
    before, after = (stock_model(layer, use_causal_mask=causal) for layer in (theirs, ours))
    with_the_weights_of(theirs, ours)
    (wanted, wanted_scores, wanted_mean), (found, scores, mean) = (
        [output.numpy() for output in model(IDS)] for model in (before, after)
    )
    np.testing.assert_allclose(found[REAL], wanted[REAL], atol=1e-5)
    np.testing.assert_allclose(mean, wanted_mean, atol=1e-4)  # the mask was passed on
    for row, real in enumerate(REAL):
        keys = real if kind == "full" else slice(real.sum())  # slots skip the padding
        np.testing.assert_allclose(
            scores[row][:, real][..., keys], wanted_scores[row][:, real][..., real], atol=1e-5
        )


def test_full_attention_takes_an_attention_mask_and_linformer_says_why_it_cannot():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2, LENGTH, WIDTH)).astype(np.float32)
    allowed = (rng.random((2, LENGTH, LENGTH)) < 0.5) | np.eye(LENGTH, dtype=bool)
    theirs, ours = (
        keras.layers.MultiHeadAttention(HEADS, WIDTH // HEADS, use_bias=False),
        FullAttention(HEADS),
    )
    wanted = theirs(x, x, attention_mask=allowed)
    ours.build(x.shape)
    with_the_weights_of(theirs, ours)
    np.testing.assert_allclose(ours(x, x, attention_mask=allowed), wanted, atol=1e-5)
    with pytest.raises(ValueError, match="takes no attention_mask"):
        LAYERS["linformer"]()(x, x, attention_mask=allowed)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("kind", LAYERS)
def test_dropout_acts_in_training_alone_and_is_saved(kind, causal, tmp_path):
    stock_model(LAYERS[kind](dropout=0.5, seed=1), use_causal_mask=causal).save(tmp_path / "model.keras")
    model = keras.saving.load_model(tmp_path / "model.keras")
    plain, again, dropped, dropped_again = (model(IDS, training=each) for each in (False, None, True, True))
    np.testing.assert_array_equal(plain[0], again[0])
    assert not np.allclose(dropped[0], plain[0]) and not np.allclose(dropped[0], dropped_again[0])
    np.testing.assert_allclose(dropped[1], plain[1], atol=1e-6)  # scores are those before dropout
