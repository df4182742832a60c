"""Review sheets, from the console and back. The sample text is model-written."""

import csv
import json
import zipfile
from pathlib import Path

import pytest

from tests.translation.capitals import capitals
from tf_mumt import MumtError
from tf_mumt.cli import translate
from tf_mumt.cli.main import main
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.sheet import Row, Sheet
from tf_mumt.review.sheets.writing import write_sheet
from tf_mumt.translation.model_folder import ModelFolder

FORMULAS = ["=1+1", "+49 30", "- a dog", "@home", " =A1", "'=quoted", "{=A1}"]
ODD = [
    'say "hi"; a,b',
    "'tis",
    "007",
    "1/2",
    "TRUE",
    "#N/A",
    "<r><t>x</t></r>",
    "\x1b[1m _x0041_",
    "a\nb",
    "猫 🎉",
]
LINES = [
    "One dog.",
    "",
    "Two dogs go for a long walk over the old stone bridge.",
    "=no formula",
    "42",
    "Good dog.",
]
both_formats = pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.CSV"])


@pytest.fixture
def mumt(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(translate, "find_model", lambda path: ModelFolder(path, ("en", "de")))
    monkeypatch.setattr(translate, "load_translator", lambda path: capitals())
    monkeypatch.chdir(tmp_path)
    Path("book.en").write_text("\n".join(LINES))
    return lambda *words: (main(["translate", "model", *words, "--to", "DE"]), *capsys.readouterr())


@both_formats
def test_a_sheet_reads_back_as_it_was_written(tmp_path, name):
    rows = [
        Row(line, text, text, text.strip(), ("=a", "b"), 0.25, ("Repeated: a",), line == 2)
        for line, text in enumerate([*FORMULAS, *ODD, "https://example.org"], 1)
    ]
    write_sheet(tmp_path / name, Sheet("en", "pt-br", rows))
    assert read_sheet(tmp_path / name) == ("en", "pt-br", rows)


def test_no_cell_is_a_formula(tmp_path):
    sheet = Sheet("en", "de", [Row(1, text, text) for text in FORMULAS])
    for name in ("a.xlsx", "a.csv"):
        write_sheet(tmp_path / name, sheet)
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        assert b"</f>" not in book.read("xl/worksheets/sheet1.xml")
    header, *rows = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert header[2:5] == ["source (en)", "draft (de)", "correction (de)"]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row)


@both_formats
def test_the_console_lists_each_line_and_marks_the_least_sure(mumt, name):
    assert mumt("book.en", "--review", name) == mumt("book.en")
    sheet = read_sheet(name)
    assert (sheet[:2], sheet.corrections) == (("en", "de"), [])
    assert [(row.line, row.source) for row in sheet.rows] == [each for each in enumerate(LINES, 1) if each[1]]
    assert sheet.rows[0][2:5] == ("ÖNE DÖG.", "", ("ÖNE DÖG.!", "ÖNE DÖG.!!", "ÖNE DÖG.!!!"))
    assert [row.line for row in sheet.rows if row.marked] == [3]


def test_json_is_the_same_beside_a_sheet(mumt):
    result = mumt("book.en", "--json", "--review", "a.csv")
    assert result == mumt("book.en", "--json")
    assert json.loads(result[1].splitlines()[4])["confidence"] == 1


def test_a_document_gets_a_row_for_each_segment(mumt):
    Path("page.md").write_text("# Dogs\n\nOne dog.\n\n```\ncode\n```\n")
    assert mumt("page.md", "-o", "out.md", "--review", "a.xlsx")[0] == 0
    assert Path("out.md").read_text() == "# DÖGS\n\nÖNE DÖG.\n\n```\ncode\n```\n"
    assert [row[:3] for row in read_sheet("a.xlsx").rows] == [
        (1, "Dogs", "DÖGS"),
        (2, "One dog.", "ÖNE DÖG."),
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["book.en", "--review", "a.ods"], "must end in .xlsx or .csv"),
        (["book.en", "--review", "no/a.csv"], "no folder"),
        (["book.en", "--review", "out.csv"], "is the output too"),
        (["book.en", "--review", "a.csv", "--sample"], "no --sample"),
        (["book.en", "--review", "done.xlsx"], "holds corrections"),
        (["long.en", "-o", "out", "--review", "a.xlsx"], "cannot hold line 1"),
    ],
)
def test_a_refusal_loses_nothing_and_leaves_nothing(mumt, words, cause):
    write_sheet("done.xlsx", Sheet("en", "de", [Row(1, "a", "b", "c")]))
    Path("long.en").write_text("dog " * 9_000)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    code, _, message = mumt("-o", "out.csv", *words)
    assert (code, cause in message) == (2, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_sheet_may_be_saved_in_another_shape(tmp_path):
    (tmp_path / "a.csv").write_bytes(
        b'"Our corrections\r\n\r\n Correction (DE);notes;Source (en);confidence\r\n'
        b';;skipped;0,5\r\n;;;\r\n"Ja; gut ";x;Yes, good;50 %\r\n'
    )
    sheet = read_sheet(tmp_path / "a.csv")
    assert (sheet[:2], sheet.corrections) == (("en", "de"), [("Yes, good", "Ja; gut")])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"en,de\na,b\n", "not a review sheet"),
        (b"source,correction\na,b\n", "line 1 does not name"),
        (b"source (en),correction (de)\n,b\n", "line 2 has a correction but no source"),
        (b"source (en),correction (de)\na,b,c\n", "line 2 has more cells"),
        (b"source (en),correction (de)\nsource (en),correction (fr)\n", "line 2 starts a sheet"),
        (b"source (en),correction (de)\na,l\xe4uft\n", "line 2 is not UTF-8"),
    ],
)
def test_a_sheet_that_could_be_misread_is_refused(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(MumtError, match=cause):
        read_sheet(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "text", "places"),
    [
        (
            "book.usfm",
            "\\id mrk\n\\h Mark\n\\c 4\n\\p\n\\v 3 Hear.\n\\s1 Seed\n\\p\n\\v 4-5 It fell.\\f + \\ft Or lay.\\f*",
            ["MRK \\h", "MRK 4:3", "MRK 4:3 \\s1", "MRK 4:4-5", "MRK 4:4-5"],
        ),
        (
            "app.pot",
            'msgctxt "menu"\nmsgid "Open"\nmsgstr ""\n\n#: main.c:7\nmsgid "Close"\nmsgstr ""\n',
            ["menu", "main.c:7"],
        ),
        (
            "app.xlf",
            '<xliff version="1.2"><file><trans-unit id="door"><source>Open</source></trans-unit></file></xliff>',
            ["door"],
        ),
        ("app.json", '{"menu": {"open": "Open"}}', ["menu.open"]),
        ("film.srt", "1\n01:02:03,400 --> 01:02:05,000\nHello.\n", ["01:02:03,400"]),
    ],
)
def test_a_sheet_names_the_place_of_each_line(mumt, name, text, places):
    Path(name).write_text(text)
    assert mumt(name, "--review", "sheet.xlsx")[0] == 0
    assert [row.place for row in read_sheet("sheet.xlsx").rows] == places


def test_the_places_of_a_folder_name_their_files(mumt):
    Path("texts").mkdir()
    Path("texts/a.md").write_text("One dog.\n")
    Path("texts/b.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello.\n")
    assert mumt("texts", "-o", "out", "--review", "sheet.csv")[0] == 0
    assert [row.place for row in read_sheet("sheet.csv").rows] == ["a.md", "00:00:01,000 (b.srt)"]
