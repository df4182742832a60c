from pathlib import Path
from unicodedata import category
from unittest.mock import Mock

from tests.tui.test_screens import AWKWARD, SHOWN
from tf_mumt.errors import CorpusError
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.sheet import Row, Sheet
from tf_mumt.review.sheets.writing import write_sheet
from tui import backend
from tui.screens.review.open_sheet import OpenSheet


def corrections(path):
    return {row.line: row.correction for row in read_sheet(path).rows if row.correction}


async def open_sheet(user, path):
    await user.press("v")
    await user.paste(str(path))
    await user.press("enter")
    await user.sees("Alternatives")


def test_doubtful_lines_are_corrected_saved_and_taken_up_again(scripted_app, sheet, drive):
    before = read_sheet(sheet)

    async def script(user):
        await open_sheet(user, sheet)
        await user.sees("Doubtful lines: 1 of 2")
        assert " 0.28" in user.screen and "! A number may have changed" in user.screen
        await user.press("down", "down", "enter", "ctrl+s")
        await user.press("escape")
        assert corrections(sheet) == {2: "Fünf Kinder spielen am Fluss."}

        await open_sheet(user, sheet)
        await user.sees("Doubtful lines: 2 of 2")
        await user.press("!", "up", "down", "ctrl+l", "pageup", "enter", "ctrl+s")
        await user.sees("All lines: 4 of 4")

    drive(scripted_app, script)
    done = {2: "Fünf Kinder spielen am Fluss.", 3: "Der Markt öffnet früh.", 4: "Sie verkauft Fisch.!"}
    assert read_sheet(sheet).rows == [row._replace(correction=done.get(row.line, "")) for row in before.rows]
    assert not [*Path().glob(".*unsaved*"), *Path().glob("*backup*")]


def test_a_reviewers_own_columns_outlast_saving(scripted_app, drive):
    Path("a.csv").write_text(
        annotated := "source (en),draft (de),correction (de),notes\nYes,Ja,,too formal?\n"
    )

    async def script(user):
        await open_sheet(user, "a.csv")
        await user.press("!", "ctrl+s")
        await user.is_told("kept as a.backup-1.csv")

    drive(scripted_app, script)
    assert corrections("a.csv") == {None: "Ja!"} and Path("a.backup-1.csv").read_text() == annotated


def test_neither_going_back_nor_quitting_drops_a_correction_unasked(scripted_app, sheet, drive):
    async def script(user):
        await open_sheet(user, sheet)
        await user.press("!")
        for key in ("escape", "ctrl+q"):
            await user.press(key)
            await user.sees("Save your corrections?")
            await user.press("escape")
        await user.press("escape", "left", "left", "enter")
        await user.sees("Try the demo")

        await open_sheet(user, sheet)
        assert "unsaved" not in user.screen
        await user.press("?")
        write_sheet(sheet, Sheet("en", "de", [Row(1, "Theirs", "", "Ihres")]))
        await user.press("ctrl+q", "enter")
        await user.sees("Another program has changed")
        await user.pilot.press("enter")
        assert user.app._exit

    drive(scripted_app, script)
    assert corrections(sheet) == {1: "Ihres"}
    assert corrections("book-2.xlsx") == {2: "Vier Kinder spielen Fluss.?"}


def test_corrections_outlast_an_app_that_is_killed(scripted_app, sheet, drive):
    async def script(user):
        await open_sheet(user, sheet)
        await user.press("!")
        await user.until(lambda: OpenSheet(sheet).unsaved)
        assert OpenSheet(sheet).rows[1].correction == "Vier Kinder spielen Fluss.!"

    drive(scripted_app, script)
    assert not corrections(sheet)


