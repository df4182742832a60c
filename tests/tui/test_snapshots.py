"""After a change of looks: `pytest tests/tui/test_snapshots.py --snapshot-update`, then view the pictures."""

import pytest

SIZES = pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
# Keys to press, each followed by the text that shows it has taken effect.
SCREENS = {
    "runs": [],
    "charts": [("enter", "tokens a second")],
    "scores": [("enter", "tokens a second"), ("2", "translates by default")],
    "log": [("enter", "tokens a second"), ("5", "Evaluated step 600")],
    "compare": [("o", "▲ baseline")],
    "form": [("c", "a.de")],
    "export": [("e", "Export for TF Serving")],
    "translate": [("t", "● ready"), ("ctrl+s", "-0.21")],
}


@SIZES
@pytest.mark.parametrize("screen", SCREENS)
def test_a_screen_looks_as_it_did(snap_compare, scripted_app, make_run, as_user, screen, size):
    make_run("captions", "running", steps=600)
    make_run("baseline", pace=0.5)
    make_run("wider", "stopped", steps=400)
    make_run("too-fast", "failed", steps=200, reason="The loss is not a number.")
    make_run("rebooted", "dead", steps=800)

    async def go_there(pilot):
        user = as_user(pilot)
        await user.sees("Network at step 600" if size[1] > 24 else "best 49.0")
        for key, text in SCREENS[screen]:
            await user.press(key)
            await user.sees(text)
        await user.until(lambda: not pilot.app.workers and "Quit" in user.screen)
        await user.sees("Translate" if screen == "runs" else "Back")
        await pilot.pause(0.2)

    assert snap_compare(scripted_app, terminal_size=size, run_before=go_there)


@SIZES
@pytest.mark.parametrize("tab", ["charts", "scores"])
def test_a_preparing_run_looks_as_it_did(snap_compare, scripted_app, preparing_run, as_user, tab, size):
    async def go_there(pilot):
        user = as_user(pilot)
        await user.sees("aligning the embeddings…")
        await user.press("enter")
        await user.sees("Aligning the embeddings…")
        if tab == "scores":
            await user.press("2")
            await user.sees("translates by default")
        await user.until(lambda: not pilot.app.workers)
        await pilot.pause(0.2)

    assert snap_compare(scripted_app, terminal_size=size, run_before=go_there)


@SIZES
def test_the_empty_state_looks_as_it_did(snap_compare, scripted_app, as_user, size):
    assert snap_compare(
        scripted_app, terminal_size=size, run_before=lambda pilot: as_user(pilot).sees("n New")
    )
