"""The SavedModel's text handling equals Python's."""

import re
from functools import cache

import pytest
import re2
import tensorflow as tf
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.formatting.test_names import NAMED, known
from tests.text.samples import FRAGMENTS, MARKED, MARKUP, PARAGRAPHS, SPANS
from tests.translation.copier import LANGUAGES, Copier, config, copier, vocabulary
from tf_mumt.export.contents import Contents
from tf_mumt.export.saved_model.graph import build_graph
from tf_mumt.export.saved_model.text_ops import restoring, segments, strings
from tf_mumt.export.saved_model.text_ops.names import AroundNetwork
from tf_mumt.export.saved_model.text_ops.operations import TensorFlowTextOperations
from tf_mumt.export.saved_model.text_ops.pairs import protect_pairs
from tf_mumt.formatting.names import NameScreen
from tf_mumt.formatting.texts import around_network
from tf_mumt.results import Candidate
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.restoring import restore
from tf_mumt.text.segments import cut_into_segments, join_segments
from tf_mumt.text.spans import protect_row
from tf_mumt.translation.backends.network.graph import STRINGS, Candidates, Sources
from tf_mumt.translation.backends.network.tokenizer import Tokenizer
from tf_mumt.translation.backends.saved_model import IDENTIFY, ExportedModel
from tf_mumt.translation.translator import Translator

PROSE = [*"\n\t\r\x02\ufeff\u00a0\u0301\u2028!?。„“» ", ". ", "Ja", "Dr", "A ", "walks", "The dog", "привет"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join)
MESSY = st.lists(st.sampled_from(FRAGMENTS + 2 * PROSE), max_size=80).map("".join)
OUTPUTS = st.lists(st.sampled_from([*PLACEHOLDERS[:4], *" aZ/猫.\x85"]), max_size=8).map("".join)
SAMPLE = [
    *(text.replace("|", "") for text in PARAGRAPHS),
    *SPANS,
    "a\n\U0001f389\nb",
    "{a\nb} c",
    "localhost/",
]

protect_in_ops = tf.function(
    lambda x, y: protect_pairs(x, y, True), input_signature=[STRINGS] * 2, autograph=False
)


def decoded(tensor):
    return [text.decode() for text in tensor.numpy()]


def as_they_are(sentences):
    return sentences, tf.zeros_like(sentences, tf.int64)


@cache
def twins(max_length, split_sentences):
    tokenizer, cutter = Tokenizer(vocabulary()), Cutter(vocabulary(), max_length)

    @tf.function(input_signature=[STRINGS] * 2, autograph=False)
    def in_ops(texts, outputs):
        texts = strings.normalize_lines(texts)
        found = segments.cut_into_segments(texts, tokenizer, cutter, split_sentences, as_they_are)
        others = tf.gather(outputs, tf.range(tf.size(found.rows)) % tf.size(outputs))
        restored = restoring.restore(tf.stack([found.texts, others], 1), found)
        return texts, found, tf.unstack(segments.join_segments(restored, found, texts), 2, axis=1)

    return cutter, in_ops


def assert_twins_agree(texts, outputs, max_length, split_sentences=True):
    """Each segment is translated as itself, and as one of `outputs`."""
    cutter, in_ops = twins(max_length, split_sentences)
    normalized, theirs, joined = in_ops(tf.constant(texts), tf.constant(outputs))
    texts = normalize_lines(texts)
    assert decoded(normalized) == texts
    ours = cut_into_segments(texts, cutter, split_sentences)
    fields = decoded(theirs.texts), decoded(theirs.sources), theirs.rows.numpy(), theirs.worded.numpy()
    assert list(zip(*fields, strict=True)) == [
        (each.text, each.source, each.row, each.worded) for each in ours
    ]
    translations = [each.text for each in ours], [outputs[index % len(outputs)] for index in range(len(ours))]
    for wanted, found in zip(translations, joined, strict=True):
        assert decoded(found) == join_segments(restore(wanted, ours), ours, texts)


