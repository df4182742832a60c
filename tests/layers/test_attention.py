import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from tf_mumt.layers import FullAttention, LinformerAttention, SequenceProjection
from tf_mumt.layers.packing import Step

WIDTH, HEADS, LONGEST = 8, 2, 160  # long enough for three chunks of causal attention
SHARINGS = ["none", "headwise", "key_value", "layerwise"]
VARIANTS = [
    (sharing, projection, place)
    for sharing in SHARINGS
    for projection in ("learned", "random", "pooled")
    for place in ("self", "cross", "causal")
    if (projection, place) != ("pooled", "causal")
] + [(None, None, place) for place in ("self", "cross", "causal")]
few = settings(max_examples=2)
seeds = st.integers(0, 2**31)


def make_layer(sharing, projection, place, k=5, rng=None):
    causal = place == "causal"
    if sharing is None:
        layer = FullAttention(HEADS, causal)
    else:
        shared = SequenceProjection(k, LONGEST, projection) if sharing == "layerwise" else None
        layer = LinformerAttention(HEADS, k, LONGEST, sharing, projection, shared, causal=causal)
    layer.build((None, None, WIDTH))
    for weight in layer.weights if rng else ():
        weight.assign(rng.normal(0, 0.3, weight.shape))
    return layer


def apply(layer, place, x, context, mask=None):
    x, context = tf.constant(x, tf.float32), tf.constant(context, tf.float32)
    mask = None if mask is None else tf.constant(mask)
    return (layer(x, context, context_mask=mask) if place == "cross" else layer(x, mask=mask)).numpy()


def matrix(projection, head, length):
    """The [slots, length] matrix that a row of this length is multiplied by."""
    slots = min(length, projection.k)
    if projection.kind == "pooled":
        members = np.arange(length) * slots // length == np.arange(slots)[:, None]
        return members / members.sum(axis=1, keepdims=True)
    return projection.matrix.numpy()[head % projection.heads, :length, :slots].T


def formula(layer, x, context):
    """softmax(q (E K)ᵀ / √d) (F V), one query and one head at a time, over what that query may see."""
    query, key, value, out = (
        w.numpy().astype(float) for w in (layer.query, layer.key, layer.value, layer.out)
    )
    depth, result = WIDTH // HEADS, np.zeros_like(x)
    for position, head in np.ndindex(len(x), HEADS):
        seen, own = (
            context[: position + 1] if layer.causal else context,
            slice(head * depth, (head + 1) * depth),
        )
        keys, values = (seen @ key)[:, own], (seen @ value)[:, own]
        if isinstance(layer, LinformerAttention):
            keys, values = matrix(layer.e, head, len(seen)) @ keys, matrix(layer.f, head, len(seen)) @ values
        scores = keys @ (x[position] @ query)[own] / depth**0.5
        odds = np.exp(scores - scores.max())
        result[position, own] = odds / odds.sum() @ values
    return result @ out


@pytest.mark.parametrize(("sharing", "projection", "place"), VARIANTS)
@few
@given(seed=seeds)
def test_each_row_equals_the_formula_whatever_pads_or_neighbours_it(sharing, projection, place, seed):
    rng = np.random.default_rng(seed)
    layer = make_layer(sharing, projection, place, rng=rng)
    lengths = np.array([rng.integers(1, 6), rng.integers(6, LONGEST)])
    context = rng.normal(size=(2, rng.integers(lengths[1], LONGEST + 1), WIDTH))  # the padding is noise
    x = rng.normal(size=(2, 3, WIDTH)) if place == "cross" else context
    mask = rng.permuted(np.arange(context.shape[1]) < lengths[:, None], axis=1)  # and stands anywhere
    batched = apply(layer, place, x, context, mask)
    for row, real in enumerate(mask):
        queries = slice(None) if place == "cross" else real
        expected = formula(layer, x[row, queries], context[row, real])
        np.testing.assert_allclose(batched[row, queries], expected, atol=5e-4)


@pytest.mark.parametrize(
    ("sharing", "projection", "place"), [v for v in VARIANTS if v[1] in ("learned", "pooled")]
)
@few
@given(seed=seeds, length=st.integers(1, LONGEST))
def test_as_many_slots_as_positions_with_the_identity_is_full_attention(
    sharing, projection, place, seed, length
):
    rng = np.random.default_rng(seed)
    full, linformer = make_layer(None, None, place, rng=rng), make_layer(sharing, projection, place, k=length)
    for name in ("query", "key", "value", "out"):
        getattr(linformer, name).assign(getattr(full, name))
    x, context = rng.normal(size=(2, 2, length, WIDTH))
    np.testing.assert_allclose(apply(linformer, place, x, context), apply(full, place, x, context), atol=1e-4)


@pytest.mark.parametrize(("sharing", "projection", "place"), [v for v in VARIANTS if v[2] == "causal"])
@few
@given(seed=seeds)
def test_no_later_token_changes_an_earlier_output(sharing, projection, place, seed):
    rng = np.random.default_rng(seed)
    layer = make_layer(sharing, projection, place, rng=rng)
    x = rng.normal(size=(1, rng.integers(2, LONGEST), WIDTH))
    changed, first = x.copy(), rng.integers(1, x.shape[1])
    changed[:, first:] += 1
    before, after = apply(layer, place, x, x), apply(layer, place, changed, changed)
    np.testing.assert_array_equal(before[:, :first], after[:, :first])
    assert not np.allclose(before[:, first:], after[:, first:])


