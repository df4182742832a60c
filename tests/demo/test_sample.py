import os
import subprocess
import sys

from tf_mumt.config.loading import load_config
from tf_mumt.demo.grammar import english, french, german
from tf_mumt.demo.meanings import Clause, Phrase, Sentence, read_words
from tf_mumt.demo.sample import SETTINGS

WORDS = {word.en[0]: word for words in read_words().values() for word in words}


def lines(folder, name):
    return (folder / name).read_text(encoding="utf-8").splitlines()


def phrase(noun, adjective=None, number=None, plural=False, definite=False):
    return Phrase(WORDS[noun], WORDS.get(adjective), WORDS.get(number), plural, definite)


def test_each_language_has_its_own_agreement_and_word_order():
    place = WORDS["in"], phrase("garden", definite=True)
    first = Clause(phrase("child", "hungry", definite=True), WORDS["eats"], phrase("apple", "green"), place)
    second = Clause(phrase("aunt", "small"), WORDS["feeds"], phrase("goat", "white", "two", True), None)
    sentence = Sentence(WORDS["today"], first, (WORDS["because"], second))
    assert english(sentence) == (
        "Today the hungry child eats a green apple in the garden because a small aunt feeds two white goats."
    )
    assert french(sentence) == (
        "Aujourd'hui, l'enfant affamé mange une pomme verte dans le jardin "
        "parce qu'une petite tante nourrit deux chèvres blanches."
    )
    assert german(sentence) == (
        "Heute isst das hungrige Kind einen grünen Apfel im Garten, "
        "weil eine kleine Tante zwei weiße Ziegen füttert."
    )


def test_no_line_stands_twice_so_held_out_lines_are_unseen(demo_corpus):
    for language in ("en", "fr", "de"):
        every = [line for file in demo_corpus.glob(f"*.{language}") for line in lines(demo_corpus, file.name)]
        assert len(set(every)) == len(every) > 10_000


def test_the_config_has_no_german_pair_and_says_that_the_text_is_synthetic(demo_corpus):
    config = load_config(demo_corpus / "config.yaml")
    assert [set(entry.languages) for entry in config.data.parallel] == [{"en", "fr"}]
    assert "synthetic" in lines(demo_corpus, "config.yaml")[0]


def test_the_demos_budget_is_in_steps_so_that_any_machine_reaches_em(demo_corpus):
    train = load_config(demo_corpus / "config.yaml", SETTINGS).train
    assert train.steps and train.minutes is None and "back_translation" in train.objectives


def test_another_process_writes_the_same_corpus(demo_corpus, tmp_path):
    code = "import pathlib, tf_mumt.demo.sample as demo; demo.write_demo(pathlib.Path())"
    subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True
    )
    for name in ("mono.de", "pairs.fr", "test.en"):
        assert lines(tmp_path, name) == lines(demo_corpus, name)
