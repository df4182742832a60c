import numpy as np
import pytest
import tensorflow as tf
from scipy.special import logsumexp, softmax

from tests.model.test_em_step import step_input
from tf_mumt.config.model import PARTS
from tf_mumt.decoding.beam import beam_search
from tf_mumt.decoding.guiding import Guide
from tf_mumt.decoding.limits import output_limits, placeholder_counts
from tf_mumt.layers import alignment_state
from tf_mumt.layers.commonest import Commonest
from tf_mumt.layers.output import Sample
from tf_mumt.model.objectives import DIRECT
from tf_mumt.text.pieces import END, PAD

SETTINGS = dict.fromkeys(PARTS, True) | {"encoder_layers": 1, "decoder_layers": 1}


@pytest.fixture(scope="module")
def model(make_model):
    return make_model({"optimizer": "muon"}, **SETTINGS)


@pytest.fixture(scope="module")
def pair(model, make_ids):
    return make_ids(model, 0, [3, 7]), make_ids(model, 1, [6, 4], seed=1)


def stepwise(model, source, target):
    stepper = model.stepper(tf.constant(source), tf.constant(1))
    outputs = (stepper.pieces.numpy()[:, None] == target[:, :, None]).argmax(axis=2)
    tokens, cache, scores = np.full((len(source), 1), END), stepper.cache, []
    for position in range(target.shape[1]):
        logits, cache = stepper.step(tf.constant(tokens), tf.constant(position), stepper.context, cache)
        tokens = outputs[:, position, None]
        scores.append(np.take_along_axis(tf.nn.log_softmax(logits[:, 0]).numpy(), tokens, 1))
    return np.hstack(scores) * (target != PAD)


def test_the_search_and_scoring_give_a_target_the_same_probabilities(model, pair):
    np.testing.assert_allclose(stepwise(model, *pair), model.log_probabilities(*pair, 1), atol=1e-4)


@pytest.fixture
def few_commonest(monkeypatch):
    """Then most pieces stand in a sentence's own list, or nowhere."""
    monkeypatch.setattr("tf_mumt.layers.commonest.commonest_count", lambda width: 24)


def test_a_short_list_has_the_same_logits_and_keeps_a_share_for_the_rest(model, pair, request):
    source = tf.constant(pair[0][:1])
    whole = model.stepper(source, tf.constant(1))
    request.getfixturevalue("few_commonest")
    short = model.stepper(source, tf.constant(1))
    listed = short.pieces[0].numpy()
    places, is_real = (whole.pieces[0].numpy() == listed[:, None]).argmax(axis=1), listed != PAD
    assert 28 < is_real.sum() < 59

    def steps(stepper, outputs):
        cache = stepper.cache
        for position, output in enumerate(outputs):
            logits, cache = stepper.step(
                tf.constant([[output]], tf.int64), tf.constant(position), stepper.context, cache
            )
            yield logits[0, 0].numpy()

    outputs = [END, 25, 22, 27]
    for ours, wanted in zip(steps(short, outputs), steps(whole, places[outputs]), strict=True):
        np.testing.assert_allclose(ours[is_real], wanted[places][is_real], atol=1e-4)
        assert softmax(wanted)[PAD] < 1e-9 < 1e-3 < softmax(ours)[PAD]


@pytest.mark.parametrize(("spread", "least", "most"), [(0.3, -0.1, 0.1), (3.0, -np.inf, 0)])
def test_that_share_is_close_or_errs_low(spread, least, most):
    rng = np.random.default_rng(0)
    rows, states = rng.normal(0.2, spread, (4000, 16)), rng.normal(size=(8, 16))
    unigrams = np.log(rng.dirichlet(np.ones(4000)) / 2)
    outputs = Commonest.of(tf.range(4000), tf.constant(rows, tf.float32), tf.constant(unigrams, tf.float32))
    exact, found = states @ rows.T + unigrams, outputs.logits(tf.constant(states)).numpy()
    np.testing.assert_allclose(found[:, 1:], exact[:, outputs.pieces[1:]], atol=1e-4)
    errors = found[:, PAD] - logsumexp(np.delete(exact, outputs.pieces, axis=1), axis=1)
    assert least < errors.mean() < most


