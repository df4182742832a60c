import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

from textual.events import Key

from tf_mumt.runs.events import DirectionScores, EvaluationEvent, LogEvent, SampleEvent, append_event
from tf_mumt.runs.status import Status, write_status
from tui import backend
from tui.app import MumtApp

AWKWARD = "a [/ b [bold]x \x1b[2J 犬が走る كلب"
SHOWN = "a [/ b [bold]x ␛[2J 犬が走る كلب"
ACCEPTED = Mock(is_checking=lambda: False)


def test_no_screen_imports_tensorflow():
    code = (
        "import importlib, pkgutil, sys, tui, tf_mumt.cli.ui\n"
        "for module in pkgutil.walk_packages(tui.__path__, 'tui.'): importlib.import_module(module.name)\n"
        "assert 'tui.screens.translate.screen' in sys.modules\n"
        "assert not {'tensorflow', 'keras', 'numba', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_markup_escapes_and_any_script_are_shown_as_text(scripted_app, make_run, drive):
    run = make_run("[bold]x \x1b[2J [", "failed", reason=AWKWARD, stage="[/", metric="[/", languages=("[/",))
    append_event(run, LogEvent(step=1, level="error", message=AWKWARD))
    for back in ("\ud800", ""):
        append_event(
            run,
            SampleEvent(step=1, language="[/", via="x", text=AWKWARD, latent=AWKWARD, reconstruction=back),
        )
    direction = DirectionScores(source="[/", target="x", bleu=1, warnings=(AWKWARD,))
    append_event(run, EvaluationEvent(step=1, directions=(direction,)))
    run.lexicon.write_text(f"en\tde\t{AWKWARD}\tx\t1\n", "utf-8")
    run.config.write_text(f"# {AWKWARD}\n", "utf-8")

    async def script(user):
        async def shows(text, times=1):
            await user.until(lambda: user.screen.count(text) >= times)
            assert "\x1b" not in user.screen

        await shows("[bold]x ␛[2J [", 2)
        await user.press("enter")
        for tab in "23456":
            await user.press(tab)
            await shows(SHOWN[:19], 2)  # the failure's cause, and the tab's own
        for key in "oed":
            await user.press(key)
            await shows("[bold]x ␛[2J [")
            await user.press("escape")
        await user.press("t")
        await user.paste(AWKWARD)
        await shows(SHOWN, 5)
        await user.press("enter", "ctrl+l")
        await shows("[bold]x ␛[2J [", 2)

    drive(scripted_app, script, (140, 40))


def test_a_name_that_is_typed_for_a_lite_file_replaces_the_whole_suggestion(scripted_app, make_run, drive):
    make_run("one")

    async def script(user):
        await user.sees("finished")
        await user.press("e")
        await user.sees("Export for TF Serving")
        await user.press("ctrl+l", *"a.mumt")
        await user.sees("--format lite")
        assert user.field("Save as").value == "a.mumt"
        user.field("Into").control.value = "de"
        await user.sees("--to de")

    drive(scripted_app, script)


def test_scores_say_whose_they_are_and_bear_no_mark_of_the_other_engine(scripted_app, make_run, drive):
    run = make_run("one", "running", steps=0)

    def evaluate(step, engine, bleu):
        direction = DirectionScores(
            source="en", target="de", bleu=bleu, engine=engine, warnings=("It copies.",)
        )
        append_event(run, EvaluationEvent(step=step, directions=(direction,)))

    async def script(user):
        await user.press("enter", "2")
        for step, engine, bleu, *shown in [
            (0, "phrases", 31, "─ Phrases ─", "31.0!", "! It copies."),
            (10, "phrases", 12, "Network at step 10", "! Phrases: It copies."),
            (15, "both", 12, "Network at step 15", "! Phrases: It copies."),
            (20, "network", 43, "direction, network at step 20", "43.0!", "! It copies."),
        ]:
            evaluate(step, engine, bleu)
            for text in shown:
                await user.sees(text)
            assert "12.0!" not in user.screen

    drive(scripted_app, script)


def test_a_finished_run_shows_its_shortcomings(scripted_app, make_run, drive):
    run = make_run("one", shortcomings=("en→de: not clearly above copying the source.", AWKWARD))

    async def script(user):
        await user.press("enter")
        await user.sees("It has shortcomings")
        await user.press("2")
        await user.sees("! en→de: not clearly above copying the source.")
        assert SHOWN[:19] in user.screen
        write_status(run, Status(state="stopped", shortcomings=("Outdated.",)))
        await user.until(lambda: "shortcomings" not in user.screen.lower())

    drive(scripted_app, script)


def test_a_half_written_event_is_shown_once_it_is_whole(scripted_app, make_run, drive):
    run = make_run("one", "running")
    with run.events.open("a") as file:
        file.write('{"kind": "progress", "step": "x"}\n[]\n{"time": 1, "kind": "log", "step": 5, "mess')

    async def script(user):
        await user.press("enter", "5")
        await user.sees("6 of 6")
        with run.events.open("a") as file:
            file.write('age": "the rest"}\n')
        await user.sees("the rest")

    drive(scripted_app, script)


def test_broken_foreign_and_vanishing_folders_are_survived(scripted_app, make_run, drive):
    doomed = make_run("doomed")
    make_run("damaged").status.write_text("{")
    Path("runs/holiday").mkdir()

    async def script(user):
        await user.sees("? broken")
        assert "holiday" not in user.screen
        await user.press("end", "enter", *"123456")
        await user.sees("status.json is damaged")
        await user.press("escape", "home", "enter")
        await user.sees("tokens a second")
        shutil.rmtree(doomed.path)
        await user.sees("doomed was deleted")
        shutil.rmtree("runs")
        await user.sees("Try the demo")

    drive(scripted_app, script)


def test_only_a_confirmed_delete_deletes_and_only_the_filtered_run(scripted_app, make_run, drive):
    kept, gone = make_run("kept"), make_run("gone", "stopped")

    async def script(user):
        await user.press("slash", *"stop", "enter")
        await user.sees("1 of 2 match")
        await user.press("d", "enter")
        assert gone.exists()
        await user.press("d", "y")
        await user.sees("0 of 1 match")

    drive(scripted_app, script)
    assert kept.exists() and not gone.path.exists()


def test_letters_that_arrive_together_with_the_slash_are_no_commands(scripted_app, make_run, drive):
    make_run("do"), make_run("other")

    async def script(user):
        await user.sees("other")
        await user.press("down")
        for key, character in (("slash", "/"), ("d", "d"), ("o", "o")):
            scripted_app.post_message(Key(key, character))
        await user.sees("1 of 2 match")
        await user.press("slash")
        await user.sees("0 of 2 match")

    drive(scripted_app, script)


def test_the_log_and_the_lexicon_are_searched(scripted_app, make_run, drive):
    make_run("one")

    async def script(user):
        await user.press("enter", "slash", *"STEP 4")
        await user.sees("1 of 6")
        assert "Evaluated step 400" in user.screen and "too long" not in user.screen
        await user.press("escape", "4", "slash", *"dog >fr")
        await user.sees("1 of 3")
        assert "chien" in user.screen and "Hund" not in user.screen

    drive(scripted_app, script)


def test_the_mouse_and_the_palette_reach_actions(scripted_app, make_run, drive):
    make_run("one")
    make_run("two")

    async def click_on(user, text):
        await user.sees(text)
        y, line = next((y, line) for y, line in enumerate(user.screen.split("\n")) if text in line)
        await user.pilot.click(offset=(line.index(text), y))

    async def script(user):
        await click_on(user, "two")
        await click_on(user, "two")
        await click_on(user, "E-step")
        await user.sees("↳ latent")
        await click_on(user, "Help")
        await user.sees("mumt export RUN")
        await user.press("escape", "ctrl+p", *"light")
        await user.until(lambda: "Switch between" in user.screen and "Choose among" not in user.screen)
        await user.press("enter")
        await user.until(lambda: not user.app.current_theme.dark)
        await click_on(user, "Clone")
        await user.sees("clone of two")

    drive(scripted_app, script)


def test_a_finished_run_resumes_with_a_larger_budget(scripted_app, make_run, drive, monkeypatch):
    run, launch = make_run("one"), Mock(return_value=ACCEPTED)
    monkeypatch.setattr(backend, "launch_detached", launch)

    async def script(user):
        await user.press("r", "1", "enter")
        await user.sees("Give a number above")
        await user.press("0", "0", "enter")
        await user.until(lambda: launch.called)

    drive(scripted_app, script)
    launch.assert_called_once_with(str(run.config), run.path, ("train.minutes=100.0",))


def test_a_resume_that_is_refused_says_why(scripted_app, make_run, drive):
    make_run("one", "stopped")
    Path("a.de").write_bytes(b"caf\xe9\n")

    async def script(user):
        await user.press("r")
        await user.until(lambda: any("is not UTF-8" in note.message for note in user.app._notifications), 60)

    drive(scripted_app, script)


def test_a_long_check_does_not_keep_the_app_from_quitting(scripted_app, make_run, drive, monkeypatch):
    make_run("one", "stopped")
    endless = Mock(is_checking=Mock(return_value=True))
    monkeypatch.setattr(backend, "launch_detached", lambda *_: endless)

    async def script(user):
        await user.press("r")
        await user.until(lambda: endless.is_checking.called)
        await user.press("q")

    drive(scripted_app, script)


def test_a_run_that_saved_no_config_says_how_to_start_it_again(scripted_app, make_run, drive):
    make_run("one", "dead", stage="checking").config.unlink()

    async def script(user):
        await user.press("r", "c")
        assert ["mumt train CONFIG --run runs/one" in note.message for note in user.app._notifications] == [
            True
        ] * 2

    drive(scripted_app, script)


def test_the_demo_opens_as_it_trains_and_leads_on_to_translating(scripted_app, make_run, drive, monkeypatch):
    demo = []
    monkeypatch.setattr(
        backend, "launch_demo", lambda path: demo.append(make_run(path.name, "running")) or ACCEPTED
    )
    app = MumtApp(Path("runs"), demo=Path("runs/demo"))
    app.workspace.translator = scripted_app.workspace.translator

    async def script(user):
        await user.sees("tokens a second")
        await user.sees("corpus is synthetic")
        write_status(demo[0], Status(state="finished"))
        await user.sees("The demo has finished")
        await user.press("enter")
        await user.sees("demo › translate")

    drive(app, script)


def test_the_lite_install_translates_and_says_what_training_needs(scripted_app, drive, monkeypatch):
    monkeypatch.setattr(backend, "find_spec", lambda name: None)
    Path("ours.mumt").touch()

    async def script(user):
        await user.sees("need the full install")
        for key in "nD":
            user.app.clear_notifications()
            await user.press(key)
            await user.is_told("need the full install")
        await user.press("enter")
        await user.sees("ours.mumt")
        await user.press("enter")
        await user.sees("● ready")

    drive(scripted_app, script)
    assert not Path("runs").exists()
