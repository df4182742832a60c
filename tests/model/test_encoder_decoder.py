import json

import keras
import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import END, PAD, RESERVED

EVERYWHERE = {"k": 4, "places": ["encoder", "cross", "decoder"]}
SHAPES = {
    "default": {},
    "full, with no convolution": {"attention": "full", "language_projections": True, "convolution": False},
    "projected everywhere": {"linformer": EVERYWHERE},
    "a matrix a head": {"linformer": EVERYWHERE | {"sharing": "none", "projection": "random"}},
    "pooled": {"linformer": {"k": 4, "places": ["encoder", "cross"], "projection": "pooled"}},
}


@pytest.fixture(scope="module", params=SHAPES)
def model(request, make_model):
    return make_model(**SHAPES[request.param])


def test_cached_decoding_equals_the_full_pass(model, make_ids):
    source, target = make_ids(model, 0, [9, 2, 5]), make_ids(model, 1, [3, 11, 6])
    expected = model.log_probabilities(source, target, 1).numpy()
    stepper = model.stepper(tf.constant(source), tf.constant(1))
    tokens, cache = np.full((3, 1), END), stepper.cache
    for position in range(target.shape[1]):
        logits, cache = stepper.step(tf.constant(tokens), tf.constant(position), stepper.context, cache)
        tokens = np.searchsorted(stepper.pieces, target[:, position, None])
        found = tf.nn.log_softmax(logits[:, 0]).numpy()[range(3), tokens[:, 0]]
        np.testing.assert_allclose(found * (tokens[:, 0] != PAD), expected[:, position], atol=1e-4)


def test_rows_that_share_a_source_and_a_prefix_score_as_they_do_alone(model, make_ids):
    source, target = make_ids(model, 0, [4, 6])[[0, 0, 0, 0, 1]], make_ids(model, 1, [6])[[0] * 5]
    target[1, 2], target[2, 3:] = target[0, 3], [END, PAD, PAD, PAD]
    alone = [model.log_probabilities(source[[row]], target[[row]], 1)[0] for row in range(5)]
    np.testing.assert_allclose(model.log_probabilities(source, target, 1), alone, atol=1e-5)


def test_padding_and_neighbours_change_nothing(model, make_ids):
    source, target = make_ids(model, 0, [2, 20]), make_ids(model, 1, [6, 15])
    together = model.log_probabilities(source, target, 1)[:1, :7]
    np.testing.assert_allclose(
        model.log_probabilities(source[:1, :3], target[:1, :7], 1), together, atol=1e-5
    )


def test_a_later_target_piece_changes_no_earlier_score(model, make_ids):
    source, target = make_ids(model, 0, [7]), make_ids(model, 1, [9])
    changed = target.copy()
    changed[0, -2] = END
    before, after = (model.log_probabilities(source, ids, 1).numpy()[0] for ids in (target, changed))
    np.testing.assert_array_equal(before[:-2], after[:-2])
    assert before[-1] != after[-1]


def test_the_target_language_changes_the_scores(model, make_ids):
    ids = make_ids(model, 0, [4])
    first, second = (model.log_probabilities(ids, ids, language).numpy() for language in (0, 1))
    assert (second < 0).all() and np.isfinite(second).all() and not np.allclose(first, second)


@pytest.mark.parametrize(
    ("sharing", "matrices"), [("none", 6 * 2 * 2), ("headwise", 6 * 2), ("key_value", 6), ("layerwise", 1)]
)
def test_each_sharing_mode_has_its_number_of_matrices(make_model, sharing, matrices):
    model = make_model(linformer=EVERYWHERE | {"sharing": sharing})  # six attention layers of two heads
    named = model.named_weights()
    assert sum(weight.shape[0] for name, weight in named.items() if name.endswith("/matrix")) == matrices
    assert sorted(map(id, named.values())) == sorted(map(id, model.weights))


def test_every_layer_comes_back_from_its_config(model):
    def layers_of(layer):
        return [layer, *(inner for each in getattr(layer, "sublayers", list)() for inner in layers_of(each))]

    network = EncoderDecoder(model.settings, model.vocabulary_mask)
    for layer in {type(layer): layer for layer in layers_of(network)}.values():
        if layer is network.output_layer:  # it is tied to the embedding, so only its model can make it
            continue
        described = json.loads(json.dumps(keras.saving.serialize_keras_object(layer)))
        copy = keras.saving.deserialize_keras_object(described)
        assert type(copy) is type(layer)
        assert {tuple(each.shape) for each in copy.weights} == {tuple(each.shape) for each in layer.weights}


def test_a_sentences_shortlist_is_its_own_in_any_batch(make_model, make_ids):
    trained = make_model()
    model = EncoderDecoder(trained.settings, trained.vocabulary_mask)
    covered = np.flatnonzero(model.vocabulary_mask[1])
    common, others = covered[: RESERVED + 2], covered[RESERVED + 2 :]
    likely = np.random.default_rng(0).choice(others, (model.vocabulary_mask.shape[1], 2))
    likely[:RESERVED] = PAD
    model.shortlist = Shortlist(*(np.stack([each] * 2).astype(np.int32) for each in (common, likely)))
    source = make_ids(model, 0, [4, 1, 2])

    def first_logits(source, shortlisted):
        stepper = model.stepper(tf.constant(source), tf.constant(1), shortlisted)
        tokens = tf.fill([len(source), 1], END)
        logits = stepper.step(tokens, tf.constant(0), stepper.context, stepper.cache)[0].numpy()[:, 0]
        pieces = np.broadcast_to(stepper.pieces, logits.shape)
        return [
            dict(zip(ids[row > -1e6], row[row > -1e6], strict=True))
            for ids, row in zip(pieces, logits, strict=True)
        ]

    for row, listed, full in zip(
        source, first_logits(source, True), first_logits(source, False), strict=True
    ):
        assert listed == pytest.approx(
            {piece: full[piece] for piece in {*common, *likely[row].ravel()}}, abs=1e-4
        )
