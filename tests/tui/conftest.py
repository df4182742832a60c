"""Run folders written by the tests, and ways to drive the app. All sample text here is model-written."""

import asyncio
import json
import math
import time
from contextlib import ExitStack
from itertools import permutations
from pathlib import Path

import pytest
from textual.events import Paste

from tf_mumt.review.sheets.sheet import Row, Sheet
from tf_mumt.review.sheets.writing import write_sheet
from tf_mumt.runs.events import DirectionScores, EvaluationEvent, HeldOutScores, LogEvent, append_event
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import trainer_lock
from tf_mumt.runs.status import Status, write_status
from tui.app import MumtApp

LANGUAGES = ("en", "fr", "de")
START = 1_700_000_000
SENTENCES = {
    "en": "A small dog runs across the bridge.",
    "fr": "Un petit chien traverse le pont.",
    "de": "Ein kleiner Hund läuft über die Brücke.",
}
WARNING = "Not found in the translation: small"
CONFIG = "languages: [en, fr, de]\ndata:\n  monolingual: {en: ../../a.en, fr: ../../a.fr, de: ../../a.de}\n"


def events(steps, pace):
    yield {"kind": "log", "step": 0, "level": "warning", "message": "3 lines of de are too long."}
    for step in range(10, steps + 1, 10):
        fall = math.exp(-step * pace / 400)
        losses = {"supervised": 1 + 5 * fall, "back_translation": 2 + 5 * fall}
        yield {"kind": "progress", "step": step, "losses": losses, "tokens_per_second": 9000 - step}
        if step % 200 == 0:
            directions = [
                {"source": a, "target": b, "bleu": (34 - 3 * n) * (1 - fall), "chrf": 55 * (1 - fall)}
                | {"round_trip": 60.0, "copy_rate": 0.01, "wrong_language": 0.0, "length_ratio": 0.97}
                | {"warnings": ["it copies its input"] * (n == 5)}
                for n, (a, b) in enumerate(permutations(LANGUAGES, 2))
            ]
            for n, direction in enumerate(directions):
                scores = {"copy": 12.0 + n, "phrases": 46.0 - 3 * n, "network": direction["chrf"]}
                scores["both"] = scores["phrases"] + 1.5 - 2 * (n % 2)
                direction["held_out"] = {"kind": "validation", "lines": 1014, **scores}
                direction["engine"] = max(("phrases", "network", "both"), key=scores.get)
            yield {"kind": "evaluation", "step": step, "directions": directions}
            yield {"kind": "log", "step": step, "level": "info", "message": f"Evaluated step {step}."}
            sample = {
                "text": SENTENCES["en"],
                "latent": SENTENCES["de"],
                "reconstruction": "A small dog walks.",
            }
            yield {"kind": "sample", "step": step, "language": "en", "via": "de", **sample}


async def settled(*_):
    """Until no task can go on. Textual's pilot would sleep for 40 ms or more after each key."""
    await asyncio.sleep(0)
    while asyncio.get_running_loop()._ready:
        await asyncio.sleep(0)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """An empty working folder, in UTC and with colour, where the app waits for nothing."""
    monkeypatch.setattr("tui.page.POLL_SECONDS", 0.1)
    monkeypatch.setattr("tui.screens.runs.PREVIEW_DELAY", 0)
    monkeypatch.setattr("tui.screens.translate.screen.TYPING_PAUSE", 0)
    for module in ("textual.app", "textual.pilot"):
        monkeypatch.setattr(f"{module}.wait_for_idle", settled)
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path)
        patch.setenv("TZ", "UTC")
        patch.delenv("NO_COLOR", raising=False)
        time.tzset()
        for language, sentence in SENTENCES.items():
            Path(f"a.{language}").write_text("".join(f"{sentence} {n}\n" for n in range(40)), "utf-8")
        yield tmp_path
    time.tzset()


@pytest.fixture
def make_run(workplace):
    """A run that says it is running has its lock held, unless it is to be `dead`."""
    made = []
    with ExitStack() as locks:

        def make(name, state="finished", steps=1000, pace=1.0, **status):
            run = RunFolder.create(Path("runs") / name)
            made.append(run)
            run.marker.write_text(json.dumps({"format": 1, "created": START - len(made)}))
            run.config.write_text(CONFIG)
            run.samples.write_text(json.dumps({tag: [text] for tag, text in SENTENCES.items()}))
            rows = ["source_language\ttarget_language\tsource\ttarget\tscore", "en\tde\tdog\tHund\t0.9"]
            run.lexicon.write_text("\n".join([*rows, "en\tfr\tdog\tchien\t0.8", "de\ten\tRad\twheel\t0.4\n"]))
            lines = (json.dumps({"time": START + event["step"], **event}) for event in events(steps, pace))
            run.events.write_text("".join(f"{line}\n" for line in lines))
            run.lock.touch()
            fields = {"languages": LANGUAGES, "stage": "EM", "step": steps, "progress": steps / 1000}
            fields |= {"seconds": steps / 2, "seconds_left": 200, "metric": "chrF"}
            fields |= {"best_score": 40 + 9 * pace, "best_step": steps} | status
            write_status(run, Status(state="running" if state == "dead" else state, **fields))
            if state == "running":
                locks.enter_context(trainer_lock(run))
            return run

        yield make


