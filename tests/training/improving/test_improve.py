import csv
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import tf_mumt
from tf_mumt import Translator
from tf_mumt.cli.main import main
from tf_mumt.runs.checkpoints import AVERAGE, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.listing import summarize
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.runs.stopping import request_stop
from tf_mumt.runs.translation_memory import TranslationMemory
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.improving import phrases, steps
from tf_mumt.training.improving.guard import Guard
from tf_mumt.training.improving.phrases import ATTEMPTS
from tf_mumt.training.preparing.lexicon import LexiconCounts

RELEASED = Path(__file__).parents[2] / "released"
OLD = RELEASED / "629816c" / "run"
# The demo's corpus has no wombat.
CORRECTED = {
    "A wombat sleeps.": "Ein Plumpbeutler schläft.",
    "The dog sees a wombat.": "Der Hund sieht einen Plumpbeutler.",
    "=The wombat has 3 names": "=Der Plumpbeutler hat 3 Namen",
}


def write_sheet(path, rows, source="source (en)"):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([(source, "correction (de)"), *rows, ("A cat runs.", "")])
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def improve(old, sheet, new, *options):
    return main(["improve", str(old), str(sheet), f"--run={new}", *options])


@pytest.fixture(scope="module")
def improved(tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("improved"), contents(OLD)
    sheet = write_sheet(folder / "sheet.csv", CORRECTED.items())
    new = tf_mumt.improve(OLD, sheet, run=folder / "new")
    assert contents(OLD) == before
    return new


def test_corrected_sentences_come_back_and_their_words_carry_over(improved):
    translator = Translator.load(improved)
    assert translator.translate(CORRECTED, to="de") == list(CORRECTED.values())
    assert translator.languages == Translator.load(OLD).languages
    assert "Plumpbeutler" in translator.translate(["The cat sees a wombat."], "de", engine="phrases")[0]
    assert (
        "wombat" in translator.translate(["Die Katze sieht einen Plumpbeutler."], "en", engine="phrases")[0]
    )
    assert (summarize(improved).state, summarize(improved).status.best_step) == ("finished", 500)
    before, after = (chosen_checkpoint(RunFolder(each)).arrays for each in (OLD, improved))
    np.testing.assert_equal(after, before)


def test_the_networks_lexicon_counts_the_corrections_once(trained_run, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "adapt_phrases", Mock())
    sheet = write_sheet(tmp_path / "sheet.csv", [("The horse sleeps.", "Das Boot schläft.")])
    once = tf_mumt.improve(trained_run, sheet, run=tmp_path / "once")
    twice = tf_mumt.improve(once, sheet, run=tmp_path / "twice")
    before, after, again = (
        LexiconCounts.among(chosen_checkpoint(RunFolder(each)).arrays, AVERAGE)
        for each in (trained_run, once, twice)
    )
    vocabulary = Vocabulary.load(RunFolder(once).vocabulary)
    (horse,), (boat,) = vocabulary.encode(["horse", "Boot"])
    row = 2 * vocabulary.size + horse
    counts = [each.counts[row][each.candidates[row] == boat].sum() for each in (before, after)]
    assert counts[1] > counts[0] + 2
    np.testing.assert_equal(again, after)


def test_improving_again_keeps_the_earlier_corrections(improved, tmp_path):
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text(
        "en\tde\nA wombat sleeps.\tEs schläft ein Plumpbeutler.\nA quoll runs.\tEin Beutelmarder läuft.\n"
    )
    assert improve(improved, pairs, tmp_path / "again") == 0
    translator = Translator.load(tmp_path / "again")
    assert translator.translate(CORRECTED, to="de") == [
        "Es schläft ein Plumpbeutler.",
        *list(CORRECTED.values())[1:],
    ]
    (both,) = translator.translate(["The quoll sees a wombat."], "de", engine="phrases")
    assert "Plumpbeutler" in both and "Beutelmarder" in both


def test_a_stopped_improvement_remembers_and_resumes(tmp_path, monkeypatch):
    french = {"Un wombat dort.": "Ein Plumpbeutler schläft."}  # the phrases go by way of English
    sheet, new = write_sheet(tmp_path / "sheet.csv", french.items(), "source (fr)"), tmp_path / "new"
    with monkeypatch.context() as patch:

        def wait_to_be_stopped(run, *_):
            while request_stop(run):
                pass

        patch.setattr(steps, "adapt_phrases", wait_to_be_stopped)
        assert improve(OLD, sheet, new) == 0
    assert summarize(new).state == "stopped"
    assert Translator.load(new).translate(french, to="de") == list(french.values())
    sheet.unlink()
    assert main(["train", str(new / "config.yaml")]) == 0  # as the app resumes any run
    assert summarize(new).state == "finished"
    assert (
        "Plumpbeutler"
        in Translator.load(new).translate(["Un wombat court."], "de", engine="phrases", source="fr")[0]
    )


def test_a_run_without_phrases_remembers_and_says_that_it_learns_no_more(tmp_path, capsys):
    sheet = write_sheet(tmp_path / "sheet.csv", CORRECTED.items(), source="source")
    assert improve(RELEASED / "9060eaf" / "run", sheet, tmp_path / "new") == 0
    assert "has no phrase tables" in capsys.readouterr().err
    memory = TranslationMemory.read(RunFolder(tmp_path / "new").translation_memory)
    assert {each.source: each.translation for each in memory.corrections} == CORRECTED
    assert {each.source_language for each in memory.corrections} == {"en"}


@pytest.mark.parametrize(("minutes", "tried"), [(60, ATTEMPTS), (1e-9, (ATTEMPTS[0], ATTEMPTS[-1]))])
def test_harmful_corrections_leave_the_phrases_alone_and_the_minutes_limit_the_attempts(
    tmp_path, monkeypatch, capsys, minutes, tried
):
    monkeypatch.setattr(phrases, "Adaptation", adaptation := Mock())
    monkeypatch.setattr(phrases, "Guard", guard := Mock())
    adaptation().translator.return_value = load_phrases(RunFolder(OLD).phrases)
    guard().changes.return_value, guard().holds.return_value = {("en", "de"): -5.0}, False
    sheet = write_sheet(tmp_path / "sheet.csv", CORRECTED.items())
    assert improve(OLD, sheet, tmp_path / "new", f"--minutes={minutes}") == 0
    assert tuple(each.args for each in adaptation().translator.call_args_list) == tried
    assert "stays as it was" in capsys.readouterr().err
    assert RunFolder(tmp_path / "new").phrases.read_bytes() == RunFolder(OLD).phrases.read_bytes()


def test_the_guard_allows_a_small_loss_and_more_where_its_lines_favour_the_old_tables():
    copying = Mock(languages=("en", "fr", "de"), translate=lambda texts, *_, **__: texts)
    guard = Guard(RunFolder(OLD), copying)  # which has too few validation pairs
    assert guard.holds({("en", "de"): -0.89}) and not guard.holds({("en", "de"): -0.91})


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([], "source (en)", "has no correction"),
        (CORRECTED.items(), "source (ja)", "does not fit"),
        (CORRECTED.items(), "source (de)", "Mend its header"),
    ],
)
def test_an_unfit_sheet_is_refused_and_leaves_no_run(tmp_path, capsys, rows, header, message):
    assert improve(OLD, write_sheet(tmp_path / "sheet.csv", rows, header), tmp_path / "new") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_no_other_run_is_written_over(improved, tmp_path, capsys):
    sheet, before = write_sheet(tmp_path / "sheet.csv", [("A dog.", "Ein Hund.")]), contents(improved)
    for old, new in ((improved, improved), (improved, improved / "inner"), (OLD, improved)):
        assert improve(old, sheet, new) == 2
        assert "--run" in capsys.readouterr().err
    assert contents(improved) == before
