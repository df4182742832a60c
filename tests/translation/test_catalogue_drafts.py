"""Translating a catalogue again: which drafts stay, which are listed, and where corrections go."""

import json
from functools import partial
from pathlib import Path

import polib
import pytest

from tests.documents.test_catalogues import xliff
from tests.documents.translators import SAMPLES, mirror
from tests.translation.capitals import capitals
from tests.translation.test_files import stub
from tf_mumt import MumtError, Translator
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.writing import write_sheet

RELEASED = Path(__file__).parents[1] / "released" / "629816c"
SHEET = Path("sheet.csv")
DOGS = "".join(f'msgctxt "{name}"\nmsgid "The dog."\nmsgstr ""\n\n' for name in "abc")
FRENCH = 'msgid ""\nmsgstr "Language: fr\\n"\n\n'


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def translate(source, output, **options):
    return " ".join(capitals().translate_file(source, output, "de", **options))


def correct(*corrections):
    sheet = read_sheet(SHEET)
    rows = [row._replace(correction=text) for row, text in zip(sheet.rows, corrections, strict=True)]
    write_sheet(SHEET, sheet._replace(rows=rows))


def approve_first(name):
    Path(name).write_text(Path(name).read_text().replace("#, fuzzy\n", "", 1))


def translations(name):
    return [entry.msgstr for entry in polib.pofile(name)]


@pytest.mark.parametrize("source", ["app.pot", "de.po"])
@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("listed", [2, 3])
def test_a_correction_finds_its_entry_whatever_is_approved(source, moved, listed):
    Path("app.pot").write_text(DOGS)
    translate("app.pot", "de.po", sheet=SHEET)
    approve_first("de.po")
    if listed == 2:
        translate(source, "de.po", sheet=SHEET)
    correct(*["A", "B", "C"][-listed:])
    if moved:
        new = 'msgid "New"\nmsgstr ""\n\nmsgid "Newer"\nmsgstr ""\n\n'
        Path(source).write_text(Path(source).read_text().replace('msgctxt "a"', new + 'msgctxt "a"'))
    translate(source, "de.po", corrections=SHEET)
    assert translations("de.po")[-3:] == ["THE DÖG.", "B", "C"]


def test_a_correction_replaces_an_xliff_draft_but_no_finished_translation():
    targets = [(1, "One", "<target>Eins</target>"), (2, "Two", '<target state="needs-l10n">Zehn</target>')]
    xliff(Path("de.xlf"), targets, "de")
    SHEET.write_text("source (en),correction (de)\nOne,Ein\nTwo,Zwei\n")
    translate("de.xlf", "de.xlf", corrections=SHEET)
    assert ">Eins<" in Path("de.xlf").read_text() and ">Zwei<" in Path("de.xlf").read_text()


@pytest.mark.parametrize("name", ["messages.pot", "app.xliff", "app.xlf"])
def test_the_same_command_twice_gives_the_same_files(name):
    again = partial(stub(mirror).translate_file, SAMPLES / name, name, "de", sheet=SHEET)
    again()
    first = {file: file.read_text() for file in Path().iterdir()}
    assert "To draft them afresh" in " ".join(again())
    assert read_sheet(SHEET).rows and {file: file.read_text() for file in Path().iterdir()} == first


def test_an_edited_draft_stays_and_is_listed_until_it_lacks_a_term():
    Path("de.po").write_text('#, fuzzy\nmsgid "The dog."\nmsgstr "Der Hund."\n')
    translate("de.po", "de.po", sheet=SHEET, terms={"dog": "Hund"})
    assert translations("de.po") == [row.draft for row in read_sheet(SHEET).rows] == ["Der Hund."]
    assert "drafted 1 of" in translate("de.po", "de.po", terms={"dog": "DÖG"})
    assert translations("de.po") == ["THE DÖG."] and translations("de.backup-2.po") == ["Der Hund."]


def test_a_catalogue_that_declares_no_language_is_judged_by_its_translations():
    entry = 'msgid "A man and a woman are sitting in the street."\nmsgstr "{}"\n'
    Path("a.po").write_text(french := entry.format("Un homme et une femme sont assis dans la rue."))
    translator = Translator.load(RELEASED / "run")
    with pytest.raises(MumtError, match="holds translations into fr"):
        translator.translate_file("a.po", "a.po", "de", engine="phrases")
    assert Path("a.po").read_text() == french
    assert "set to 'fr'" in translator.translate_file("a.po", "a.po", "fr", engine="phrases")[0]


def test_an_empty_catalogue_is_not_relabelled_and_a_template_is_not_lost():
    Path("fr.po").write_text(FRENCH + DOGS)
    Path("app.pot").write_text(DOGS)
    for source in ("fr.po", "app.pot"):
        with pytest.raises(MumtError, match="fr.po is declared as 'fr'"):
            translate(source, "fr.po")
    translate("app.pot", "app.pot")
    assert Path("app.backup-1.pot").read_text() == DOGS


def test_a_json_file_that_is_there_keeps_its_translations():
    Path("en.json").write_text(
        '{"a": {"b": "cat"}, "c": "hen", "d": "ant", "e": ["yes"], "f": ["up", "left"]}'
    )
    Path("de.json").write_text('{"d": "ant", "a": {"b": "Katze"}, "e": ["ja"], "f": ["links"]}')
    assert "kept 2 of" in translate("en.json", "de.json")
    expected = {"a": {"b": "Katze"}, "c": "HEN", "d": "ANT", "e": ["ja"], "f": ["UP", "LEFT"]}
    assert json.loads(Path("de.json").read_text()) == expected


def test_a_folders_catalogue_in_another_language_is_copied():
    Path("site").mkdir()
    Path("site/app.pot").write_text(DOGS)
    Path("site/fr.po").write_text(french := FRENCH + 'msgid "Dog"\nmsgstr "Chien"\n')
    assert "copied without translation: fr.po" in translate("site", "out")
    assert Path("out/fr.po").read_text() == french and translations("out/app.pot") == ["THE DÖG."] * 3
