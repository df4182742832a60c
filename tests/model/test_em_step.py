from functools import partial

import keras
import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.config.train import OBJECTIVES
from tf_mumt.decoding.greedy import greedy
from tf_mumt.decoding.limits import placeholder_counts
from tf_mumt.layers.output import Sample
from tf_mumt.layers.packing import Packing
from tf_mumt.model.batch import Batch, StepInput
from tf_mumt.model.em import latent_limits
from tf_mumt.model.encoder_decoder import decoder_input
from tf_mumt.model.objectives import DIRECT
from tf_mumt.text.pieces import PAD

WEIGHTS = {"back_translation": 1.0, "cross_translation": 0.7, "supervised": 0.3}
PLAIN = {"label_smoothing": 0, "clip_norm": 1e9}


@pytest.fixture
def make_model(make_model):
    return partial(make_model, encoder_layers=1, decoder_layers=1)


@pytest.fixture
def model(make_model):
    return make_model(PLAIN)


@pytest.fixture
def terms(model, make_ids):
    """(objective, source, via, target, its language, 1 / latent languages)"""
    alone, x, y = (make_ids(model, language, [3, 8], seed) for seed, language in enumerate((2, 0, 1)))
    y[1, 5:] = [y[1, -1], PAD, PAD, PAD]
    return [
        ("back_translation", alone, 0, alone, 2, 0.5),
        ("back_translation", alone, 1, alone, 2, 0.5),
        ("cross_translation", x, 2, y, 1, 1),
        ("supervised", y, DIRECT, x, 0, 1),
    ]


def step_input(model, terms, weights=WEIGHTS):
    rows = [
        (source[row], target[row], language, via, 0, OBJECTIVES.index(name), part / (target != PAD).sum())
        for name, source, via, target, language, part in terms
        for row in range(len(source))
    ]
    *columns, sample_weight = zip(*rows, strict=True)
    batch = Batch(
        *(tf.constant(np.array(column), tf.int32) for column in columns),
        tf.constant(sample_weight, tf.float32),
    )
    listed = tf.constant([weights.get(name, 0.0) for name in OBJECTIVES])
    return StepInput(batch, listed, tf.constant([1, 0], tf.int64), Sample.whole(model.vocabulary_mask))


def with_latents(model, terms):
    """The E-step, done apart: each latent becomes a plain array, through which no gradient can pass."""

    def latent(source, via):
        stepper = model.stepper(tf.constant(source), tf.constant(via))
        return greedy(stepper, latent_limits(source, model.max_length), placeholder_counts(source)).numpy()

    return [(name, x if via == DIRECT else latent(x, via), *rest) for name, x, via, *rest in terms]


def bound(model, fixed):
    return sum(
        -WEIGHTS[name] * part * tf.reduce_sum(model.log_probabilities(x, y, language)) / (y != PAD).sum()
        for name, x, y, language, part in fixed
    )


def test_the_loss_is_the_bounds_weighted_sum_and_no_gradient_passes_through_the_e_step(model, terms):
    fixed = with_latents(model, terms)
    with tf.GradientTape() as tape:
        expected = bound(model, fixed)
    gradients = tape.gradient(expected, model.trainable_weights)

    result = tf.function(model.train_step, autograph=False)(step_input(model, terms))

    assert result["loss"].numpy() == pytest.approx(expected.numpy(), rel=1e-5)
    weighted = sum(weight * result[name] for name, weight in WEIGHTS.items())
    assert weighted.numpy() == pytest.approx(expected.numpy(), rel=1e-5)
    # After one update, Adam's momentum is a tenth of the gradient.
    for momentum, gradient in zip(model.optimizer.slots["mean"].values(), gradients, strict=True):
        np.testing.assert_allclose(10 * momentum.numpy(), tf.convert_to_tensor(gradient), atol=2e-5)


def test_a_step_makes_exactly_one_update(model, terms):
    before = model.get_weights()
    model.train_step(step_input(model, terms))
    moves = [np.abs(new - old).max() for new, old in zip(model.get_weights(), before, strict=True)]
    # Adam's first update moves a weight by the learning rate.
    np.testing.assert_allclose(moves, 0.01, rtol=1e-2)
    assert model.optimizer.iterations.numpy() == 1


def test_the_e_step_has_no_dropout_and_writes_only_the_latent_language(make_model, model, terms):
    batch = step_input(model, terms).batch
    sources = make_model(PLAIN, dropout=0.5).e_step(batch).source.numpy()
    np.testing.assert_array_equal(sources, model.e_step(batch).source)
    for source, via in zip(sources, batch.via.numpy(), strict=True):
        assert via == DIRECT or model.vocabulary_mask[via][source].all()


def test_a_sampled_e_step_is_repeatable_and_draws_anew_at_each_update(model, terms):
    batch = step_input(model, terms).batch
    mode = model.e_step(batch).source.numpy().tolist()
    model.run_config = model.run_config.changed(train={"e_step": "sample"})
    first, again = (model.e_step(batch).source.numpy().tolist() for _ in range(2))
    model.optimizer.iterations.assign(1)
    assert mode != first == again != model.e_step(batch).source.numpy().tolist()


