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


TABLE = "Book,Chapter,Verse,Text\nRUT,1,1,Un.\nRUT,1,2,Deux et trois.\nRUT,1,3,<range>\nRUT,1,4,...\nRUT,1,7,Sept.\n"
REFERENCES = "".join(f"RUT 1:{number}\n" for number in range(1, 8))


@pytest.mark.parametrize(
    "files",
    [
        {"fr/a.csv": TABLE},
        {"fr/a.csv": "\ufeffRuth\r\n\r\n" + TABLE.lower().title().replace(",", ";").replace("Et T", "et t")},
        {"fr/a.csv": TABLE.replace("RUT,1,2", ",,2").replace("RUT", "Ruth")},
        {"fr/a.csv": TABLE.replace("Book,Chapter,Verse,Text", "ref,Français").replace("RUT,1,", "RUT 1:")},
        {"fr/a.txt": "RUT 1:1\tUn.\nRUT 1:2-3\tDeux et trois.\nRUT 1:4\t\nRUT 1:7\tSept.\n"},
        {"fr/a.txt": "Un.\nDeux et trois.\n<range>\n...\n\n\nSept.\n", "fr/vref.txt": REFERENCES},
    ],
)
def test_verses_are_paired_by_reference_whatever_holds_them(inspect, files):
    assert inspect({"en/ruth.usfm": ENGLISH} | files, parallel={"en": "en", "fr": "fr"}).parallel[
        "en", "fr"
    ].sample == [
        ("One went.", "Un."),
        ("Two came at night. Three left.", "Deux et trois."),
        ("Seven ran.", "Sept."),
    ]


def test_a_range_joins_aligned_lines_that_have_no_references(inspect):
    files = {"a": "One.\nTwo.\nThree.\nFour.\n", "b": "Un, deux, trois.\n<range>\n<range>\nQuatre.\n"}
    found = inspect(files, parallel={"en": "a", "fr": "b"}).parallel["en", "fr"]
    assert found.sample == [("One. Two. Three.", "Un, deux, trois."), ("Four.", "Quatre.")]


def test_prose_that_cites_a_verse_is_no_table(english):
    assert english({"a": "John 3:16, she said.\nHe nodded, once.\nThen he left.\n"}, "a").read == 3


def test_stray_files_are_named_and_books_are_read_once(inspect, english):
    strays = {
        "fr/LICENSE.usfm": "Free to copy.",
        "fr/notes.txt": "To do.",
        "fr/a.backup-1.csv": TABLE + "RUT,2,1,Fin.\n",
    }
    files = {
        "en/ruth.usfm": ENGLISH,
        "fr/a.csv": TABLE,
        "fr/all.usfm": FRENCH[:45] + "\n\\id JON\n\\c 1\n\\v 1",
    } | strays
    found = inspect(files, parallel={"en": "en", "fr": "fr"})
    assert found.parallel["en", "fr"].read == english(files, "fr").read == 3
    for note in (
        "all.usfm: fr has these books in a.csv",
        "LICENSE.usfm: it is not a book of fr",
        "notes.txt",
    ):
        assert note in found.describe()


def test_each_two_languages_have_the_books_that_they_share(inspect):
    jonah = "ref,text\nJON 1:1,{}\n".format
    files = BOOKS | {"fr/j.csv": jonah("Seul."), "de/j.csv": jonah("Allein.")}
    found = inspect(files, ("en", "fr", "de"), parallel={tag: tag for tag in ("en", "fr", "de")})
    assert {pair: corpus.read for pair, corpus in found.parallel.items()} == {
        ("de", "en"): 1,
        ("de", "fr"): 1,
        ("en", "fr"): 5,
    }


def test_the_report_names_the_chapters_that_are_numbered_differently(inspect):
    sizes = (40, 200, 90, 20, 150, 30, 220, 60)
    rows = {
        "en": [f"JOL 2:{at},{'a' * size}" for at, size in enumerate(sizes, 1)],
        "fr": [f"JOL {2 + at // 5}:{at % 5 + 1},{'b' * size}" for at, size in enumerate(sizes)],
    }
    found = inspect(
        {f"{tag}.csv": "\n".join(rows[tag]) for tag in rows}, parallel={"en": "en.csv", "fr": "fr.csv"}
    )
    assert found.parallel["en", "fr"].sample == [("a" * size, "b" * size) for size in sizes]
    assert "these chapters differently: JOL 2, JOL 3." in found.warnings[0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"fr/a.csv": TABLE.replace("1,7", "1,03-Apr")}, "line 6: 'RUT 1 03-Apr' is no reference"),
        ({"fr/a.csv": TABLE.replace(" et", ",")}, "line 3 has 5 cells"),
        ({"fr/a.txt": "Un.\nDeux.\n", "fr/vref.txt": REFERENCES}, "a line for each line of .*vref.txt"),
    ],
)
def test_verses_with_doubtful_references_are_refused(inspect, files, message):
    with pytest.raises(CorpusError, match=message):
        inspect({"en/ruth.usfm": ENGLISH} | files, parallel={"en": "en", "fr": "fr"})
