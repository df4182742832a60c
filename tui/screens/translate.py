"""Type, and see it translated."""

import asyncio
from pathlib import Path
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalGroup, ScrollableContainer, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Select, Static, Tab, Tabs, TextArea

from tui import backend
from tui.backend import ENGINES, MumtError, RunFolder, error_text
from tui.children import TranslationProcess
from tui.labels import MUTED, cell, hanging, marked_against, paragraphs, plain, stacked
from tui.messages import (
    ChooseModel,
    OpenFileTranslator,
)
from tui.notices import say
from tui.page import BACK, Page
from tui.widgets.heat_map import heat_map
from tui.widgets.text_entry import SentenceArea

ALL = "*"
BEAMS = (1, 2, 4, 8)
DEFAULT_BEAM = 4
ALTERNATIVES = 4
TYPING_PAUSE = 0.2  # seconds
DETAILS = {"alternatives": "Alternatives", "attention": "Attention", "history": "History"}
NO_MAP = "A map needs a run. The network also needs full cross-attention, and a text not too long."


def _version(step: int | None) -> str:
    return f"step {step:,}" if step else "phrase-based"


class Translate(Page):
    ABOUT = (
        "↩ is the round trip: the translation put back into your language, with new words underlined. "
        "The auto engine is each direction's best. Higher scores are better, within one engine. "
        "Enter keeps a text in the history; ↑ recalls it."
    )
    HELP_KEY = "f1"
    BINDINGS = [
        BACK,
        Binding("ctrl+s", "sample", "Sample", tooltip="Take a sentence from the run's text"),
        Binding("ctrl+r", "reverse", "Reverse", tooltip="Translate the translation"),
        Binding("ctrl+y", "copy", "Copy", priority=True, tooltip="Copy the chosen translation"),
        Binding("ctrl+n", "next_language", "Next", tooltip="Choose the next translation"),
        Binding("ctrl+t", "next_detail", "Tabs", tooltip="Alternatives, attention or history"),
        Binding("ctrl+o", "file", "File", tooltip="Translate a file $ mumt translate MODEL --to L FILE"),
        Binding("ctrl+l", "model", "Model", tooltip="Choose or reload the model $ mumt translate MODEL"),
    ]
    AUTO_FOCUS = "SentenceArea"

    def __init__(self, translator: TranslationProcess, model: Path, kept: list[tuple[str, str, str]]) -> None:
        """`kept` is the history, which outlasts the screen: language, text and translation, newest first."""
        super().__init__()
        self._translator, self._model, self._kept = translator, model, kept
        self._languages: list[str] = []  # empty until the model is loaded
        self._loaded_at: int | None = None  # what `_best_step` was then
        self._load_failed = False
        self._text = SentenceArea(placeholder="Type a sentence, or press ^s for a sample", compact=True)
        self._from = Select([("", "")], allow_blank=False, compact=True, id="from")
        self._into = Select([("", "")], allow_blank=False, compact=True, id="into")
        self._beam = Select([(str(n), n) for n in BEAMS], value=DEFAULT_BEAM, allow_blank=False, compact=True)
        self._engine = Select(
            [(name, name) for name in ENGINES], allow_blank=False, compact=True, id="engine"
        )
        self._results = OptionList(id="results", classes="panel")
        self._asked: tuple[str, str, int] | None = None  # text, language and beam of the answers below
        self._translations: dict[str, str] = {}
        self._round_trips: dict[str, str] = {}
        self._samples_taken = 0
        self._recalled = -1

    def crumbs(self) -> list[str]:
        return [self._model.parent.name if self._model.name.isdecimal() else self._model.name, "translate"]

    def body(self) -> ComposeResult:
        with HorizontalGroup(id="choices"):
            for label, select in (
                ("From", self._from),
                ("Into", self._into),
                ("Beam", self._beam),
                ("Engine", self._engine),
            ):
                yield Static(label, classes="choice")
                yield select
        with Container(id="translating"):
            with Container(id="text", classes="panel") as panel:
                panel.border_title = "Text"
                yield self._text
            self._results.border_title = "Translations"
            yield self._results
        tabs = Tabs(*(Tab(title, id=f"to-{id}") for id, title in DETAILS.items()))
        tabs.can_focus = False
        yield tabs
        with Container(id="translation-details"):
            yield VerticalScroll(Static(id="hypotheses"), id="alternatives", classes="panel detail")
            yield OptionList(id="history", classes="panel detail")
            yield ScrollableContainer(Static(id="map"), id="attention", classes="panel detail")

    def on_mount(self) -> None:
        for id, title in DETAILS.items():
            self.query_one(f"#{id}").border_title = title
        self.query_one("#history").border_subtitle = "enter keeps a text"
        self._show_history()
        self.load()

    def _say(self, state: str, style: str = MUTED) -> None:
        self._results.border_subtitle = plain(state, style)

    def _best_step(self) -> int | None:
        """0 while a run has only its phrase-based translator."""
        run = RunFolder(self._model)
        if not run.exists():
            return None
        return backend.summarize(run.path).status.best_step or (0 if run.phrases.exists() else None)

    def poll(self) -> None:
        if (best := self._best_step()) not in (None, self._loaded_at):
            if self._load_failed:
                self.load()
            elif self._languages:
                self._say(f"^l loads {_version(best)}", "$text-accent")

    @work(exclusive=True)
    async def load(self) -> None:
        self._languages, self._load_failed, self._asked = [], False, None
        self._translations = {}
        self.workers.cancel_group(self, "details")
        self._loaded_at = self._best_step()
        self._say("◌ loading the model…", "$text-accent")
        self._results.clear_options()
        try:
            languages = await self._translator.call("load", self._model)
        except (MumtError, OSError) as error:
            self._load_failed = True
            self._show_error(error)
            return
        self._languages = languages
        options = [(plain(tag), tag) for tag in languages]
        for select, choices in ((self._from, options), (self._into, [(plain("all others"), ALL), *options])):
            chosen = select.value
            select.set_options(choices)
            select.value = chosen if chosen in [value for _, value in choices] else choices[0][1]
        self.retranslate()

    def _show_error(self, error: MumtError | OSError) -> None:
        self._say("✗ not ready", "$text-error")
        self._translations = {}
        self._results.set_options([paragraphs(error_text(error), "$text-error")])

    @on(TextArea.Changed)
    @on(Select.Changed)
    def retranslate(self) -> None:
        if self._languages:
            self.translate()

    @property
    def _target(self) -> str | None:
        """The language of the chosen translation."""
        targets = list(self._translations)
        return targets[min(self._results.highlighted or 0, len(targets) - 1)] if targets else None

    async def _call(self, call: str, **arguments: Any) -> Any:
        return await self._translator.call(call, self._model, engine=self._engine.value, **arguments)

    @work(exclusive=True)
    async def translate(self) -> None:
        """Old answers stay on screen until new ones replace them."""
        text, source, beam = self._text.text.strip(), str(self._from.value), int(str(self._beam.value))
        into = str(self._into.value)
        targets = [tag for tag in self._languages if tag != source] if into == ALL else [into]
        self._asked = None
        self.workers.cancel_group(self, "details")
        self._translations = {tag: self._translations.get(tag, "") if text else "" for tag in targets}
        self._round_trips = {}
        try:
            if text:
                self._say("◌ translating…", "$text-accent")
                await asyncio.sleep(TYPING_PAUSE)
                for tag in targets:
                    (self._translations[tag],) = await self._call(
                        "translate", texts=[text], to=tag, beam=beam
                    )
                    self._show_results(text)
                back = await self._call(
                    "translate", texts=list(self._translations.values()), to=source, beam=beam
                )
                self._round_trips = dict(zip(targets, back, strict=True))
        except (MumtError, OSError) as error:
            self._show_error(error)
            return
        self._asked = (text, source, beam)
        self._show_results(text)
        version = "" if self._loaded_at is None else f" · {_version(self._loaded_at)}"
        self._say(f"● ready{version}", "$text-success")
        self.explain()

    def _show_results(self, text: str) -> None:
        width = self._results.size.width - 2
        margin = max(map(len, self._translations), default=0) + 2
        rows = [
            stacked(
                hanging(cell(tag, margin, "bold $text-primary"), plain(translation, "bold"), width)
                + hanging(
                    cell("↩" * bool(text), margin, MUTED),
                    marked_against(self._round_trips.get(tag, ""), text).stylize_before(MUTED),
                    width,
                )
            )
            for tag, translation in self._translations.items()
        ]
        highlighted = self._results.highlighted or 0
        with self.prevent(OptionList.OptionHighlighted):
            self._results.set_options(rows)
            self._results.highlighted = min(highlighted, len(rows) - 1)

    def on_resize(self) -> None:
        self.call_after_refresh(self.refresh_bindings)
        if self._asked:
            self.call_after_refresh(self._show_results, self._asked[0])
            self.explain()

    @on(OptionList.OptionHighlighted, "#results")
    def choose_translation(self) -> None:
        self.explain()

    @work(exclusive=True, group="details")
    async def explain(self) -> None:
        """The alternatives and the heat map of the chosen translation."""
        hypotheses, heat = self.query_one("#hypotheses", Static), self.query_one("#map", Static)
        if not self._asked or not (to := self._target):
            return
        text, _, beam = self._asked
        if not text:
            hypotheses.update(plain("Other translations and their scores appear here.", MUTED))
            heat.update(plain("A map of where each word looked appears here.", MUTED))
            return
        try:
            found = await self._call("alternatives", text=text, to=to, count=max(beam, ALTERNATIVES))
            width = self.size.width // (2 if self._shows_all_details else 1) - 6
            rows = [
                (plain(f"{score:6.2f}  ", MUTED), marked_against(one, self._translations[to]))
                for one, score in found
            ]
            hypotheses.update(stacked([line for row in rows for line in hanging(*row, width)]))
            links = await self._call("alignment", source=text, translation=self._translations[to], to=to)
        except (MumtError, OSError) as error:
            hypotheses.update(paragraphs(error_text(error), "$text-error"))
        else:
            heat.update(heat_map(**links, width=self.size.width - 6) if links else plain(NO_MAP, MUTED))

    @on(Tabs.TabActivated)
    def show_detail(self, event: Tabs.TabActivated) -> None:
        for id in DETAILS:
            self.query_one(f"#{id}").set_class(event.tab.id == f"to-{id}", "open")

    def _show_history(self) -> None:
        self.query_one("#history", OptionList).set_options(
            Content.assemble(
                plain(f"{language}  ", "$text-primary"), plain(text), plain(f"  {translation}", MUTED)
            )
            for language, text, translation in self._kept
        )

    @on(SentenceArea.Kept)
    def keep(self) -> None:
        if text := self._text.text.strip():
            translation = self._translations.get(self._target or "", "") if self._asked else ""
            language = str(self._from.value) if self._languages else ""
            others = [entry for entry in self._kept if entry[1] != text]
            self._kept[:] = [(language, text, translation), *others]
            self._recalled = 0
            self._show_history()
            self._text.select_all()  # the next key starts a new text

    @on(SentenceArea.Recalled)
    def step_through_history(self, event: SentenceArea.Recalled) -> None:
        self._recall(self._recalled + event.offset)

    @on(OptionList.OptionSelected, "#history")
    def recall_chosen(self, event: OptionList.OptionSelected) -> None:
        self._recall(event.option_index)
        self._text.focus()

    def _recall(self, index: int) -> None:
        if 0 <= index < len(self._kept):
            self._recalled = index
            language, text, _ = self._kept[index]
            self._start_from(language, text)

    def _start_from(self, language: str, text: str) -> None:
        if language in self._languages:
            if self._into.value == language:
                self._into.value = self._from.value
            self._from.value = language
        self._text.fill(text)

    def action_sample(self) -> None:
        if not self._languages:
            say(self.app, "The model is not loaded yet.")
        elif samples := backend.samples_of(self._model, str(self._from.value)):
            self._text.fill(samples[self._samples_taken % len(samples)])
            self._samples_taken += 1
        else:
            say(self.app, "This model has no sample sentences: only a run keeps some of its text.")

    def action_reverse(self) -> None:
        if (to := self._target) and self._translations[to]:
            self._start_from(to, self._translations[to])

    def action_copy(self) -> None:
        if (to := self._target) and self._translations[to]:
            self.app.copy_to_clipboard(self._translations[to])
            say(self.app, f"Copied the {to} translation.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "next_detail" or not self._shows_all_details

    @property
    def _shows_all_details(self) -> bool:
        return self.has_class("-wide", "-tall")

    def action_next_language(self) -> None:
        self._results.action_cursor_down()

    def action_next_detail(self) -> None:
        self.query_one(Tabs).action_next_tab()

    def action_file(self) -> None:
        if to := self._target:
            self.post_message(
                OpenFileTranslator(
                    self._model, self._languages, to, int(str(self._beam.value)), str(self._engine.value)
                )
            )
        else:
            say(self.app, "The model is not loaded yet.")

    def action_model(self) -> None:
        def switch(model: Path) -> None:
            self._model = model
            self.retitle()
            self.load()

        self.post_message(ChooseModel(switch, first=self._model))
