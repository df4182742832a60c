"""The export as a server runs it: in a session, fed and fetched by signature."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

from tf_mumt.translation.limits import REQUEST_TEXTS, TEXT_BYTES

BEAMS = {"serving_default": 4, "greedy": 1}
AWKWARD = [
    "",
    "one cat\n\n \t\ntwo dogs\n",
    "a\u2028b\nc\x85d\ne\x0cf",
    "\ufeffcafe\u0301  ",
    "A man walks. " * 70,
    "We won. \U0001f389 A train leaves.",
    "Pay 7114,55 for order 9000331.",
    "See https://example.org/red/house?id=7 today.",
    "\u0645\u06cc\u200c\u0631\u0648\u0645",
    "\x1b[2J a [/ b",
]


@pytest.fixture(scope="module")
def loaded(version):
    session = tf.compat.v1.Session(graph=tf.Graph())
    with session.graph.as_default():
        signatures = tf.compat.v1.saved_model.loader.load(session, ["serve"], str(version)).signature_def
    yield session, signatures
    session.close()


@pytest.fixture
def call(loaded):
    session, signatures = loaded

    def call(name, **inputs):
        feeds = {signatures[name].inputs[key].name: np.array(value, object) for key, value in inputs.items()}
        outputs = session.run({key: value.name for key, value in signatures[name].outputs.items()}, feeds)
        return {
            key: [item.decode() if key == "translation" else item for item in value]
            for key, value in outputs.items()
        }

    return call


def test_it_holds_no_custom_gradient_for_a_loader_to_warn_of(version):
    assert b"_gradient_op_type" not in (version / "saved_model.pb").read_bytes()


def test_every_input_and_output_has_one_entry_a_row(loaded):
    offered = {name: signature for name, signature in loaded[1].items() if not name.startswith("__")}
    assert {name: (set(signature.inputs), set(signature.outputs)) for name, signature in offered.items()} == {
        "serving_default": ({"text", "target_language"}, {"translation", "score"}),
        "greedy": ({"text", "target_language"}, {"translation", "score"}),
        "score": ({"text", "target_language", "translation"}, {"score"}),
    }
    for signature in offered.values():
        for tensor in [*signature.inputs.values(), *signature.outputs.values()]:
            assert [dimension.size for dimension in tensor.tensor_shape.dim] == [-1]


@pytest.mark.slow
def test_eight_threads_with_mixed_batches_get_the_checkpoints_text(call, checkpoint, english):
    name = "serving_default"
    texts = english + AWKWARD
    expected = {
        (text, to): found[0]
        for to in checkpoint.languages
        for text, found in zip(texts, checkpoint.alternatives(texts, to, 1, BEAMS[name]), strict=True)
    }
    rows = random.Random(0).sample(list(expected), len(expected))

    def ask(batch):
        text, to = zip(*batch, strict=True)
        answer = call(name, text=text, target_language=[tag.upper() for tag in to])
        assert answer["translation"] == [expected[row].text for row in batch]
        assert answer["score"] == pytest.approx([expected[row].score for row in batch], abs=1e-4)

    ask(rows[:1])  # as a server's warm-up does; or each thread would optimise the graph for itself
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, [rows[start::16] for start in range(16)]))


def test_a_very_long_line_is_translated_whole(call, checkpoint):
    (sentence,) = checkpoint.translate(["A man walks."], "de", beam=1)
    answer = call("greedy", text=["A man walks. " * 400], target_language=["de"])
    assert answer["translation"] == [" ".join([sentence] * 400)]


def test_the_score_signature_gives_the_checkpoints_scores(call, checkpoint, english):
    texts = english[:5] + AWKWARD
    scores = call("score", text=texts, translation=texts[::-1], target_language=["fr"] * len(texts))["score"]
    assert scores == pytest.approx(checkpoint.score(texts, texts[::-1], "fr"), abs=1e-4)


@pytest.mark.parametrize("name", BEAMS)
def test_nothing_in_gives_nothing_out(call, name):
    assert call(name, text=[""], target_language=["de"]) == {"translation": [""], "score": [0]}
    assert call(name, text=[], target_language=[]) == {"translation": [], "score": []}


def test_invalid_utf8_is_answered_with_valid_utf8(call):
    rng = random.Random(0)
    texts = [b"caf\xe9 dog", b"\xed\xa0\x80", b"\xf0\x9f", b"\x00", *(rng.randbytes(40) for _ in range(30))]
    request = {"text": texts, "target_language": ["de"] * len(texts)}
    for answer in (call("serving_default", **request), call("score", translation=texts, **request)):
        assert len(answer["score"]) == len(texts) and np.isfinite(answer["score"]).all()


@pytest.mark.parametrize(
    ("text", "to", "cause"),
    [
        (["cat", "dog"], ["de", "xx"], r"Unknown language\] \[xx\] \[This model has: en, fr, de"),
        (["cat"], [b"\xff" * 10_000], "Unknown language"),
        (["cat", "dog"], ["de"], "same length"),
        (["a" * (TEXT_BYTES + 1)], ["de"], "text may have 65,536 bytes.*65537"),
        (["a" * TEXT_BYTES] * 33, ["de"] * 33, "request may have 2,097,152 bytes"),
        (["a"] * (REQUEST_TEXTS + 1), ["de"] * (REQUEST_TEXTS + 1), "request may have 4,096 texts.*4097"),
    ],
    ids=range(6),
)
def test_a_bad_request_is_an_invalid_argument_that_names_its_cause(call, text, to, cause):
    for name in BEAMS:
        with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
            call(name, text=text, target_language=to)
    with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
        call("score", text=text, translation=text, target_language=to)