@pytest.mark.parametrize(("max_length", "split_sentences"), [(16, True), (256, False)])
@settings(max_examples=100)
@example(texts=SAMPLE, outputs=[f"x{PLACEHOLDERS[1]}{PLACEHOLDERS[0]}y"])
@given(texts=st.lists(MESSY, min_size=1, max_size=6), outputs=st.lists(OUTPUTS, min_size=1, max_size=4))
def test_any_text_is_cut_restored_and_joined_alike(max_length, split_sentences, texts, outputs):
    assert_twins_agree(texts, outputs, max_length, split_sentences)


@pytest.mark.slow
def test_all_the_news_is_cut_restored_and_joined_alike(shared_data):
    files = sorted((shared_data / "ntrex").glob("ntrex.*"))
    assert len(files) >= 14
    for file in files:
        lines = file.read_bytes().decode().split("\r\n")
        assert_twins_agree(lines, [f"x{PLACEHOLDERS[1]}{PLACEHOLDERS[0]}y"], 256)


@given(st.lists(st.tuples(TEXTS, TEXTS) | st.just(("1 " * 20, "2 " + "1 " * 18)), min_size=1, max_size=4))
def test_a_pair_is_protected_as_in_training(pairs):
    sides = protect_in_ops(*(tf.constant(side) for side in zip(*pairs, strict=True)))
    assert list(zip(*map(decoded, sides), strict=True)) == [protect_row(pair, True) for pair in pairs]


@cache
def whole_graph():
    graph = build_graph(Contents(Copier(), vocabulary(), config()))
    return graph, Translator(ExportedModel(graph, LANGUAGES), LANGUAGES)


@example(MARKED, "forgets")
@given(
    st.lists(st.lists(st.sampled_from(FRAGMENTS + PROSE + 2 * MARKUP), max_size=25).map("".join), max_size=8),
    st.sampled_from(["same", "forgets", "reversed"]),
)
def test_markup_and_case_come_back_alike(texts, to):
    assert whole_graph()[1].translate(texts, to, beam=1) == copier().translate(texts, to, beam=1)


def test_the_whole_graph_answers_as_python_does():
    graph, exported = whole_graph()
    for to in ("same", "forgets", "reversed"):
        assert exported.translate(SAMPLE, to, beam=1) == copier().translate(SAMPLE, to, beam=1)
    served, _ = graph.greedy(["cat 1"] * 3, ["pt_BR", " PT-br", "Reversed"], 8, IDENTIFY)
    assert served.numpy().tolist() == [[b"cat 1"], [b"cat 1"], [b"1"]]


def test_no_pattern_makes_re2_write_to_a_servers_log(capfd):
    graph = whole_graph()[0].greedy.get_concrete_function().graph.as_graph_def()
    nodes = [*graph.node, *(node for function in graph.library.function for node in function.node_def)]
    patterns = {node.attr["pattern"].s for node in nodes if node.op.startswith("StaticRegex")}
    assert len(patterns) > 50
    for pattern in map(re2.compile, patterns):
        for text in (*SAMPLE, *MARKED):
            pattern.search(text.encode())
            pattern.fullmatch(text.encode())
    assert "DFA out of memory" not in capfd.readouterr().err


@cache
def names_in_ops():
    around = AroundNetwork(TensorFlowTextOperations(), known())

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def search(texts):
        def network(sources):
            dropped = tf.strings.regex_replace(sources.texts, f"{PLACEHOLDERS[0]}|[a-z]", "")
            return Candidates(tf.stack([sources.texts, dropped], 1), *[texts] * 3)

        return around(network, Sources(texts, texts, texts)).texts

    return search


@given(
    st.lists(st.lists(st.sampled_from([*NAMED, *" .-'猫\u0301", PLACEHOLDERS[0]]), min_size=1).map("".join))
)
def test_names_go_around_the_network_alike(texts):
    def network(lines):
        return [
            [Candidate(each, 0, 1) for each in (line, re.sub(f"{PLACEHOLDERS[0]}|[a-z]", "", line))]
            for line in lines
        ]

    found = names_in_ops()(tf.constant(texts, tf.string))
    wanted = around_network(NameScreen(known()), texts, network)
    assert list(map(decoded, found)) == [[each.text for each in own] for own in wanted]
