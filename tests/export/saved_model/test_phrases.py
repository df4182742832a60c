"""The phrase-based translator gives the same in TensorFlow as in NumPy."""

import shutil

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st

from tf_mumt import MumtError, Translator
from tf_mumt.export.card import card_warnings, model_card
from tf_mumt.export.contents import Contents
from tf_mumt.export.saved_model.graph import build_graph
from tf_mumt.export.saved_model.phrases.graph import to_codes, to_lines
from tf_mumt.export.saved_model.phrases.tables import Tables
from tf_mumt.export.saved_model.signatures import serving_signatures
from tf_mumt.export.saved_model.text_ops.arrays import TENSORFLOW, read
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.batches import texts_of
from tf_mumt.smt.decoder import tokenizer
from tf_mumt.smt.decoder.identification import language_scores
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.packed_tables import packed
from tf_mumt.smt.decoder.phrase_model import translate
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.translation.backends.protocol import ExportRecord
from tf_mumt.translation.backends.saved_model import ExportedModel

WORDS = [
    "The ",
    "man ",
    "sees ",
    "dogs",
    "gardens ",
    "l'homme ",
    "voit ",
    "der ",
    "Gartenhund",
    ". ",
    ", ",
    "猫",
]
CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\n")
LINES = st.lists(st.sampled_from([*WORDS, *PLACEHOLDERS[:2]]) | CHARACTERS, max_size=25).map("".join)


@pytest.fixture(scope="module")
def early_run(trained_run, tmp_path_factory):
    later = shutil.ignore_patterns("checkpoints")
    return RunFolder(shutil.copytree(trained_run, tmp_path_factory.mktemp("early") / "run", ignore=later))


@pytest.fixture(scope="module")
def contents(early_run):
    return Contents.of_run(early_run)


@pytest.fixture(scope="module")
def decode(contents):
    tables, count = Tables(contents.phrases), tf.TensorSpec([], tf.int64)
    signature = [tf.TensorSpec([None], tf.string), tf.TensorSpec([], tf.int32), count, count]

    @tf.function(input_signature=signature, autograph=False)
    def decode(lines, table, beam, n):
        codes = to_codes(lines)
        found = translate(TENSORFLOW, tables.phrase_model(table), codes, beam_of_width(beam), n)
        scores = language_scores(TENSORFLOW, *read([tables.letters, tables.likelihoods]), codes)
        return to_lines(found.codes), found, scores

    return decode


@given(st.lists(LINES, min_size=1, max_size=5), st.integers(0, 3), st.sampled_from([(1, 1), (4, 1), (5, 5)]))
@example(["", "\ufeff\uffff\x00", "\u0301 \U0010ffff"], 0, (16, 16))
def test_the_decoder_gives_equal_results_on_any_text(contents, decode, lines, table, search):
    (beam, n), phrases = search, contents.phrases
    phrase_model = phrases.phrase_model(*list(phrases.tables)[table])
    phrase_model = phrase_model._replace(table=packed(phrase_model.table))
    expected = translate(
        NUMPY, phrase_model, tokenizer.to_codes(lines), beam_of_width(beam), n if n > 1 else None
    )
    texts, found, scores = decode(lines, table, beam, n)
    assert [text.decode() for text in texts.numpy()] == texts_of(expected)
    for ours, its in zip(tf.nest.flatten(expected), tf.nest.flatten(found), strict=True):
        np.testing.assert_array_equal(its, ours)
    np.testing.assert_array_equal(
        scores, language_scores(NUMPY, phrases.letters, phrases.likelihoods, tokenizer.to_codes(lines))
    )


def test_tables_are_read_without_a_copy(contents):
    tables = Tables(contents.phrases)

    @tf.function(autograph=False)
    def look_up(table):
        scores = tables.phrase_model(table).table.words.words
        return scores, TENSORFLOW.take(scores, tf.constant([0]))

    first, second = (np.from_dlpack(look_up(tf.constant(1))[0]) for _ in range(2))
    assert np.shares_memory(first, second)


@pytest.mark.slow
def test_a_run_with_no_checkpoint_exports_its_phrases(early_run, contents, english):
    graph, languages = build_graph(contents), contents.config.languages
    export = Translator(ExportedModel(graph, languages, ExportRecord(engine="phrases")), languages)
    texts = [*english, "", "the", f"Zbyszek. {english[0]}"]
    for to in languages:
        assert export.translate(texts, to, beam=1) == contents.translator().translate(texts, to, beam=1)
    assert list(serving_signatures(graph)) == ["serving_default", "greedy"]
    assert "cannot score" in card_warnings(model_card(early_run, contents))[-1]
    with pytest.raises(MumtError, match="before its run had one"):
        export.score(texts, texts, "de")
    with pytest.raises(MumtError, match="fixed as phrases.*--engine network"):
        export.translate(texts, "de", engine="network")
    with pytest.raises(MumtError, match="no checkpoint yet"):
        Contents.of_run(early_run, "network")
