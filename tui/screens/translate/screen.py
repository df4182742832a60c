"""Type, and see it translated."""

import asyncio
from pathlib import Path
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widgets import OptionList, Select, Tabs, TextArea

from tui import backend
from tui.backend import MumtError, error_text
from tui.dialogs import AskFile
from tui.labels import TERMS, model_name, plain
from tui.notices import errors_to, reporting_errors, say
from tui.page import BACK, Page
from tui.screens.model_choice import ModelChoice
from tui.screens.review.screen import ask_for_review
from tui.screens.translate.choices import Choices
from tui.screens.translate.details import Details
from tui.screens.translate.results import Answer, Results
from tui.screens.translate_file import TranslateFile
from tui.widgets.frames import panel
from tui.widgets.text_entry import SentenceArea
from tui.workspace import Workspace

ALTERNATIVES = 4
TYPING_PAUSE = 0.2  # seconds


def _version(step: int | None) -> str:
    return f"step {step:,}" if step else "phrase-based"


class Translate(Page):
    ABOUT = (
        "A low confidence, or a !, says where to look first. ↩ is the translation put back into your "
        "language, with new words underlined. The auto engine is each direction's best. "
        "Enter keeps a text in the history; ↑ recalls it."
    )
    HELP_KEY = "f1"
    SHOWN_IF_WIDE = ("reverse", "next_language")
    BINDINGS = [
        BACK,
        Binding(
            "ctrl+o", "file", "File", tooltip="Translate a document or a folder $ mumt translate MODEL FILE"
        ),
        Binding("ctrl+g", "terms", "Terms", tooltip="Follow a word list $ mumt translate --terms FILE"),
        Binding("ctrl+b", "review", "Review", tooltip="Correct the drafts in a review sheet"),
        Binding("ctrl+s", "sample", "Sample", tooltip="Take a sentence from the run's text"),
        Binding("ctrl+r", "reverse", "Reverse", False, tooltip="Translate the translation"),
        Binding("ctrl+y", "copy", "Copy", priority=True, tooltip="Copy the chosen translation"),
        Binding("ctrl+n", "next_language", "Next", False, tooltip="Choose the next translation"),
        Binding("ctrl+t", "next_detail", "Tabs", tooltip="Alternatives, attention or history"),
        Binding("ctrl+l", "model", "Model", tooltip="Choose or reload the model $ mumt translate MODEL"),
    ]
    AUTO_FOCUS = "SentenceArea"

    def __init__(self, workspace: Workspace, model: Path) -> None:
        super().__init__(workspace)
        self._model, self._kept = model, workspace.kept
        self._sources: list[str] = []  # empty until the model is loaded
        self._targets: list[str] = []
        self._language = ""  # the text's: as chosen, as detected, or as last known
        self._terms: str | None = None
        self._loaded_at: int | None = None  # the run's best step then
        self._load_failed = False
        self._text = SentenceArea(placeholder="Type a sentence, or press ^o for a document", compact=True)
        self._choices, self._results, self._details = Choices(), Results(), Details()
        self._asked: str | None = None  # the text of the answers, once all are in
        self._samples_taken = 0
        self._recalled = -1

    def crumbs(self) -> list[str]:
        return [model_name(self._model), "translate"]

    def body(self) -> ComposeResult:
        yield self._choices
        with Container(id="translating"):
            yield panel(Container(self._text, id="text"), "Text")
            yield self._results
        yield self._details

    def on_mount(self) -> None:
        self._details.show_history(self._kept)
        self.load()

    def poll(self) -> None:
        if (best := backend.best_step(self._model)) not in (None, self._loaded_at):
            if self._load_failed:
                self.load()
            elif self._sources:
                self._results.say(f"^l loads {_version(best)}", "$text-accent")

    @work(exclusive=True)
    async def load(self) -> None:
        self._sources, self._load_failed, self._asked = [], False, None
        self.workers.cancel_group(self, "details")
        self._loaded_at = backend.best_step(self._model)
        self._results.say("◌ loading the model…", "$text-accent")
        self._results.clear_options().answers.clear()
        try:
            self._sources, self._targets = await self._call("load")
        except (MumtError, OSError) as error:
            self._load_failed = True
            self._results.show_error(error_text(error))
            return
        self._language = self._language if self._language in self._sources else self._sources[0]
        self._choices.offer(self._sources, self._targets)
        self.retranslate()

    @on(TextArea.Changed)
    @on(Select.Changed)
    def retranslate(self) -> None:
        if self._sources:
            self.translate()

    async def _call(self, call: str, **arguments: Any) -> Any:
        return await self.workspace.translator.call(call, model=self._model, **arguments)

    @property
    def _options(self) -> dict[str, Any]:
        return {**self._choices.search, "source": self._choices.source, "terms": self._terms}

    @work(exclusive=True)
    async def translate(self) -> None:
        text, self._asked = self._text.text.strip(), None
        self.workers.cancel_group(self, "details")
        if text:
            self._results.say("◌ translating…", "$text-accent")
            await asyncio.sleep(TYPING_PAUSE)
        with errors_to(self._results.show_error):
            await self._answer(text)
            self._asked = text
            self._results.show(text)
            version = "" if self._loaded_at is None else f" · {_version(self._loaded_at)}"
            self._results.say(f"● ready{version}", "$text-success")
            self.explain()

    async def _answer(self, text: str) -> None:
        """Old answers stay on screen until new ones replace them."""
        known = self._choices.source or (text and await self._call("identify", text=text))
        self._language = known or self._language
        self.query_one("#text").border_title = plain(f"Text in {known}" if known else "Text")
        others = [tag for tag in self._targets if tag != self._language]
        targets = [self._choices.into] if self._choices.into else others
        old = self._results.answers if text else {}
        answers = self._results.answers = {tag: old.get(tag, Answer()) for tag in targets}
        if text:
            for tag in targets:
                answers[tag] = await self._draft(text, tag)
                self._results.show(text)
        if text and self._language in self._targets and set(targets) <= set(self._sources):
            texts = [answer.text for answer in answers.values()]
            back = await self._call("translate", texts=texts, to=self._language, **self._choices.search)
            for answer, round_trip in zip(answers.values(), back, strict=True):
                answer.round_trip = round_trip

    async def _draft(self, text: str, to: str) -> Answer:
        try:
            return Answer(**await self._call("draft", text=text, to=to, **self._options))
        except MumtError as error:
            if not self._terms or error.file != Path(self._terms):
                raise
            return Answer(warnings=[str(error)])  # the terms may serve the other languages

    def on_resize(self) -> None:
        self.call_after_refresh(self.refresh_bindings)
        if self._asked is not None:
            self.call_after_refresh(self._results.show, self._asked)
            self.explain()

    @on(OptionList.OptionHighlighted, "#results")
    @work(exclusive=True, group="details")
    async def explain(self) -> None:
        """The alternatives and the heat map of the chosen translation."""
        if self._asked == "":
            self._details.show_nothing()
        if not (text := self._asked) or not (to := self._results.chosen):
            return
        translation, options = self._results.translation, self._options
        with errors_to(self._details.show_error):
            count = max(options["beam"], ALTERNATIVES)
            found = await self._call("alternatives", text=text, to=to, n=count, **options)
            self._details.show_alternatives(found, translation)
            choice = {name: options[name] for name in ("engine", "source")}
            links = await self._call("alignment", text=text, translation=translation, to=to, **choice)
            self._details.show_links(links)

    @on(SentenceArea.Kept)
    def keep(self) -> None:
        if text := self._text.text.strip():
            entry = self._language, text, self._results.translation if self._asked else ""
            self._kept[:] = [entry, *(other for other in self._kept if other[1] != text)]
            self._recalled = 0
            self._details.show_history(self._kept)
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
            self._start_from(*self._kept[index][:2])

    def _start_from(self, language: str, text: str) -> None:
        if language in self._sources:
            self._choices.turn(self._language, language)
            self._language = language
        self._text.fill(text)

    def action_sample(self) -> None:
        if not self._sources:
            say(self.app, "The model is not loaded yet.")
        elif samples := backend.samples_of(self._model, self._language):
            self._text.fill(samples[self._samples_taken % len(samples)])
            self._samples_taken += 1
        else:
            say(self.app, "This model has no sample sentences: only a run keeps some of its text.")

    def action_reverse(self) -> None:
        if (to := self._results.chosen) and self._results.translation:
            self._start_from(to, self._results.translation)

    def action_copy(self) -> None:
        if self._results.translation:
            self.app.copy_to_clipboard(self._results.translation)
            say(self.app, f"Copied the {self._results.chosen} translation.")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "next_detail" or not self.has_class("-wide", "-tall")

    def action_next_language(self) -> None:
        self._results.action_cursor_down()

    def action_next_detail(self) -> None:
        self.query_one(Tabs).action_next_tab()

    def action_terms(self) -> None:
        def follow(path: str) -> None:
            self._terms = path or None
            self.query_one("#text").border_subtitle = plain(path and f"terms: {Path(path).name}")
            self.retranslate()

        about = f"{TERMS} Clear the field to follow none."
        AskFile("Terms", about, "Follow", self._terms or "").open(follow)

    def action_file(self) -> None:
        if self._sources:
            to = self._results.chosen or self._choices.into or self._targets[-1]
            self.app.push_screen(
                TranslateFile(self.workspace, self._model, self._sources, self._targets, to, self._options)
            )
        else:
            say(self.app, "The model is not loaded yet.")

    def action_review(self) -> None:
        ask_for_review(self, self._model)

    def action_model(self) -> None:
        def switch(model: Path) -> None:
            self._model = model
            self.retitle()
            self.load()

        with reporting_errors(self.app):
            ModelChoice(self.workspace.runs(first=self._model)).open(switch)
