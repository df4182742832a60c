"""After a change of looks: `pytest tests/tui/test_snapshots.py --snapshot-update`, then view the pictures."""

import importlib
import pkgutil
from pathlib import Path
from unittest.mock import AsyncMock

import pytest
from textual.screen import Screen

import tui
from tests.tui.conftest import CONFIG
from tf_mumt.export.saved_model.commands import serving_commands
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.rankings import Ranking, SourceScores, write_rankings

SMALL, LARGE = (80, 24), (140, 40)
RUN, TRANSLATE = ("enter", "tokens a second"), ("t", "● ready")
FOLDER = [
    ("n", "Your files"),
    ("'ours'", "ours"),
    ("enter", "Liebe Freunde"),
    ("down down down", "Good morning"),
]
REVIEW = [("v", "Review a sheet"), ("'book.xlsx'", "book"), ("enter", "Five"), ("down", "1 unsaved")]
# Its class; then keys to press or 'text' to paste, each followed by the text that shows it has taken effect.
SCREENS = {
    "runs": ["Runs"],
    "charts": ["Run", RUN],
    "compare": ["Compare", ("o", "▲ baseline")],
    "form": ["NewRun", *FOLDER],
    "translate": ["Translate", TRANSLATE, ("ctrl+s", "-0.21")],
    "review": ["Review", *REVIEW],
}
# These look alike at any size.
SMALL_ONLY = {
    "scores": ["Run", RUN, ("2", "from en 46.0")],
    "log": ["Run", RUN, ("5", "Evaluated step 600")],
    "check": ["Check", ("c", "a.de"), ("ctrl+s", "Warnings")],
    "export": ["Export", ("e", "Export for TF Serving")],
    "file": ["TranslateFile", TRANSLATE, ("ctrl+o", "Write to"), ("'a.en'", "a.en.fr"), ("enter", "Wrote")],
    "exported": ["Export", ("down e", "Export for TF Serving"), ("enter", "Serve it")],
    "deleted": ["Runs", ("down d", "Delete this run?"), ("y", "notes.csv"), ("", "1 failed · 1 dead")],
    "saved": [
        "Review",
        REVIEW[0],
        ("'runs/baseline/notes.csv'", "notes"),
        ("enter", "Yes"),
        ("! ctrl+s", "Saved"),
    ],
    "e-step": ["Run", RUN, ("3", "↳ latent")],
    "lexicon": ["Run", RUN, ("4", "chien")],
    "config": ["Run", RUN, ("6", "monolingual")],
    "help": ["Help", ("question_mark", "mumt export RUN")],
    "delete": ["Confirm", ("down d", "Delete this run?")],
    "budget": ["MoreBudget", ("down r", "Minutes in all")],
    "model": ["ModelChoice", TRANSLATE, ("ctrl+l", "Translate with")],
    "terms": ["AskFile", TRANSLATE, ("ctrl+g", "Follow")],
    "path": ["PathChoice", ("n ctrl+f", "Take this folder")],
    "file-use": ["FileUse", *FOLDER, ("enter", "Column source")],
    "unsaved": ["Unsaved", *REVIEW, ("escape", "Discard")],
    "save": ["SaveAs", *REVIEW, ("ctrl+s", "Save as")],
    "find": ["Find", *REVIEW, ("ctrl+f", "Place or words")],
    "evaluate": ["Evaluate", ("down a", "Translation")],
    "improve": ["Improve", ("down i", "baseline-improved")],
}
CASES = [(name, size) for name in SCREENS for size in (SMALL, LARGE)] + [(name, SMALL) for name in SMALL_ONLY]
TEXT = {"read": 40, "kept": 38, "dropped": {"duplicates": 2}}
CHECKED = {
    "monolingual": {"en": TEXT, "de": TEXT},
    "parallel": {},
    "synthetic": {},
    "validation": {},
    "dictionaries": {},
    "plan": [{"source": "en", "target": "de", "method": "back-translated"}],
    "warnings": ["a.de looks hard-wrapped. Set `format: wrapped` beside its path."],
    "advice": ["There is no word list for de. Give one as data.dictionaries."],
    "files": [{"file": "a.de", "setting": "data.monolingual.de", "format": "text", "notes": []}],
}
ANNOTATED = "source (en),draft (de),correction (de),notes\nYes,Ja,,too formal?\n"
EXPORTED = {
    "path": "saved_models/baseline/1",
    "checks": [
        "All 212 kinds of op are among those that TF Serving links.",
        "A process without tf_mumt loaded it in a session and replayed 4 warm-up requests.",
        "It gave the console's text and scores on all 96 rows, through every signature.",
        "It leaves out the run's 12 corrected texts, which anyone who has it could read. "
        "--with-corrections puts them in.",
    ],
    "warnings": [],
    "commands": serving_commands(Path("/models/baseline"), ["de"]),
}
TRANSLATED = {"texts": 40, "rows": 40, "doubtful": 8}
TRANSLATED["notices"] = ["a.en.fr was there and differs. It is kept as a.en.backup-1.fr."]
TRANSLATED["unplaced"] = [
    "no place was found for bridge → passerelle in 'A small dog runs across the bridge. 7'"
]


