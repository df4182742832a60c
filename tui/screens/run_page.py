"""What can be done to a run, from the table and from its own screen alike."""

import asyncio
from functools import partial
from pathlib import Path

from textual.binding import Binding
from textual.content import Content

from tui import backend
from tui.backend import RunFolder, RunSummary
from tui.dialogs import Confirm, MoreBudget
from tui.labels import plain, shell_equal, short_path, stacked
from tui.messages import ChangeRun, LaunchRun
from tui.notices import refuses_training, reporting_errors
from tui.page import Page
from tui.screens.compare import Compare
from tui.screens.evaluate import Evaluate
from tui.screens.export import Export
from tui.screens.improve import Improve
from tui.screens.model_choice import ModelChoice
from tui.screens.new_run.screen import NewRun
from tui.screens.review.screen import ask_for_review
from tui.screens.translate.screen import Translate

RUN_ACTIONS = ("stop", "resume", "clone", "export", "compare", "delete", "improve", "evaluate")
RUN_BINDINGS = [
    Binding("t", "translate", "Translate", tooltip="Translate with the run $ mumt translate RUN"),
    Binding("v", "review", "Review", tooltip="Correct the drafts in a review sheet"),
    Binding("i", "improve", "Improve", False, tooltip="Learn from corrections $ mumt improve RUN CORRECTED"),
    Binding(
        "a",
        "evaluate",
        "Evaluate",
        False,
        tooltip="Score on a known text $ mumt evaluate RUN SOURCE REFERENCE",
    ),
    Binding("s", "stop", "Stop", tooltip="Save a checkpoint and stop $ mumt stop RUN"),
    Binding("r", "resume", "Resume", tooltip="Resume, or train further $ mumt train CONFIG --run RUN"),
    Binding("e", "export", "Export", tooltip="Export for TF Serving $ mumt export RUN"),
    Binding("c", "clone", "Clone", tooltip="Clone with changes $ mumt train CONFIG --set K=V"),
    Binding(
        "o", "compare", "Compare", False, tooltip="Overlay the curves of runs $ tensorboard --logdir runs"
    ),
    Binding("d", "delete", "Delete", tooltip="Delete, after asking $ mumt delete RUN"),
]


class RunPage(Page):
    SHOWN_IF_WIDE = ("improve", "evaluate", "compare")

    @property
    def run(self) -> RunSummary | None:
        raise NotImplementedError

    @property
    def _chosen(self) -> RunSummary:
        """For RUN_ACTIONS, which `check_action` allows only on a run."""
        assert self.run
        return self.run

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action not in RUN_ACTIONS:
            return True
        state = self.workspace.state_of(self.run) if self.run else None
        if state in (None, "broken"):
            return state == "broken" and action == "delete"
        if action == "stop":
            return state == "running"
        return action != "resume" or state in ("stopped", "finished", "failed", "dead")

    def action_translate(self) -> None:
        def show(model: Path) -> None:
            self.app.push_screen(Translate(self.workspace, model))

        if self.run and not self.run.damage:
            show(self.run.path)
        else:
            with reporting_errors(self.app):
                ModelChoice(self.workspace.runs()).open(show)

    def action_review(self) -> None:
        ask_for_review(self, self.run.path if self.run else None)

    def action_improve(self) -> None:
        if not refuses_training(self.app):
            self.app.push_screen(Improve(self.workspace, self._chosen.path))

    def action_evaluate(self) -> None:
        with reporting_errors(self.app):
            path = self._chosen.path
            self.app.push_screen(Evaluate(path, list(backend.find_model(path).languages)))

    def action_stop(self) -> None:
        path = self._chosen.path
        self.post_message(ChangeRun(path, "stopping", partial(_stop, RunFolder(path))))

    def action_resume(self) -> None:
        def resume(*overrides: str) -> None:
            start = partial(backend.launch_detached, str(config), run.path, overrides)
            self.post_message(LaunchRun(run.path, start))

        run = self._chosen
        with reporting_errors(self.app):
            config = backend.config_of(run)
            if run.state == "finished":
                MoreBudget(run.name, *backend.budget_of(config)).open(resume)
            else:
                resume()

    def action_export(self) -> None:
        if not refuses_training(self.app):
            self.app.push_screen(Export(self.workspace, self._chosen))

    def action_clone(self) -> None:
        if not refuses_training(self.app):
            with reporting_errors(self.app):
                settings = backend.settings_of(str(backend.config_of(self._chosen)))
                self.app.push_screen(NewRun(self.workspace, settings, self._chosen.name))

    def action_compare(self) -> None:
        self.app.push_screen(Compare(self.workspace, self._chosen.path))

    def action_delete(self) -> None:
        run = self._chosen
        delete = ChangeRun(run.path, "deleting", partial(asyncio.to_thread, backend.delete_run, run.path))
        warning = plain(short_path(run.path), "bold") + " and its checkpoints will be gone for good."
        spared = plain("Exports, corpora and your own files in it stay.")
        text = stacked([warning, spared, Content(), shell_equal("delete", run.path)])
        with reporting_errors(self.app):
            backend.check_deletable(run.path)
            Confirm("Delete this run?", text, "Delete", "Keep").open(lambda _: self.post_message(delete))


async def _stop(run: RunFolder) -> None:
    """Not in a thread, which would keep the app from quitting until the trainer has saved."""
    while backend.request_stop(run):
        await asyncio.sleep(0.2)
    run.stop_request.unlink(missing_ok=True)
