import asyncio
from pathlib import Path
from unittest.mock import AsyncMock

import numpy as np

from tf_mumt.errors import ModelError
from tf_mumt.runs.status import Status, write_status
from tui.widgets.heat_map import heat_map


def test_the_heat_maps_words_stand_over_their_columns():
    words = ["A", "walking", "dog", "sleeps."]
    heading, *rows = heat_map(words, words, np.eye(4).tolist(), 80).plain.splitlines()
    for word, row in zip(words, rows, strict=True):
        assert abs(heading.index(word) + len(word) / 2 - row.index("100") - 1.5) <= 1


def test_nothing_uses_the_old_model_while_another_loads(scripted_app, make_run, drive):
    make_run("one")

    async def script(user):
        await user.press("t")
        await user.sees("● ready")
        user.app.workspace.translator.call = lambda *_, **__: asyncio.Event().wait()
        await user.press("ctrl+l", "enter", "ctrl+o")
        await user.sees("not loaded yet")

    drive(scripted_app, script)


def test_a_run_translates_as_soon_as_its_phrases_are_ready(scripted_app, preparing_run, drive):
    preparing_run.phrases.unlink()
    answer = scripted_app.workspace.translator.call

    async def call(*arguments, **options):
        if not preparing_run.phrases.exists():
            raise ModelError("It has no checkpoint yet.")
        return await answer(*arguments, **options)

    scripted_app.workspace.translator.call = call

    async def script(user):
        await user.sees("aligning the embeddings…")
        assert "80%" in user.screen and "25s" in user.screen and "translator ready" not in user.screen
        await user.press("t")
        await user.sees("no checkpoint yet")
        preparing_run.phrases.touch()
        await user.sees("● ready · phrase-based")
        write_status(preparing_run, Status(best_step=200))
        await user.sees("^l loads step 200")

    drive(scripted_app, script)


def test_translations_are_copied_reversed_and_recalled(scripted_app, make_run, drive):
    make_run("one")

    async def script(user):
        await user.press("t")
        await user.sees("● ready")
        await user.press("ctrl+s")
        await user.sees("-0.21")
        await user.press("enter", "ctrl+n", "ctrl+y")
        assert user.app.clipboard == "Ein kleiner Hund läuft über die Brücke."
        await user.press("ctrl+r")
        await user.sees("en  A small dog")
        await user.press("enter", "up")
        await user.sees("de  Ein kleiner")
        assert user.app.screen.query_one("SentenceArea").text == "A small dog runs across the bridge."

    drive(scripted_app, script)


def test_the_chosen_engine_translates_and_exports(scripted_app, make_run, drive, monkeypatch):
    make_run("captions")
    monkeypatch.setattr(
        "tui.screens.export.run_child", child := AsyncMock(side_effect=ModelError("Not yet."))
    )

    async def script(user):
        await user.sees("captions")
        await user.press("t")
        await user.sees("● ready")
        user.app.screen.query_one("#engine").value = "network"
        await user.press("ctrl+s")
        await user.sees("-0.21")
        await user.press("escape", "e")
        await user.sees("Export for TF Serving")
        await user.fill(Engine="phrases")
        await user.press("ctrl+s")
        await user.sees("Not yet.")
        await user.press("tab", "tab", "tab", "enter", "down", "enter")
        await user.sees("--with-corrections")
        await user.press("ctrl+s", "shift+tab", "shift+tab", "shift+tab", "ctrl+l")
        await user.sees("captions.mumt")
        await user.press("end")
        await user.paste("/a name that is longer than its field")
        await user.sees("than its field")

    drive(scripted_app, script, (80, 24))
    assert {given["engine"] for _, given in scripted_app.workspace.translator.calls if "engine" in given} == {
        "network"
    }
    asked = [(call.kwargs["engine"], call.kwargs["with_corrections"]) for call in child.call_args_list]
    assert asked == [("phrases", False), ("phrases", True)]


def test_a_translation_has_its_confidence_and_warnings_and_follows_from_and_terms(
    scripted_app, make_run, drive
):
    make_run("one")
    Path("my terms.csv").touch()
    calls = scripted_app.workspace.translator.calls

    def asked():
        return [(given["source"], given["terms"]) for call, given in calls if call == "draft"][-1]

    async def script(user):
        await user.press("t")
        await user.paste("Un petit chien traverse le pont.")
        await user.sees("! Not found in the translation: small")
        assert all(text in user.screen for text in ("Text in fr", "en  A small dog", " 0.90", " 0.40"))
        assert asked() == (None, None)
        user.app.screen.query_one("#from").value = "en"
        await user.press("ctrl+g", "x", "enter")
        await user.sees("x is not a file")
        await user.fill(File="'my terms.csv'")  # as a terminal writes a file that is dropped on it
        await user.press("enter")
        await user.until(lambda: asked() == ("en", "my terms.csv"))
        await user.press("ctrl+o")
        assert (user.field("From").value, user.field("Terms").value) == ("en", "my terms.csv")

    drive(scripted_app, script)
