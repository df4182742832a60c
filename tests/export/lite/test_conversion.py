"""The converted graphs in float32, driven by the lite loop, against the Keras network and its searches."""

from functools import cache, partial
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.config.model import PARTS, ModelConfig
from tf_mumt.decoding import beam, greedy, guiding, limits
from tf_mumt.export.lite.conversion import converted
from tf_mumt.export.lite.network import as_arrays, in_int8, in_language, named, once_each
from tf_mumt.export.lite.tracing import network_functions
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.lexicon_shape import CANDIDATES
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, PAD, RESERVED
from tf_mumt.translation.backends.lite.model import LiteModel
from tf_mumt.translation.backends.lite.runtime import Runtime
from tf_mumt.translation.backends.protocol import Guide

PIECES, LANGUAGE = 40, 1
ROUNDING = 5e-4  # of the tables, which are in float16
EVERYWHERE = {"places": ["encoder", "cross", "decoder"], "k": 5}
SETTINGS = {
    "default": {"linformer": {"k": 4}},
    "lexicon": {"linformer": {"k": 4}} | dict.fromkeys(PARTS, True),
    "full": {"attention": "full", "language_projections": True, "convolution": False},
    "none": {"linformer": EVERYWHERE | {"sharing": "none"}},
    "headwise": {"linformer": EVERYWHERE | {"sharing": "headwise", "projection": "random"}},
    "key_value": {"linformer": EVERYWHERE | {"sharing": "key_value", "k": None}},
    "pooled": {"linformer": {"places": ["encoder", "cross"], "k": 5, "projection": "pooled"}},
}
SOURCES = [
    (21, 22, END),
    (25, FIRST_PLACEHOLDER, 30, 31, 39, 22, END),
    (33, FIRST_PLACEHOLDER, 24, 25, 26, END),
]
COMMON = RESERVED + 4
SHORTLIST = Shortlist(
    np.tile(np.arange(COMMON, dtype=np.int32), (2, 1)),
    np.random.default_rng(0).choice([PAD, *range(COMMON, PIECES - 5)], (2, PIECES, 2)).astype(np.int32),
)
SHORTLIST.likely[:, :RESERVED] = PAD


@pytest.fixture(autouse=True)
def some_common_pieces_are_unlisted(monkeypatch):
    monkeypatch.setattr("tf_mumt.layers.commonest.commonest_count", lambda width: RESERVED + 1)


@cache
def twins(name):
    """With random weights, in float32."""
    sizes = {
        "width": 16,
        "heads": 2,
        "max_length": 19,
        "encoder_layers": 1,
        "decoder_layers": 1 + (name == "full"),
        "convolution": True,
    }
    mask = np.stack([np.arange(PIECES) < PIECES, np.arange(PIECES) < PIECES - 5])
    with patch("tf_mumt.layers.lexicon.COMMON", COMMON):
        model, rng = EncoderDecoder(ModelConfig(**sizes | SETTINGS[name]), mask), np.random.default_rng(0)
    for weight in model.trainable_weights:
        weight.assign(rng.normal(0, 0.4, weight.shape))
    if lexicon := model.output_layer.lexicon:
        for table in model.embedding.sublayers():  # four bits hold these rows exactly
            codes = rng.integers(-7, 8, table.rows.shape)
            codes[:, 0] = -8
            table.rows.assign(codes * rng.uniform(-0.1, 0.1, (len(codes), 1)))
        is_filled = np.arange(CANDIDATES) <= rng.integers(0, CANDIDATES, (lexicon.entries, 1))
        lexicon.log_unigrams.assign(rng.integers(-24, -8, lexicon.entries) / 4)
        lexicon.candidates.assign(rng.integers(RESERVED, PIECES, is_filled.shape) * is_filled)
        lexicon.counts.assign(rng.random(is_filled.shape) * is_filled)
        lexicon.totals.assign(lexicon.counts.numpy().sum(axis=1))
    model.shortlist = SHORTLIST if name in ("default", "none") else None
    tables, functions = {}, network_functions(model)
    tested = {key: each for key, each in functions.items() if name == "default" or "sample" not in key}
    network = once_each(partial(converted, tables=tables), tested)
    graphs = named(once_each(partial(in_language, language=LANGUAGE), network), LANGUAGE)
    return model, LiteModel(Runtime(as_arrays(graphs.items(), tables).__getitem__).graph, model.max_length)


def padded(rows):
    return tf.ragged.constant(rows).to_tensor()


every_network = pytest.mark.parametrize(
    "name",
    [
        name if name in ("default", "lexicon") else pytest.param(name, marks=pytest.mark.slow)
        for name in SETTINGS
    ],
)