def test_large_logits_are_normalised_too(make_model, pair):
    """Or training would find that it can push the loss below 0."""
    model = make_model(**SETTINGS)
    model.decoder_norm.scale.assign(model.decoder_norm.scale * 100)
    target = (
        tf.gather(model.output_layer.lexicon.candidates.value, pair[0] + 60).numpy()[:, :, 0].astype(np.int32)
    )
    assert model.log_probabilities(pair[0], target, 1).numpy().max() < 1e-3


def test_padding_changes_nothing(model, pair):
    alone = model.log_probabilities(pair[0][:1, :4], pair[1][:1], 1)
    np.testing.assert_allclose(alone, model.log_probabilities(*pair, 1)[:1], atol=1e-5)


def test_training_gives_them_too_but_for_the_pairs_own_links(model, pair, monkeypatch):
    data = step_input(model, [("supervised", pair[0], DIRECT, pair[1], 1, 1)], {"supervised": 1.0})
    whole = Sample.whole(np.ones((3, 60), bool))

    def loss():
        return model.loss_terms(data.batch, data.weights, whole, tf.identity)[0].numpy()

    expected = -model.log_probabilities(*pair, 1).numpy().sum() / (pair[1] != PAD).sum()
    assert loss() > expected + 0.01
    encode = model.encode
    monkeypatch.setattr(model, "encode", lambda *given, counted: encode(*given))
    assert loss() == pytest.approx(expected, rel=1e-5)


def test_the_alignment_state_follows_the_source_and_waits_at_a_piece_that_has_none():
    # The source is "a b a", and the target is the translations of a, nothing, b and a.
    likelihoods = tf.constant([[[0.9, 0, 0.9], [0, 0, 0], [0, 0.9, 0], [0.9, 0, 0.9]]])
    place, coverage = alignment_state.follow(
        likelihoods / 0.01, alignment_state.transitions_of(likelihoods[:, 0])
    )
    assert place.numpy()[0].argmax(axis=1).tolist() == [1, 1, 2, 3]
    np.testing.assert_allclose(place.numpy().sum(axis=2), 1, rtol=1e-5)
    np.testing.assert_allclose(coverage[0, -1], 1, atol=0.12)


def test_an_update_reads_and_moves_only_the_rows_in_use_however_it_is_accumulated(make_model, pair):
    moved = []
    for parts in (1, 2):
        model = make_model({"optimizer": "muon", "accumulation": parts}, **SETTINGS)
        table = model.embedding.inputs
        before = table.rows.numpy()
        data = step_input(model, [("supervised", pair[0], DIRECT, pair[1], 1, 1)], {"supervised": 1.0})
        tf.function(model.train_step, autograph=False)(data)
        moved.append(table.rows.numpy() - before)
    used = np.setdiff1d(np.hstack(pair), PAD)
    assert set(np.flatnonzero(moved[0].any(axis=1))) == set(table.parts.numpy()[used].ravel())
    np.testing.assert_allclose(*moved, atol=5e-3)


def guided(model, source, target, weights, terms):
    guide = Guide(
        target[:, None],
        tf.ones([2, 1]),
        tf.constant([weights] * 2, tf.float32),
        tf.constant(terms),
        0 * source,
    )
    source = tf.constant(source)
    stepper = model.stepper(source, tf.constant(1), guide=guide)
    found = beam_search(stepper, output_limits(source, 24), placeholder_counts(source), 3, normalised=False)
    return [row[: row.index(END)] for row in found.ids[:, 0].numpy().tolist()]


def test_a_strong_guide_is_followed_and_a_weightless_one_is_not(model, pair, few_commonest):
    wanted, no_terms = [row[row > END].tolist() for row in pair[1]], 0 * pair[0]
    assert guided(model, *pair, [3, 3, 1, 1], no_terms) == wanted != guided(model, *pair, [0] * 4, no_terms)


def test_a_search_cannot_end_without_its_terms(model, pair, few_commonest):
    terms = np.array([[0, 1, 1, 0, 0, 0, 0, 0], [1, 0, 0, 2, 2, 2, 0, 0]], np.int32)

    def placed(rows):
        spelt = ["".join(map(chr, row)) for row in rows]
        stretches = [(row, pair[0][row][terms[row] == number]) for row, number in ((0, 1), (1, 1), (1, 2))]
        return ["".join(map(chr, ids)) in spelt[row] for row, ids in stretches]

    assert all(placed(guided(model, *pair, [3, 3, 1, 0], terms)))
    assert not any(placed(guided(model, *pair, [3, 3, 1, 0], 0 * terms)))