@pytest.fixture
def preparing_run(make_run):
    """Its phrase-based translator is ready and evaluated. It has no validation text."""
    status = {"stage": "preparing", "seconds_left": None, "best_score": None, "best_step": None}
    status |= {"activity": "aligning the embeddings", "preparing_progress": 0.8, "preparing_seconds_left": 25}
    run = make_run("new", "running", steps=0, **status)
    run.phrases.touch()
    kinds = ["pairs", "synthetic", "pairs", "synthetic", "synthetic", "synthetic"]
    health = {"round_trip": 61.0, "copy_rate": 0.02, "wrong_language": 0.0, "length_ratio": 1.02}
    directions = []
    for n, (a, b) in enumerate(permutations(LANGUAGES, 2)):
        scores = HeldOutScores(kind=kinds[n], lines=200, copy=12.0 + n, phrases=58.0 - 4 * n)
        directions.append(DirectionScores(source=a, target=b, engine="phrases", held_out=scores, **health))
    append_event(run, EvaluationEvent(step=0, directions=tuple(directions)))
    append_event(run, LogEvent(step=0, message="Aligning the embeddings…"))
    return run


def translated(text, to):
    return SENTENCES[to] if text in SENTENCES.values() else text


@pytest.fixture
def sheet(workplace):
    """Its lines 2 and 4 are doubtful."""
    others = ("Vier Kinder spielen am Fluss.", "Fünf Kinder spielen am Fluss.")
    number = "A number may have changed: Five → Vier"
    rows = [
        Row(1, SENTENCES["en"], SENTENCES["de"], confidence=0.91),
        Row(
            2,
            "Five children play by the river.",
            "Vier Kinder spielen Fluss.",
            "",
            others,
            0.28,
            (number,),
            True,
        ),
        Row(3, "The market opens early.", "Der Markt öffnet früh.", confidence=0.8),
        Row(4, "She does not sell fish.", "Sie verkauft Fisch.", "", (), 0.4, (WARNING,), True),
    ]
    write_sheet("book.xlsx", Sheet("en", "de", rows))
    return Path("book.xlsx")


@pytest.fixture
def own_folder(workplace):
    """As a community might keep its text."""
    files = {
        "letters.txt": "Liebe Freunde, wir kommen im Mai.\nDer Weg ist lang.\n",
        "news.de": "".join(f"{SENTENCES['de']} {'ja ' * n}\n" for n in range(20)),
        "news.en": "".join(f"{SENTENCES['en']} {'yes ' * n}\n" for n in range(20)),
        "phrases.csv": "no,source,target\n1,Good morning to you.,Guten Morgen.\n2,Sit down here.,Setz dich hierher.\n",
        "test.en": "Nobody has seen this.\n",
        "words.csv": "English,Deutsch\ndog,Hund\nbridge,Brücke\n",
    }
    Path("ours").mkdir()
    for name, text in files.items():
        Path("ours", name).write_text(text, "utf-8")
    return Path("ours")


class ScriptedTranslator:
    """Stands in for the translation process, which the journey tests for real."""

    def __init__(self):
        self.calls = []

    async def call(self, call, model, **arguments):
        self.calls.append((call, arguments))
        if call == "load":
            return [list(LANGUAGES)] * 2
        if call == "identify":
            return next((tag for tag, text in SENTENCES.items() if text == arguments["text"]), None)
        if call == "translate":
            return [translated(text, arguments["to"]) for text in arguments["texts"]]
        if call == "draft":
            text, doubts = translated(arguments["text"], arguments["to"]), arguments["to"] == "de"
            return {"text": text, "confidence": 0.9 - 0.5 * doubts, "warnings": [WARNING] * doubts}
        if call == "alternatives":
            return [(SENTENCES[arguments["to"]], -0.21), (arguments["text"], -1.7)]
        source, target = arguments["text"].split(), arguments["translation"].split()
        weights = [[0.7 / (1 + 6 * abs(i - j)) for i in range(len(source))] for j in range(len(target))]
        return {"source_words": source, "target_words": target, "weights": weights}

    async def close(self):
        pass


@pytest.fixture
def scripted_app(workplace):
    app = MumtApp(Path("runs"))
    asyncio.run(app.workspace.translator.close())
    app.workspace.translator = ScriptedTranslator()
    return app


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    def field(self, label):
        return next(field for field in self.app.screen.query("Field") if field._label == label)

    async def fill(self, **values):
        """By the fields' labels, with _ for a space."""
        for label, value in values.items():
            self.field(label.replace("_", " ")).control.value = value
        await self.pilot.pause()

    async def is_told(self, text, seconds=20):
        await self.until(lambda: any(text in note.message for note in self.app._notifications), seconds)

    async def paste(self, text):
        self.app.post_message(Paste(text))
        await self.pilot.pause()

    async def until(self, condition, seconds=20):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.02)
        await self.pilot.pause()

    async def sees(self, text, seconds=20):
        await self.until(lambda: text in self.screen, seconds)


@pytest.fixture
def as_user():
    return User


@pytest.fixture
def drive():
    """Runs `await script(user)` against an app."""

    def run(app, script, size=(80, 24)):
        async def session():
            async with app.run_test(size=size, notifications=True) as pilot:
                await script(User(pilot))

        asyncio.run(session())

    return run