def test_every_screen_and_dialog_has_a_snapshot():
    modules = [importlib.import_module(each.name) for each in pkgutil.walk_packages(tui.__path__, "tui.")]
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    own = [each for each in classes if issubclass(each, Screen) and each.__module__.startswith("tui.")]
    shown = {steps[0] for steps in (SCREENS | SMALL_ONLY).values()}
    assert {each.__name__ for each in own if not each.__subclasses__()} == shown


@pytest.mark.parametrize(("screen", "size"), CASES, ids=[f"{name}-{x}x{y}" for name, (x, y) in CASES])
@pytest.mark.usefixtures("sheet", "own_folder")
def test_a_screen_looks_as_it_did(snap_compare, scripted_app, make_run, as_user, monkeypatch, screen, size):
    monkeypatch.setattr("tui.screens.check.run_child", AsyncMock(return_value=CHECKED))
    monkeypatch.setattr("tui.screens.translate_file.run_child", AsyncMock(return_value=TRANSLATED))
    monkeypatch.setattr("tui.screens.export.run_child", AsyncMock(return_value=EXPORTED))
    monkeypatch.setattr("tui.backend.config_yaml", lambda *_: CONFIG)  # the real one has absolute paths
    kind, *steps = (SCREENS | SMALL_ONLY)[screen]
    make_run("captions", "running", steps=600)
    sources = [
        SourceScores(source=tag, bleu=20, chrf=chrf, copying=15) for tag, chrf in (("en", 46), ("fr", 40))
    ]
    write_rankings(RunFolder(Path("runs/captions")), [Ranking(target="de", lines=150, sources=sources)])
    (make_run("baseline", pace=0.5).path / "notes.csv").write_text(ANNOTATED)
    make_run("wider", "stopped", steps=400)
    make_run("too-fast", "failed", steps=200, reason="The loss is not a number.")
    make_run("rebooted", "dead", steps=800)

    async def go_there(pilot):
        user = as_user(pilot)
        await user.sees("Network at step 600" if (screen, size) == ("runs", LARGE) else "best network 49.0")
        if kind == "SaveAs":
            monkeypatch.setattr("tui.screens.review.open_sheet.OpenSheet.changed_elsewhere", True)
        for keys, text in steps:
            await (user.paste(keys[1:-1]) if keys.startswith("'") else user.press(*keys.split()))
            await user.sees(text)
        await user.until(lambda: not pilot.app.workers)
        assert type(pilot.app.screen).__name__ == kind

    assert snap_compare(scripted_app, terminal_size=size, run_before=go_there)


@pytest.mark.parametrize("tab", ["charts", "scores"])
def test_a_preparing_run_looks_as_it_did(snap_compare, scripted_app, preparing_run, as_user, tab):
    async def go_there(pilot):
        user = as_user(pilot)
        await user.sees("aligning the embeddings…")
        await user.press("enter")
        await user.sees("Aligning the embeddings…")
        if tab == "scores":
            await user.press("2")
            await user.sees("translates by default")
        await user.until(lambda: not pilot.app.workers)

    assert snap_compare(scripted_app, run_before=go_there)


def test_the_empty_state_looks_as_it_did(snap_compare, scripted_app, as_user):
    assert snap_compare(scripted_app, run_before=lambda pilot: as_user(pilot).sees("n New"))
