"""The samples are model-written."""

import pytest

from tf_mumt.errors import CorpusError

ENGLISH = r"""\id RUT
\h Ruth
\c 1
\s A heading
\p
\v 1 One\f + \ft A note.\f* went.
\v 2 Two came
\q2 at night.
\v 3 Three left.
\v 4 Four ate.
\v 5 Five slept.
\v 6 Six sang.
\v 7 Seven ran.
\c 2
\p
\v 1 The end.
"""
FRENCH = r"""\id rut Français
\c 1
\p \v 1 Un alla.
\v 2-3 Deux vint la nuit et trois partit.
\v 5 Cinq dormit.
\v 6
\v 7-8 Sept et huit.
\c 2 \p \v 1 La fin.
"""
BOOKS = {
    "en/ruth.usfm": ENGLISH,
    "en/jonah.usfm": "\\id JON\n\\c 1\n\\p\n\\v 1 Alone.",
    "en/front.usfm": "\\id FRT\n\\p A preface.",
    "fr/08RUT.SFM": "\ufeff" + FRENCH.replace("\n", "\r\n"),
    "fr/A0FRT.SFM": "\\id FRT\n\\p Une préface.",
    "fr/Settings.xml": "<ScriptureText/>",
}


def test_two_folders_are_matched_by_book_and_verse(inspect):
    found = inspect(BOOKS, parallel={"en": "en", "fr": "fr"})
    assert found.parallel["en", "fr"].sample == [
        ("One went.", "Un alla."),
        ("Two came at night. Three left.", "Deux vint la nuit et trois partit."),
        ("Five slept.", "Cinq dormit."),
        ("The end.", "La fin."),
    ]
    report = found.describe()
    assert "ruth.usfm: 3 of the verses in en have no partner in fr; the first is RUT 1:4" in report
    assert "jonah.usfm: only en has this book" in report
    assert "100% of en:fr is Scripture" in report


def test_a_project_s_books_are_text(english):
    assert english(BOOKS, "fr").sample[:2] == [("Un alla.",), ("Deux vint la nuit et trois partit.",)]
    assert english(BOOKS, "en/front.usfm").sample == [("A preface.",)]


@pytest.mark.parametrize(
    ("more", "entry", "message"),
    [
        ({"x.usfm": "\\c 1", "y.usfm": "\\c 1"}, {"en": "x.usfm", "fr": "y.usfm"}, r"has no \\id line"),
        ({"a": "Un."}, {"en": "en/ruth.usfm", "fr": "a"}, "holds no verses by reference"),
        ({}, {"en": "en/jonah.usfm", "fr": "fr/08RUT.SFM"}, "en has JON; fr has RUT"),
        ({}, "en", "give each language its folder"),
    ],
)
def test_books_that_cannot_be_matched_are_refused(inspect, more, entry, message):
    with pytest.raises(CorpusError, match=message):
        inspect(BOOKS | more, parallel=entry)


def test_a_real_book_gives_every_verse(english, shared_data):
    assert english({}, shared_data / "formats/web-romans.usfm").read == 434 - 1  # 16:25 is only a footnote