@every_network
def test_every_kind_of_network_scores_as_in_keras(name):
    model, lite = twins(name)
    longest = (*range(RESERVED, RESERVED + 18), END)
    # They share prefixes, and the last has a piece that its language never writes.
    targets = [(21, 22, 23, END), (21, 22, END), (21, PIECES - 1, 23, END)]
    pairs = [(longest, longest[5:]), (SOURCES[1], longest), *((a, b) for a in SOURCES for b in targets)]
    wanted = model.log_probabilities(*map(padded, zip(*pairs, strict=True)), LANGUAGE).numpy().sum(axis=1)
    totals = lite.log_probabilities(pairs, LANGUAGE)
    assert [totals[pair] for pair in pairs] == pytest.approx(wanted, abs=2e-3, rel=ROUNDING)
    if not model.settings.projects("cross"):
        attention = model.cross_attention(padded(SOURCES[:1]), padded(SOURCES[1:2]), LANGUAGE)[0]
        assert lite.cross_attention([tuple(SOURCES[:2])], LANGUAGE)[0] == pytest.approx(
            attention.numpy(), abs=2e-3
        )


@every_network
@pytest.mark.parametrize("width", [1, 3])
def test_every_kind_of_network_finds_what_it_finds_in_keras(name, width):
    """Random weights loop and run on, so every ban and limit comes into play."""
    model, lite = twins(name)

    @tf.function(autograph=False)
    def search(source):
        given = (
            model.stepper(source, tf.constant(LANGUAGE), True),
            limits.output_limits(source, 19),
            limits.placeholder_counts(source),
        )
        return greedy.scored_greedy(*given) if width == 1 else beam.beam_search(*given, width)

    ids, totals = search(padded(SOURCES))
    wanted = [[[piece for piece in each if piece != PAD] for each in row] for row in ids.numpy().tolist()]
    for batch_size in (1, 64):
        found = lite.search(SOURCES, LANGUAGE, width, batch_size)
        assert [[each.ids for each in row] for row in found] == wanted
        np.testing.assert_allclose(
            [[each.log_probability for each in row] for row in found], totals, atol=2e-3, rtol=ROUNDING
        )


def test_a_guided_search_with_terms_finds_what_it_finds_in_keras():
    model, lite = twins("lexicon")
    targets, weights, terms = (
        [[(30, 31, END), (30, 31, 37, END)]] * 3,
        (3.0, 2.0, 1.0, 1.0),
        [(), (0, 0, 1, 1), (1,)],
    )
    source = padded(SOURCES)
    guide = guiding.Guide(
        padded(targets),
        tf.constant([[0.7, 0.3]] * 3),
        tf.constant([weights] * 3),
        tf.pad(padded(terms), [[0, 0], [0, 3]]),
        source % 2,
    )
    stepper = model.stepper(source, tf.constant(LANGUAGE), guide=guide)
    rules = limits.output_limits(source, 19), limits.placeholder_counts(source)
    wanted = beam.beam_search(stepper, *rules, 2, normalised=False).ids[:, 0].numpy()
    guides = [Guide((), (0.7, 0.3), weights, own) for own in terms]
    found = lite.guided(SOURCES, guides, targets, np.arange(PIECES, dtype=np.int32) % 2, LANGUAGE, 2, 64)
    assert [row[0].ids for row in found] == [row[row != PAD].tolist() for row in wanted]


def test_a_sample_has_the_score_of_the_whole_softmax():
    _, lite = twins("default")
    drawn = [row[0] for row in lite.sample(SOURCES, LANGUAGE, ["a", "b", "c"], 2.0, 64)]
    pairs = [(source, tuple(each.ids)) for source, each in zip(SOURCES, drawn, strict=True)]
    totals = lite.log_probabilities(pairs, LANGUAGE)
    assert [each.log_probability for each in drawn] == pytest.approx(
        [totals[pair] for pair in pairs], abs=2e-3
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["full", "none"])
def test_every_kind_of_network_keeps_its_scores_in_int8(name):
    model, lite = twins(name)
    arrays = in_int8(model, SimpleNamespace(encode=list), [row[:-1] for row in SOURCES])
    rounded = LiteModel(Runtime(arrays.__getitem__).graph, model.max_length)
    found = [row[0] for row in rounded.search(SOURCES, LANGUAGE, 1, 64)]
    assert found == [row[0] for row in rounded.search(SOURCES, LANGUAGE, 1, 1)]
    pairs = [(source, tuple(each.ids)) for source, each in zip(SOURCES, found, strict=True)]
    assert rounded.log_probabilities(pairs, LANGUAGE) == pytest.approx(
        lite.log_probabilities(pairs, LANGUAGE), rel=0.02
    )
