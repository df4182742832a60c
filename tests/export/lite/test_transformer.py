"""The ONNX graphs and the searches in NumPy, against the Keras network and the searches in ops."""

import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.config.model import ModelConfig
from tf_mumt.decoding import beam, greedy, limits
from tf_mumt.export.lite.network import MeasuringRuntime, TrainedNetwork, network_arrays
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, PAD, RESERVED
from tf_mumt.translation.backends.lite import forced, search
from tf_mumt.translation.backends.lite.model import LiteModel

PIECES, LANGUAGE = 40, 1
EVERYWHERE = {"places": ["encoder", "cross", "decoder"], "k": 5}
SETTINGS = {
    "default": {"linformer": {"k": 4}},
    "full": {"attention": "full", "language_projections": True},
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


def twins(name, convolution=True):
    """With random weights, in float32."""
    sizes = {
        "width": 16,
        "heads": 2,
        "max_length": 19,
        "encoder_layers": 1,
        "decoder_layers": 1 + (name == "full"),
    }
    mask = np.stack([np.arange(PIECES) < PIECES, np.arange(PIECES) < PIECES - 5])
    model, rng = (
        EncoderDecoder(ModelConfig(**sizes, **SETTINGS[name], convolution=convolution), mask),
        np.random.default_rng(0),
    )
    for weight in model.weights:
        weight.assign(rng.normal(0, 0.4, weight.shape))
    model.shortlist = SHORTLIST
    arrays = network_arrays(TrainedNetwork.of(model))
    return model, LiteModel(MeasuringRuntime(arrays.__getitem__), model.settings, SHORTLIST)


def padded(rows):
    return tf.ragged.constant(rows).to_tensor()


@pytest.mark.parametrize("name, convolution", [*((name, True) for name in SETTINGS), ("full", False)])
def test_every_kind_of_network_scores_and_decodes_as_in_keras(name, convolution):
    model, lite = twins(name, convolution)
    sources = [*SOURCES, (*range(RESERVED, RESERVED + 18), END)]  # as long as can be
    found = [
        search.lone_greedy(lite.stepper(ids, LANGUAGE), ids, 19)
        for ids in (lite.padded([row]) for row in sources)
    ]
    source = lite.padded(SOURCES)
    stepped = search.greedy(lite.stepper(source, LANGUAGE), source, 19)
    assert [each.ids for each in stepped] == [each.ids for each in found[:3]]
    found += [each[0] for each in search.beam_search(lite.stepper(source, LANGUAGE), source, 19, 3)]

    pairs = [(row, tuple(each.ids)) for row, each in zip(sources + SOURCES, found, strict=True)]
    # They share prefixes, and the last has a piece that its language never writes.
    pairs += [
        (SOURCES[0], target) for target in [(21, 22, 23, END), (21, 22, END), (21, PIECES - 1, 23, END)]
    ]
    wanted = model.log_probabilities(*map(padded, zip(*pairs, strict=True)), LANGUAGE).numpy().sum(axis=1)
    totals = forced.log_probabilities(lite, pairs, LANGUAGE, 64)
    assert [totals[pair] for pair in pairs] == pytest.approx(wanted, abs=2e-3)
    assert [each.log_probability for each in found] == pytest.approx(wanted[: len(found)], abs=2e-3)


@pytest.mark.parametrize("shortlisted", [False, True])
def test_the_searches_find_what_those_in_ops_find(shortlisted):
    """Random weights loop and run on, so every ban and limit comes into play."""
    model, lite = twins("default")
    source, ids = padded(SOURCES), lite.padded(SOURCES)
    rules = limits.output_limits(source, 19), limits.placeholder_counts(source)

    def unpadded(rows):
        return [[piece for piece in row if piece != PAD] for row in rows.numpy().tolist()]

    wanted, _ = greedy.scored_greedy(model.stepper(source, LANGUAGE, shortlisted), *rules)
    assert [
        each.ids for each in search.greedy(lite.stepper(ids, LANGUAGE, shortlisted), ids, 19)
    ] == unpadded(wanted)
    wanted, _ = beam.beam_search(model.stepper(source, LANGUAGE, shortlisted), *rules, 3)
    found = search.beam_search(lite.stepper(ids, LANGUAGE, shortlisted), ids, 19, 3)
    assert [[each.ids for each in row] for row in found] == list(map(unpadded, wanted))

    attention = model.cross_attention(source[:1, :3], source[1:2], LANGUAGE)[0]
    assert forced.cross_attention(lite, *SOURCES[:2], LANGUAGE) == pytest.approx(attention.numpy(), abs=1e-4)
