"""Texts matched with their translations, and scored. The sample text is model-written."""

from pathlib import Path

import docx
import pytest
import sacrebleu

from tests.translation.capitals import capitals
from tf_mumt import MumtError
from tf_mumt.evaluation import api
from tf_mumt.evaluation.matching import Matcher
from tf_mumt.evaluation.tables import report
from tf_mumt.translation.model_folder import ModelFolder

MARK = (
    "\\id MRK\n\\c 1\n\\s1 Birds\n\\p\n\\v 1 A bird \\wj sings\\wj* here.\n\\v 2 It rains.\n\\v 3 We wait.\n"
)
XLIFF = '<xliff version="1.2"><file><trans-unit id="1"><source>Open</source>{}</trans-unit></file></xliff>'
CUE = "{0}\n00:00:0{0},000 --> 00:00:0{0},900\n{1}\n\n"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(texts):
        for name, text in texts.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, "utf-8")
        return [Path(part) for part in dict.fromkeys(Path(name).parts[0] for name in texts)]

    return write


def test_books_are_scored_by_their_verses_and_each_by_itself(files, monkeypatch):
    monkeypatch.setattr(api, "find_model", lambda path: ModelFolder(path, ("en", "de")))
    table = "Book,Chapter,Verse,Text\nMRK,1,1,A BIRD SINGS HERE.\nMRK,1,2,...\nMRK,1,3,WE WAIT.\n"
    table += "JHN,1,1,Es regnet.\nJHN,1,2,Ja.\n"
    ends = files({"en/a.usfm": MARK, "en/b.usfm": "\\id JHN\n\\c 1\n\\v 1 It rains.", "de.csv": table})
    result = api.Evaluator("model", *ends, "de").run(lambda _: capitals())
    drafts = ["A BIRD SINGS HERE.", "WE WAIT.", "IT RAINS."]
    assert result["chrf"] == sacrebleu.corpus_chrf(drafts, [[*drafts[:2], "Es regnet."]]).score
    assert [(each["book"], each["lines"], each["chrf"] == 100) for each in result["books"]] == [
        ("MRK", 2, True),
        ("JHN", 1, False),
    ]
    assert "100.0 / 100.0" in report(result) and "no match: JHN 1:2" in report(result)


@pytest.mark.parametrize(
    ("texts", "matches"),
    [
        (
            {
                "a.pot": 'msgid "Open"\nmsgstr ""\n\nmsgid "Close"\nmsgstr ""\n',
                "b.po": '#, fuzzy\nmsgid "Close"\nmsgstr "Nah"\n\nmsgid "Gone"\nmsgstr "Weg"\n\n'
                'msgid "Open"\nmsgstr "Auf"\n',
            },
            [("", "Open", "Auf")],
        ),
        ({"a.xlf": XLIFF.format(""), "b.xlf": XLIFF.format("<target>Auf</target>")}, [("", "Open", "Auf")]),
        (
            {"en.json": '{"a": "Open", "b": "Close"}', "de.json": '{"c": "Weg", "b": "Zu"}'},
            [("", "Close", "Zu")],
        ),
        (
            {
                "a.srt": CUE.format(1, "Come.") + CUE.format(2, "Sit.") + CUE.format(3, "Eat."),
                "b.srt": CUE.format(1, "Komm und") + CUE.format(2, "sitz.") + CUE.format(3, "Iss."),
            },
            [("", "Come. Sit.", "Komm und sitz."), ("", "Eat.", "Iss.")],
        ),
        (
            {
                "x/a.md": "# A *dog*\n",
                "x/b.txt": "Yes\n",
                "x/c.md": "No",
                "y/a.de.md": "# Ein Hund\n",
                "y/b.txt": "Ja",
            },
            [("a.de.md", "A dog", "Ein Hund"), ("b.txt", "Yes", "Ja")],
        ),
    ],
)
def test_documents_are_matched_by_their_keys(files, texts, matches):
    assert Matcher(("en", "de"), "de").match(*files(texts)).matches == matches


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({"a.usfm": MARK, "b.usfm": MARK.replace("MRK", "LUK")}, "One has MRK, and the other LUK"),
        ({"a.usfm": MARK, "b.txt": MARK.replace("\\", "")}, "b.txt has none"),
        ({"a.md": "One.\n\nTwo.\n", "b.md": "Eins.\n"}, "2 paragraphs, and the other 1"),
        ({"a.md": "One.\n", "b.html": "<p>Eins.</p>"}, "not of the same format"),
        ({"a/a.md": "One.\n", "b/b.md": "Eins.\n"}, "no document of the same name"),
        ({"a/a.md": "One.\n", "b.md": "Eins.\n"}, "one is a folder"),
        ({"en.json": '{"a": "Open"}', "de.json": '{"b": "Zu"}'}, "no text that translates"),
        ({"a.csv": "a,b\nOne,Two\n", "b.csv": "a,b\nEins,Zwei\n"}, ".csv"),
    ],
)
def test_what_cannot_be_matched_is_refused(files, texts, cause):
    with pytest.raises(MumtError, match=cause):
        Matcher(("en", "de"), "de").match(*files(texts))


def test_a_corrected_book_gives_its_headings_and_its_markup(files):
    corrected = MARK.replace("Birds", "Vögel").replace(
        "A bird \\wj sings\\wj* here", "Hier \\wj singt\\wj* einer"
    )
    segments = dict(
        Matcher(("en", "de"), None, True).match(*files({"a.usfm": MARK, "b.usfm": corrected})).segments
    )
    assert (segments["Birds"], segments["A bird <g1>sings</g1> here."]) == (
        "Vögel",
        "Hier <g1>singt</g1> einer.",
    )


def test_a_corrected_word_file_keeps_each_look_on_its_words(tmp_path):
    for name, (bold, italic), step in [("a.docx", ("dog", "here"), 1), ("b.docx", ("Hund", "hier"), -1)]:
        paragraph = (document := docx.Document()).add_paragraph("So it is now:")
        for word in (bold, italic)[::step]:
            paragraph.add_run(" ")
            setattr(paragraph.add_run(word), "bold" if word == bold else "italic", True)
        document.save(tmp_path / name)
    matcher = Matcher(("en", "de"), None, True).match(tmp_path / "a.docx", tmp_path / "b.docx")
    assert matcher.segments == [
        ("So it is now: <g1>dog</g1> <g2>here</g2>", "So it is now: <g2>hier</g2> <g1>Hund</g1>")
    ]


def test_a_paragraph_that_the_corrector_added_shifts_no_other(files):
    lengths = [3, 30, 8, 50, 4, 21, 9, 40, 2, 17, 60, 6]
    ours, theirs = ([f"{word} " * length + "x." for length in lengths] for word in ("dog", "Hund"))
    theirs.insert(5, "Notiz " * 150)
    ends = files({"a.md": "\n\n".join(ours), "b.md": "\n\n".join(theirs)})
    matches = Matcher(("en", "de"), None, True).match(*ends).matches
    assert len(matches) >= 11 and all(
        x.count("dog") == y.count("Hund") and "Notiz" not in y for _, x, y in matches
    )
