import asyncio
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.tui.conftest import LANGUAGES, SENTENCES, translated
from tf_mumt import Translator, worker
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.results import PHRASES, Hypothesis, Result
from tf_mumt.runs.answers import request_for


@pytest.fixture
def model(monkeypatch, make_run):
    """A scripted model behind the real worker, in this process."""

    def search(texts, search):
        return [
            Result([Hypothesis(translated(text, LANGUAGES[search.language]), -1.0)], PHRASES)
            for text in texts
        ]

    async def run_child(job, progress, **arguments):
        return worker.do(request_for(job, **arguments), progress)

    make_run("one")
    worker._translator.cache_clear()
    model = Mock(orthographies=Orthographies(), search=Mock(side_effect=search), engines=("network",))
    monkeypatch.setattr(Translator, "load", lambda *_, **__: Translator(model, LANGUAGES))
    monkeypatch.setattr("tui.screens.translate_file.run_child", run_child)
    return model


async def open_screen(user):
    await user.press("t")
    await user.sees("● ready")
    await user.press("ctrl+o")


def test_a_file_is_translated_line_for_line_and_nothing_is_lost(scripted_app, model, drive):
    Path("in").write_bytes(b"A small dog runs across the bridge.\r\n\r\n" * 150)

    async def script(user):
        await open_screen(user)
        await user.fill(Translate="in", Review_sheet="")
        await user.press("enter")
        await user.sees("Wrote in.fr: 300 segments")
        Path("in.fr").write_text("mine")
        await user.press("enter")
        await user.sees("in.backup-1.fr")
        Path("in").write_text("a\n" * 200 + "a" * 70_000)
        await user.press("enter")
        await user.sees("line 201 has 70,000 bytes")

    drive(scripted_app, script)
    assert Path("in.fr").read_text() == "Un petit chien traverse le pont.\n\n" * 150
    assert Path("in.backup-1.fr").read_text() == "mine"


def test_a_folder_keeps_its_markup_and_gets_the_corrections_of_its_review(scripted_app, model, drive):
    Path("site").mkdir()
    Path("site/page.md").write_text(f"# {SENTENCES['en']}\n")
    Path("site/logo.png").write_bytes(b"\x89PNG")

    async def script(user):
        await open_screen(user)
        await user.fill(Translate="site/", Into="de")
        await user.press("enter")
        await user.sees("Wrote site.de.review.xlsx")
        assert "logo.png" in user.screen
        await user.press("enter")
        await user.sees(SENTENCES["de"])
        await user.press("!", "enter", "ctrl+s")
        await user.is_told("Saved site.de.review.xlsx")
        await user.press("escape", "ctrl+s")
        await user.sees("Wrote site.de.corrected.review.xlsx")
        assert "exists" not in user.screen

    drive(scripted_app, script)
    assert Path("site.de/page.md").read_text("utf-8") == f"# {SENTENCES['de']}\n"
    assert Path("site.de.corrected/page.md").read_text("utf-8") == f"# {SENTENCES['de']}!\n"


def test_a_term_that_finds_no_place_is_reported(scripted_app, model, drive):
    Path("terms.csv").write_text("en,fr\ndog,toutou\n")
    Path("in.txt").write_text("A dog.\n")
    model.search.side_effect = lambda texts, _: [Result([Hypothesis("", -1.0)], PHRASES) for _ in texts]

    async def script(user):
        await open_screen(user)
        await user.fill(Translate="in.txt", From="en", Terms="terms.csv")
        await user.press("enter")
        await user.sees("no place was found for dog → toutou")

    drive(scripted_app, script)


def test_progress_is_shown_and_going_back_asks_before_it_cancels(scripted_app, model, drive, monkeypatch):
    ended = []

    async def endless(job, progress, **_):
        progress(256, 1000)
        try:
            await asyncio.Event().wait()
        finally:
            ended.append(True)

    monkeypatch.setattr("tui.screens.translate_file.run_child", endless)

    async def script(user):
        await open_screen(user)
        await user.fill(Translate="a.en")
        await user.press("enter", "escape", "n")
        await user.sees("256 of 1,000 segments")
        assert not ended
        await user.press("escape", "y")
        await user.until(lambda: ended)

    drive(scripted_app, script)


def test_a_book_keeps_its_verses_unless_they_are_to_be_drafted_again(scripted_app, model, drive):
    Path("in.csv").write_text(f"ref,text\nRUT 1:1,One.\nRUT 1:2,{SENTENCES['en']}\n")
    Path("in.fr.csv").write_text("ref,text\nRUT 1:1,Le mien.\n")

    async def script(user):
        await open_screen(user)
        await user.fill(Translate="in.csv", Review_sheet="")
        await user.press("enter")
        await user.sees("kept 1 of the verses")
        assert Path("in.fr.csv").read_text() == f"ref,text\nRUT 1:1,Le mien.\nRUT 1:2,{SENTENCES['fr']}\n"
        await user.fill(Translations="redraft")
        await user.press("ctrl+s")
        await user.sees("in.fr.backup-2.csv")

    drive(scripted_app, script)
    assert "Le mien." not in Path("in.fr.csv").read_text()
