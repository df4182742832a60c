import numpy as np

from tf_mumt.formatting.names import word_keys
from tf_mumt.formatting.operations import TEXT
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.preparing.labels import label_pairs


def test_the_network_gets_single_words_and_short_labels_in_either_case(trained_run, demo_corpus):
    phrases = load_phrases(RunFolder(trained_run).phrases)
    lines = (demo_corpus / "pairs.fr").read_text(encoding="utf-8").splitlines()
    rows = label_pairs(phrases, ("en", "fr"), lines, 200_000, np.random.default_rng(0))
    assert {("dog", "chien"), ("Dog", "Chien")} <= set(rows)
    assert {len(label.split()) for _, label in rows} == {1, 2, 3}


def test_a_run_keeps_the_words_that_its_text_shows(trained_run):
    known = Vocabulary.load(RunFolder(trained_run).vocabulary).known_words
    assert np.isin(word_keys(TEXT.strings(["Dog Hund Tavita"])).values, known).tolist() == [True, True, False]
