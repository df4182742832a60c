import pytest
import usfmtc

from tests.documents.translators import SAMPLES, mangler, mirror, shout, texts, translated
from tf_mumt.documents.formats.usfm import read_verses
from tf_mumt.documents.source import Source

BOOK = (SAMPLES / "book.usfm").read_text(encoding="utf-8")


def test_verses_headings_and_notes_are_translated_and_references_kept():
    assert {
        r"\id RUT A model-written sample",
        r"\rem A remark",
        r"\s1 THE DOGS",
        r"\r (Mark 1:2)",
        r"\v 1 A MAN\f + \fr 1:1 \ft OR, \fqa A BOY\f* WALKS WITH \nd HIS DOG\nd*.",
        r'\v 2-3 THE \w DOG|strong="H1"\w* SAID, \wj “FOLLOW \+nd THE CAT\+nd* HOME.”\wj*'
        r"\x - \xo 1:2 \xt Mark 3:4\x*",
        r'\v 1a \qt-s |who="Ann"\*A WOMAN READS\qt-e\* \fig A BOOK|src="book.png" size="col" ref="2:1"\fig*',
        r"\v 1b AND SLEEPS. \rq Mark 1:1\rq*",
    } <= set(translated("usfm", BOOK, shout).split("\n"))


def test_a_sentence_runs_over_lines_of_poetry():
    assert texts("usfm", BOOK)[7:11] == [
        "The birds sing <x1/> In the morning.",
        "They sleep at night.",
        "The river",
        "It is cold.",
    ]
    assert "\\v 4 .morning the In\n\\q2 sing birds The\n" in translated("usfm", BOOK, mirror)


@pytest.mark.parametrize("translate", [mirror, mangler(1)])
def test_usfmtc_finds_the_same_structure(translate):
    def structure(text):
        return sorted(
            (each.tag, sorted(each.attrib.items())) for each in usfmtc.USX.fromUsfm(text).getroot().iter()
        )

    assert structure(translated("usfm", BOOK, translate)) == structure(BOOK)


def test_a_declared_encoding_is_read_and_left_only_if_it_must_be():
    book = "\\id RUT\n\\ide CP-1252\n\\h Café\n".encode("cp1252")
    assert translated("usfm", book, shout) == book.replace(b"Caf\xe9", b"CAF\xc9")
    assert translated("usfm", book, lambda _: "Ł").decode() == "\\id RUT\n\\ide UTF-8\n\\h Ł\n"


def test_verses_are_read_by_reference_without_notes_or_headings():
    assert [verse[:5] for verse in read_verses(Source("sample", BOOK.encode()))] == [
        ("RUT", 1, 1, 1, "A man walks with his dog."),
        ("RUT", 1, 2, 3, "The dog said, “Follow the cat home.”"),
        ("RUT", 1, 4, 4, "The birds sing In the morning. They sleep at night. It is cold."),
        ("RUT", 2, 1, 1, "A woman reads and sleeps. Dogs 12"),
    ]


def test_a_sidebar_is_translated_but_is_in_no_verse():
    book = "\\id RUT\n\\c 1\n\\p\n\\v 1 One\n\\esb \\cat Farms\\cat*\n\\ms Barley\n\\p It grows.\n\\esbe\n\\p went.\n"
    assert [verse.text for verse in read_verses(Source("sample", book.encode()))] == ["One went."]
    assert "\\cat Farms\\cat*\n\\ms BARLEY\n\\p IT GROWS.\n\\esbe" in translated("usfm", book, shout)


def test_a_peripheral_keeps_its_id():
    book = translated("usfm", '\\id FRT\n\\periph Table|id="table"\n\\p Ells.\n', shout)
    assert usfmtc.USX.fromUsfm(book).getroot().find("periph").attrib == {"alt": "TABLE", "id": "table"}
    assert texts("usfm", '\\id FRT\n\\periph |id="table"\n\\p Ells.\n') == ["Ells."]


@pytest.mark.parametrize("marker", ["\\wj ", '\\k-s |x-tw="a"\n'])
def test_a_marker_that_is_left_open_does_not_cut_its_verse_short(marker):
    book = f"\\id RUT\n\\c 1\n\\p\n\\v 1 A dog {marker}runs.\n"
    assert [verse.text for verse in read_verses(Source("sample", book.encode()))] == ["A dog runs."]
    assert translated("usfm", book, shout) == book.replace("dog", "DOG").replace("runs", "RUNS")