def test_any_text_is_shown_as_text_and_kept_in_its_own_spelling(scripted_app, drive):
    row = Row(1, AWKWARD, f"={AWKWARD}", "", (f"{AWKWARD}\tx",), None, (AWKWARD,))
    write_sheet("[b].csv", Sheet(None, "de", [row]))

    async def script(user):
        await user.press("v", *"a.en", "enter")
        await user.is_told("cannot be a review sheet")
        await open_sheet(user, "[b].csv")
        await user.until(lambda: user.screen.count(SHOWN) >= 6)
        await user.press("down", "enter", "ctrl+s")

    drive(scripted_app, script, (140, 40))
    assert corrections("[b].csv") == {1: row.alternatives[0]}


def test_a_line_is_found_by_its_place_or_its_words(scripted_app, drive):
    places = ["MRK 4:2", "MRK 4:3-4", "MRK 4:30", "MRK 5:1", "1JN 4:3", "00:01:02,500", "menu"]
    rows = [
        Row(at, f"Text {at}.", "Ein Säm\u200dann." * (at % 2), place=place) for at, place in enumerate(places)
    ]
    write_sheet("a.csv", Sheet("en", "de", rows))

    async def script(user):
        await open_sheet(user, "a.csv")
        await user.press("!")
        for query, *shown in [
            ("mrk 4:30", "· MRK 4:30", "All lines: 3 of 7"),
            ("Mark 4:4", "· MRK 4:3-4"),
            ("1 John 4:3", "· 1JN 4:3"),
            ("MRK 5", "· MRK 5:1"),
            ("4:2", "· MRK 4:2", "1 unsaved"),
            ("00:01:02", "· 00:01:02,500"),
            ("Menu", "· menu"),
            ("SÄMANN", "“SÄMANN”: 1 of 3", "· MRK 4:3-4"),
            ("MRK 9:9", "No line has MRK 9:9."),
        ]:
            await user.press("ctrl+f")
            await user.paste(query)
            await user.press("enter")
            for text in shown:
                await user.sees(text, 2)
        await user.press("escape", "ctrl+n", "ctrl+l")
        await user.sees("All lines: 4 of 7")

    drive(scripted_app, script)


def test_a_long_line_in_devanagari_is_whole_and_within_its_frame(scripted_app, drive):
    text = " ".join(f"किसान खेतों में अच्\u200dछा बीज बोता है {number}।" for number in range(8))
    write_sheet("a.csv", Sheet("hi", "xnr", [Row(1, text, text, place="MRK 4:3")]))

    async def script(user):
        await open_sheet(user, "a.csv")
        await user.until(lambda: user.screen.count("7।") == 5)  # in the list twice, and in each panel
        assert user.screen.count("किसान") == 5 * 8
        # As the C library's wcwidth counts, and so most terminals.
        widths = {
            sum(category(each) not in ("Mn", "Cf") for each in line) for line in user.screen.split("\n")
        }
        assert widths == {120}

    drive(scripted_app, script, (120, 35))


def test_saved_corrections_improve_a_run(scripted_app, sheet, make_run, drive, monkeypatch):
    run = make_run("one")

    def launch(old, sheet, new, minutes, source):
        if minutes == 1:
            raise CorpusError("It has no pairs.")
        make_run(new.name, "running")
        return Mock(is_checking=lambda: False)

    monkeypatch.setattr(backend, "launch_improvement", launched := Mock(side_effect=launch))

    async def script(user):
        await open_sheet(user, sheet)
        await user.press("enter", "ctrl+t")
        await user.sees("Improve a run")
        for values, complaint in [
            ({"Run": "a.en"}, "not a run"),
            ({"Run": "runs/one", "New_name": "one"}, "one exists"),
            ({"New_name": "", "Minutes": "nan"}, "above 0"),
            ({"Minutes": "1"}, "It has no pairs."),
            ({"Minutes": "2", "Source": "a.usfm"}, "no file a.usfm"),
            ({"Source": "a.en"}, "runs › one-improved"),
        ]:
            await user.fill(**values)
            await user.press("enter")
            await user.sees(complaint)

    drive(scripted_app, script)
    launched.assert_called_with(run.path, sheet, Path("runs/one-improved"), 2, Path("a.en"))
    assert list(corrections(sheet)) == [2]
