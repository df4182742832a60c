"""Drafting into a book that is partly translated. The samples are model-written."""

from pathlib import Path

import pytest
import usfmtc

from tests.translation.capitals import capitals
from tests.translation.test_catalogue_drafts import SHEET, correct, folder, translate  # noqa: F401 (a fixture)
from tests.translation.test_files import mumt  # noqa: F401 (a fixture)
from tf_mumt import MumtError
from tf_mumt.review.sheets.reading import read_sheet

SOURCE = r"""\id RUT
\h Ruth
\c 1
\s1 The way
\p
\v 1 A man left.\f + \ft A hint.\f*
\v 2 He ran.
\s1 The field
\q1
\v 3 Birds sing.
\q2 all day.
\v 4 Rain fell.
\v 5-6 It was wet.
\v 7 Hush.
\c 2
\p
\v 1 The end.
"""
HALF_DONE = r"""\id RUT Unser Text
\rem geprüft
\h Rut
\c 1
\p
\v 1 Ein  Mann ging.\f + \ft Ein Wink.\f*
\v 2 ...
\s1
\q1
\v 3
\s1 Unser Titel
\p
\v 5
\v 6 …
\v 7 \f + \ft Fehlt hier.\f*"""
FILLED = r"""\id RUT Unser Text
\rem geprüft
\h Rut
\c 1
\p
\v 1 Ein  Mann ging.\f + \ft Ein Wink.\f*
\v 2 HE RAN.
\s1 THE FIELD
\q1
\v 3 BIRDS SING.
\q2 ALL DAY.
\v 4 RAIN FELL.
\s1 Unser Titel
\p
\v 5-6 IT WAS WET.
\v 7 \f + \ft Fehlt hier.\f*
\c 2
\p
\v 1 THE END.
"""
TABLE = (
    'Book,Chapter,Verse,Text\nRUT,1,1,A man left.\nRUT,1,2,"He ran, fast."\nRUT,1,3,<range>\nRUT,1,4,Rain.\n'
)
IN, OUT = Path("in.usfm"), Path("out.usfm")


@pytest.fixture(autouse=True)
def books(folder):  # noqa: F811
    IN.write_text(SOURCE)
    OUT.write_text(HALF_DONE)
    Path("in.csv").write_text(TABLE)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_finished_verses_stay_and_the_rest_are_drafted(end):
    OUT.write_bytes(HALF_DONE.replace("\n", end).encode())
    assert "kept 2 of the verses in out.usfm" in translate(IN, OUT)
    assert OUT.read_bytes() == FILLED.replace("\n", end).encode()
    verses = usfmtc.USX.fromUsfm(OUT.read_text()).getroot().iter("verse")
    assert [each.get("number") for each in verses] == ["1", "2", "3", "4", "5-6", "7", "1"]
    assert "backup" not in translate(IN, OUT)


def test_redraft_drafts_every_verse_and_keeps_a_backup(mumt):  # noqa: F811
    assert mumt("in.usfm", "-o", "out.usfm", "--redraft")[0] == 0
    assert "A MAN LEFT." in OUT.read_text() and Path("out.backup-1.usfm").read_text() == HALF_DONE


def test_a_copy_of_the_source_is_not_a_translation():
    OUT.write_text(SOURCE.replace("He ran.", "Er lief."))
    assert "kept 1 of" in translate(IN, OUT)
    assert "\\v 1 A MAN LEFT." in OUT.read_text() and "\\v 2 Er lief.\n\\s1 THE FIELD" in OUT.read_text()


def test_corrections_apply_to_verses_that_are_there_and_to_no_others():
    OUT.unlink()
    translate(IN, OUT, sheet=SHEET)
    OUT.write_text(before := OUT.read_text().replace("A HINT.", "Ein Wink.").replace("HE RAN.", "Er lief."))
    correct(*("Ein Mann ging." if row.source == "A man left." else "" for row in read_sheet(SHEET).rows))
    assert "corrected 1 of the verses" in translate(IN, OUT, corrections=SHEET)
    assert OUT.read_text() == before.replace("A MAN LEFT.", "Ein Mann ging.")