@pytest.mark.parametrize("sharing", ["none", "key_value"])
def test_under_a_causal_mask_a_query_sees_the_real_context_up_to_its_own_position(sharing):
    rng = np.random.default_rng(0)
    layer = make_layer(sharing, "learned", "cross", rng=rng)
    x, context = rng.normal(size=(2, 2, 70, WIDTH)).astype(np.float32)
    mask = rng.random((2, 70)) < 0.5
    mask[:, 0] = True, False
    found = layer(x, context, context_mask=mask, use_causal_mask=True).numpy()
    for row, position in np.ndindex(mask.shape):
        seen = context[row, : position + 1][mask[row, : position + 1]]
        expected = formula(layer, x[row, position, None], seen)[0] if len(seen) else 0
        np.testing.assert_allclose(found[row, position], expected, atol=5e-4)


@pytest.mark.parametrize("sharing", [None, "key_value"])
def test_a_functional_model_may_give_the_mask_by_position(sharing):
    layer = make_layer(sharing, "learned", "self")
    inputs = keras.Input((3, WIDTH)), keras.Input((3,), dtype="bool")
    model = keras.Model(inputs, layer(inputs[0], None, inputs[1]))
    x, mask = np.random.default_rng(0).normal(size=(1, 3, WIDTH)), np.array([[True, True, False]])
    np.testing.assert_allclose(model((x, mask)), apply(layer, "self", x, x, mask), atol=1e-6)


def test_the_causal_cache_keeps_its_size():
    layer = make_layer("none", "learned", "causal")
    cache = layer.empty_cache(3)
    for position in range(12):
        cache = layer(tf.ones([3, WIDTH]), cache=cache, layout=Step(tf.constant(position), 1)).cache
    assert [part.shape for part in cache] == [part.shape for part in layer.empty_cache(3)]


def users_model(sharing, projection="learned"):
    ids = keras.Input((None,), dtype="int32")
    x = keras.layers.Embedding(10, WIDTH, mask_zero=True)(ids)
    shared = SequenceProjection(4, 12, projection) if sharing == "layerwise" else None
    first, second, third = (
        LinformerAttention(HEADS, 4, 12, sharing, projection, shared, causal=causal)
        for causal in (True, False, False)
    )
    x = keras.layers.Add()([x, first(x)])
    x = keras.layers.Add()([x, second(x)])
    x = keras.layers.Add()([x, third(x, x)])
    return keras.Model(ids, keras.layers.Dense(1, dtype="float32")(keras.layers.GlobalAveragePooling1D()(x)))


@pytest.mark.parametrize(
    ("policy", "sharing"),
    [("float32", "layerwise"), ("mixed_bfloat16", "none"), ("mixed_float16", "headwise")],
)
def test_the_layer_learns_under_fit_and_heeds_keras_masks(policy, sharing):
    keras.utils.set_random_seed(0)
    keras.config.set_dtype_policy(policy)
    try:
        model = users_model(sharing)
    finally:
        keras.config.set_dtype_policy("float32")
    ids = np.random.default_rng(0).integers(1, 10, (128, 7))
    model.compile(keras.optimizers.Adam(0.02), "mse", auto_scale_loss=False)
    losses = model.fit(ids, (ids == 3).sum(axis=1), epochs=12, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 3
    padded = np.pad(ids, [(0, 0), (0, 5)])
    np.testing.assert_allclose(model(padded), model(ids), atol=1e-5 if policy == "float32" else 0.1)


@pytest.mark.parametrize(
    ("sharing", "projection"), [*((each, "learned") for each in SHARINGS), ("none", "random")]
)
def test_a_saved_model_comes_back_with_its_sharing(sharing, projection, tmp_path):
    model = users_model(sharing, projection)
    for weight in model.trainable_weights:
        weight.assign_add(np.random.default_rng(0).normal(0, 0.1, weight.shape))
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    ids = np.arange(1, 10)[None]
    assert len(loaded.weights) == len(model.weights)
    np.testing.assert_array_equal(loaded(ids), model(ids))


@pytest.mark.parametrize("place", ["self", "causal"])
def test_an_input_longer_than_the_projection_is_refused(place):
    layer, x = make_layer("key_value", "learned", place), tf.zeros([1, LONGEST + 1, WIDTH])
    with pytest.raises(ValueError, match="Raise max_length"):
        layer(x)
    with pytest.raises(tf.errors.InvalidArgumentError, match="Raise max_length"):
        tf.function(layer, input_signature=[tf.TensorSpec([None, None, WIDTH])])(x)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"k": 4, "max_length": 8, "projection": "pooled", "causal": True}, "another projection"),
        ({"k": 4, "max_length": 8, "sharing": "layerwise"}, "shared="),
        ({"k": 9, "max_length": 8}, "max_length"),
        ({"k": 4, "max_length": 8, "sharing": "all"}, "headwise"),
    ],
)
def test_a_combination_that_cannot_work_names_what_to_change(arguments, named):
    with pytest.raises(ValueError, match=named):
        LinformerAttention(HEADS, **arguments)