def test_an_e_step_of_ones_own_is_what_an_update_learns_from(model, terms):
    data = step_input(model, terms)
    direct = data._replace(batch=data.batch._replace(via=tf.fill(data.batch.via.shape, DIRECT)))
    translated, copied = (model.test_step(each)["loss"].numpy() for each in (data, direct))
    model.e_step = lambda batch: batch
    assert model.train_step(data)["loss"].numpy() == pytest.approx(copied, rel=1e-5) != translated


@pytest.mark.skipif(bool(tf.config.get_visible_devices("GPU")), reason="a GPU keeps the model's precision")
def test_a_narrow_models_e_step_is_in_float32_and_leaves_its_precision_alone(make_model, model, terms):
    mixed, batch = make_model(PLAIN, dtype="mixed_bfloat16"), step_input(model, terms[2:]).batch
    traced = tf.function(mixed.e_step, autograph=False).get_concrete_function(batch)
    assert "DT_BFLOAT16" not in str(traced.graph.as_graph_def())
    assert mixed.encoder_states(batch.source).dtype == tf.bfloat16


def all_logits(model, source, target, language):
    packing = Packing(target != PAD)
    previous = packing.pack(decoder_input(target))
    decoded, _ = model.decode(
        model.encode(source, language), previous, packing.columns, tf.constant(language), packing
    )
    return decoded.states.numpy() @ model.embedding.pieces.numpy().T


def test_label_smoothing_mixes_in_the_uniform_distribution(make_model, terms):
    model = make_model({"label_smoothing": 0.2})
    _, source, _, target, language, _ = terms[-1]
    pieces = np.flatnonzero(model.vocabulary_mask[language])
    labels = tf.one_hot(np.searchsorted(pieces, target[target != PAD]), len(pieces)) * 0.8 + 0.2 / len(pieces)
    logits = all_logits(model, source, target, language)[:, pieces]
    expected = tf.nn.softmax_cross_entropy_with_logits(labels, logits).numpy().mean()
    assert model.train_step(step_input(model, terms[-1:], {"supervised": 1.0}))[
        "loss"
    ].numpy() == pytest.approx(expected)


def test_a_sampled_softmax_has_each_label_once_and_each_other_piece_by_its_share(model, terms):
    _, source, _, target, language, _ = terms[-1]
    data = step_input(model, terms[-1:], {"supervised": 1.0})
    pieces = np.arange(3, 60, 3)
    logits, labels = all_logits(model, source, target, language), target[target != PAD]
    assert set(labels % 3 == 0) == {True, False}
    shares = np.where(np.arange(60) == labels[:, None], 1, 3 * np.isin(np.arange(60), pieces))
    expected = np.log((np.exp(logits) * shares).sum(axis=1)) - logits[range(len(labels)), labels]
    sampled = Sample.of([pieces] * 3, [np.full(len(pieces), 3)] * 3)
    found = model.train_step(data._replace(sampled=sampled))["loss"]
    assert found.numpy() == pytest.approx(expected.mean(), rel=1e-5)


def test_gradients_are_clipped_to_the_global_norm(make_model, terms):
    model = make_model({"clip_norm": 0.01})
    model.train_step(step_input(model, terms[-1:]))
    assert 10 * tf.linalg.global_norm(
        [each.value for each in model.optimizer.slots["mean"].values()]
    ).numpy() == pytest.approx(0.01, rel=1e-3)


@pytest.mark.parametrize("fault", [np.nan, np.inf])
def test_a_loss_that_is_not_finite_changes_nothing(model, terms, fault):
    model.train_step(step_input(model, terms[-1:]))
    variables = [*model.weights, *model.optimizer.variables]
    before = [variable.numpy() for variable in variables]
    assert not np.isfinite(model.train_step(step_input(model, terms[-1:], {"supervised": fault}))["loss"])
    for variable, old in zip(variables, before, strict=True):
        np.testing.assert_array_equal(variable.numpy(), old)


@pytest.mark.parametrize(("policy", "optimizer"), [("mixed_bfloat16", "adam"), ("mixed_float16", "rmsprop")])
def test_mixed_precision_is_fitted_and_saved_with_any_optimizer(
    make_model, terms, policy, optimizer, tmp_path
):
    model = make_model(dtype=policy)
    model.compile(optimizer, run_eagerly=True)
    batches = tf.data.Dataset.from_tensors(step_input(model, terms[-1:])).repeat()
    losses = model.fit(batches, epochs=2, steps_per_epoch=3, shuffle=False, verbose=0).history["loss"]
    assert losses[1] < losses[0]
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    assert loaded.decoder[0].cross.dtype_policy.name == policy
    for mine, theirs in zip(model.optimizer.variables, loaded.optimizer.variables, strict=True):
        np.testing.assert_array_equal(mine.numpy(), theirs.numpy())