def test_terms_change_no_finished_verse_and_the_sheet_lists_only_drafts():
    capitals().translate_file(IN, OUT, "de", terms={"man": "Herr"}, sheet=SHEET)
    assert OUT.read_text() == FILLED
    assert [row.place for row in read_sheet(SHEET).rows][:3] == ["RUT 1:2", "RUT 1:2 \\s1", "RUT 1:3"]


def test_another_book_is_not_drafted_into():
    OUT.write_text(other := HALF_DONE.replace("RUT", "JON"))
    with pytest.raises(MumtError, match="it holds JON, not RUT"):
        translate(IN, OUT)
    assert OUT.read_text() == other


def test_a_table_is_translated_in_its_text_column():
    Path("in.tsv").write_bytes("\ufeffRuth\r\nref\ttext\tby\r\nRuth 1:1\tA man.\tan\r\n".encode())
    translate("in.tsv", "out.tsv")
    assert Path("out.tsv").read_bytes() == Path("in.tsv").read_bytes().replace(b"A man", b"A MAN")
    translate("in.csv", "out.csv")
    assert Path("out.csv").read_text().split("\n")[2:] == [
        'RUT,1,2,"HE RAN, FAST."',
        "RUT,1,3,<range>",
        "RUT,1,4,RAIN.",
        "",
    ]


def test_a_half_done_table_keeps_its_rows_and_its_columns():
    head = 'Notes;Book;Chapter;Verse;Text\ngut;RUT;1;1;"Ein\nMann."\n'
    Path("out.csv").write_text(head + "offen;RUT;1;4;...")
    assert "kept 1 of the verses" in translate("in.csv", "out.csv")
    assert (
        Path("out.csv").read_text()
        == head + ";RUT;1;2;HE RAN, FAST.\n;RUT;1;3;<range>\noffen;RUT;1;4;RAIN.\n"
    )


def test_drafts_follow_the_numbers_of_a_book_that_joined_two_verses():
    texts = ["a" * size for size in (40, 200, 90, 90, 20, 150, 30, 220, 60, 25, 140, 50)]
    done = [text.replace("a", "b") for text in (*texts[:2], texts[2] + texts[3], *texts[4:10])]
    for path, verses in ((IN, texts), (OUT, done)):
        path.write_text(
            "\\id RUT\n\\c 1\n" + "".join(f"\\v {at} {text}\n" for at, text in enumerate(verses, 1))
        )
    before = OUT.read_text()
    assert "numbers RUT 1 differently" in translate(IN, OUT)
    assert OUT.read_text() == before + f"\\v 10 {'A' * 140}\n\\v 11 {'A' * 50}\n"


def test_a_project_keeps_its_own_file_names_and_settings():
    for name, book in (("ENG", SOURCE), ("DEU", HALF_DONE)):
        Path(name).mkdir()
        Path(name, f"08RUT{name}.SFM").write_text(book)
        Path(name, "Settings.xml").write_text(f"<Name>{name}</Name>")
    translate("ENG", "DEU")
    assert Path("DEU/08RUTDEU.SFM").read_text() == FILLED and not Path("DEU/08RUTENG.SFM").exists()
    assert Path("DEU/Settings.xml").read_text() == "<Name>DEU</Name>"


def test_a_file_with_a_verse_a_line_keeps_its_lines():
    Path("vref.txt").write_text("".join(f"RUT 1:{number}\n" for number in range(1, 7)))
    Path("en.txt").write_text('A man left.\n"He ran," fast.\n<range>\n\nRain.\nHush.\n')
    Path("de.txt").write_text("Ein Mann ging.\n...\n\nVier.\n")
    assert "kept 2 of the verses" in translate("en.txt", "de.txt")
    assert Path("de.txt").read_text() == 'Ein Mann ging.\n"HE RAN," FAST.\n<range>\nVier.\nRAIN.\nHUSH.\n'
