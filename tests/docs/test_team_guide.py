"""The guide for a translation team, command by command, and what its runs show."""

import contextlib
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import yaml

import tf_mumt
from tests.docs import hurried
from tests.docs.pages import GUIDES, blocks, commands
from tf_mumt.cli.main import main
from tf_mumt.data.readers.prose.scripture import read_scripture
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.smt.system import Corpora
from tf_mumt.training.improving import relearning

GUIDE = GUIDES / "translation-team.md"


def verses(path):
    return {verse.reference: verse.text for verse in read_scripture(Path(path))}


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    folder, (first, *later) = tmp_path_factory.mktemp("team"), commands(GUIDE)
    with contextlib.chdir(folder):
        assert main(first) == 0
    with contextlib.chdir(folder / "practice"):
        shutil.copy("books/de/JHN.usfm", "begun.usfm")
        for words in later:
            assert main(words) == 0, words
            if "--review" in words:
                hurried.correct(Path(words[-1]))
    return folder / "practice"


@pytest.fixture(autouse=True)
def within(followed, monkeypatch):
    monkeypatch.chdir(followed)


def test_the_guide_shows_the_samples_config():
    (shown,) = (block.text for block in blocks(GUIDE) if block.file_name)
    assert yaml.safe_load(shown) == yaml.safe_load(Path("books.yaml").read_bytes())


def test_finished_verses_stay_and_a_sheets_correction_reaches_the_book():
    assert verses("begun.usfm").items() < verses("books/de/JHN.usfm").items()
    assert verses("books/de/JHN.usfm").keys() == verses("books/en/JHN.usfm").keys()
    assert verses("LUK.usfm")["LUK 1:1"] == hurried.CORRECTION


def test_a_run_and_its_improved_one_say_what_to_expect(capsys):
    for run in ("runs/books", "runs/luke"):
        (forecast,) = tf_mumt.evaluate(run, to="de", source_language="en")["forecasts"]
        assert main(["evaluate", run]) == 0
        assert f"en→de: chrF {forecast['chrf']:.1f} (phrases)" in capsys.readouterr().out


def test_the_sources_are_ranked(capsys):
    (ranking,) = tf_mumt.evaluate("runs/books", to="de")["rankings"]
    assert {each["source"] for each in ranking["sources"]} == {"en", "fr"}
    assert main(["evaluate", "runs/books"]) == 0
    assert f"1. from {ranking['sources'][0]['source']}" in capsys.readouterr().out.partition("Into de")[2]


@pytest.mark.parametrize("source", ["en", "fr"])
def test_a_corrected_book_improves_the_next_from_each_source(source):
    result = tf_mumt.evaluate(
        "runs/luke", f"books/{source}", "checked/ACT.usfm", to="de", against=["runs/books"]
    )
    assert result["chrf"] > result["against"][0]["chrf"] + 1


def test_the_corrected_verses_come_back():
    tf_mumt.Translator.load("runs/luke").translate_file("books/en/LUK.usfm", "again.usfm", to="de")
    assert verses("again.usfm") == verses("checked/LUK.usfm")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate runs/books --to de checked/ACT.usfm books/en", "is in de, the target language"),
        ("improve runs/books checked/LUK.usfm --run runs/no", "with --source"),
        ("improve runs/books checked/LUK.usfm --source LUK.usfm --run runs/no", "both taken to be in de"),
        ("improve runs/books checked/LUK.usfm --source books/en/ACT.usfm --run runs/no", "share no verse"),
    ],
)
def test_the_wrong_books_are_refused(capsys, command, cause):
    assert main(command.split()) == 2
    assert cause in capsys.readouterr().err and not Path("runs/no").exists()


def test_phrases_that_are_worse_for_learning_anew_are_not_taken(monkeypatch, capsys):
    old, new = (RunFolder(Path("runs", name)) for name in ("books", "harmed"))
    tables = load_phrases(old.phrases)
    monkeypatch.setattr(relearning, "MOST_LOSS", -100)
    monkeypatch.setattr(
        relearning, "learn", lambda *_: Mock(translator=tables, unfamiliar=tables, doubtful=[])
    )
    monkeypatch.setattr("tf_mumt.training.improving.steps.adapt_phrases", lambda *_: None)
    assert main(["improve", "runs/books", "checked/ACT.usfm", "--source=books/fr", "--run=runs/harmed"]) == 0
    assert "Learning anew does harm" in capsys.readouterr().err
    assert (new.phrases.read_bytes(), new.held_out.read_bytes()) == (
        old.phrases.read_bytes(),
        old.held_out.read_bytes(),
    )


def test_a_correction_replaces_the_old_pair_in_every_language_and_stays_held_out():
    pairs = {("a", "b"): [("a1", "b1"), ("a2", "b2")], ("a", "c"): [("a1", "c1")], ("b", "c"): [("b1", "c1")]}
    corpora = Corpora(dict.fromkeys("abc", ()), pairs, held_out={("a", "b"): [("a3", "b3")]})
    corrections = {("a", "c"): [("a1", "new1"), ("a3", "new3")]}
    joined = relearning.with_corrections(corpora, corrections, np.random.default_rng(0))
    assert joined.pairs == pairs | {("a", "c"): [("a1", "new1")], ("b", "c"): [("b1", "new1")]}
    assert joined.held_out == {
        ("a", "b"): [("a3", "b3")],
        ("a", "c"): [("a3", "new3")],
        ("b", "c"): [("b3", "new3")],
    }
