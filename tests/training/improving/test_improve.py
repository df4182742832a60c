import csv
import shutil
from pathlib import Path

import pytest

import tf_mumt
from tf_mumt import Translator
from tf_mumt.cli.main import main
from tf_mumt.runs.checkpoints import chosen_checkpoint, newest_first
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.listing import summarize
from tf_mumt.runs.stopping import request_stop
from tf_mumt.training.improving import steps

RELEASED = Path(__file__).parents[2] / "released" / "9060eaf" / "run"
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


def improve(old, sheet, new):
    return main(["improve", str(old), str(sheet), f"--run={new}", "--minutes=0.01"])


@pytest.fixture(scope="module")
def improved(trained_run, tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("improved"), contents(trained_run)
    sheet = write_sheet(folder / "sheet.csv", CORRECTED.items())
    new = tf_mumt.improve(trained_run, sheet, run=folder / "new", minutes=0.01)
    assert contents(trained_run) == before
    return new


@pytest.fixture
def without_tuning(monkeypatch):
    monkeypatch.setattr(steps, "has_checkpoint", lambda run: False)


def test_corrected_sentences_come_back_and_their_words_carry_over(improved, trained_run):
    translator = Translator.load(improved)
    assert translator.translate(CORRECTED, to="de") == list(CORRECTED.values())
    assert translator.languages == Translator.load(trained_run).languages
    assert "Plumpbeutler" in translator.translate(["The cat sees a wombat."], "de", engine="phrases")[0]
    assert (
        "wombat" in translator.translate(["Die Katze sieht einen Plumpbeutler."], "en", engine="phrases")[0]
    )
    assert summarize(improved).state == "finished"
    assert newest_first(RunFolder(improved))


def test_improving_again_keeps_the_earlier_corrections(improved, tmp_path, without_tuning):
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


def test_a_stopped_improvement_remembers_and_resumes(trained_run, tmp_path, monkeypatch, without_tuning):
    french = {"Un wombat dort.": "Ein Plumpbeutler schläft."}  # the phrases go by way of English
    sheet, new = write_sheet(tmp_path / "sheet.csv", french.items(), "source (fr)"), tmp_path / "new"
    with monkeypatch.context() as patch:

        def wait_to_be_stopped(run, *_):
            while request_stop(run):
                pass

        patch.setattr(steps, "adapt_phrases", wait_to_be_stopped)
        assert improve(trained_run, sheet, new) == 0
    assert summarize(new).state == "stopped"
    assert Translator.load(new).translate(french, to="de") == list(french.values())
    sheet.unlink()
    assert main(["train", str(new / "config.yaml")]) == 0  # as the app resumes any run
    assert summarize(new).state == "finished"
    assert (
        "Plumpbeutler"
        in Translator.load(new).translate(["Un wombat court."], "de", engine="phrases", source="fr")[0]
    )


def test_a_released_run_is_improved_with_its_corpora_gone(trained_run, tmp_path):
    old = shutil.copytree(RELEASED, tmp_path / "old")
    sheet = write_sheet(tmp_path / "sheet.csv", CORRECTED.items(), source="source")
    assert improve(old, sheet, tmp_path / "new") == 0
    translator = Translator.load(tmp_path / "new")
    assert translator.translate(CORRECTED, to="de", source="en") == list(CORRECTED.values())
    assert translator.engines == ("network",)
    assert chosen_checkpoint(RunFolder(tmp_path / "new")).state["step"] >= 500


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([], "source (en)", "has no correction"),
        (CORRECTED.items(), "source (ja)", "does not fit"),
        (CORRECTED.items(), "source (de)", "Mend its header"),
    ],
)
def test_an_unfit_sheet_is_refused_and_leaves_no_run(trained_run, tmp_path, capsys, rows, header, message):
    assert improve(trained_run, write_sheet(tmp_path / "sheet.csv", rows, header), tmp_path / "new") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_no_other_run_is_written_over(trained_run, improved, tmp_path, capsys):
    sheet, before = write_sheet(tmp_path / "sheet.csv", [("A dog.", "Ein Hund.")]), contents(improved)
    for old, new in ((improved, improved), (improved, improved / "inner"), (trained_run, improved)):
        assert improve(old, sheet, new) == 2
        assert "--run" in capsys.readouterr().err
    assert contents(improved) == before
