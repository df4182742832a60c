"""The new run begins as a copy of the old one that remembers the corrections, and so translates at once."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.errors import ModelError, MumtError
from tf_mumt.files.atomic import atomic_file
from tf_mumt.files.outputs import restrict
from tf_mumt.runs.checkpoints import AVERAGE, best_checkpoint, chosen_checkpoint, write_checkpoint
from tf_mumt.runs.events import EvaluationEvent, EventReader, append_event
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import is_locked
from tf_mumt.runs.settings import read_config, write_config
from tf_mumt.runs.translation_memory import Correction, TranslationMemory, remember
from tf_mumt.training.batches.prepared import is_whole, lexicon_path
from tf_mumt.training.improving.corrections import Corrected, read_corrections
from tf_mumt.training.improving.record import Record
from tf_mumt.training.preparing.lexicon import LexiconCounts, write_lexicon
from tf_mumt.translation.engines import has_checkpoint
from tf_mumt.translation.model_folder import find_model
from tf_mumt.translation.swaps import refuse_swapped_corrections
from tf_mumt.translation.translator import Translator


class Plan(NamedTuple):
    old: RunFolder
    config: Config
    corrections: Sequence[Correction]
    corrected: Corrected
    notices: Sequence[str]

    @classmethod
    def checked(cls, path: Path, corrected: Corrected, new: Path, minutes: float) -> "Plan":
        """Refuses whatever does not fit, and writes nothing."""
        if not 0 < minutes < np.inf:
            raise MumtError(f"The minutes must be a number above 0, not {minutes}.")
        if (old := find_model(path).run) is None:
            raise ModelError(
                f"{path} is not a run. An export lacks the old text: improve its run, then export again.",
                file=path,
            )
        if new.resolve().is_relative_to(old.path.resolve()):
            raise MumtError(f"{old.path} stays as it is, so --run must name a folder outside it.", file=new)
        if is_locked(old):
            raise MumtError(f"{old.path} is being trained. Let it finish, or end that with `mumt stop`.")
        if not is_whole(old) or not (old.phrases.exists() or has_checkpoint(old)):
            way_out = (
                "Improve the run that it was made from, with all the corrections."
                if old.improvement.exists()
                else f"`mumt train {old.config} --run {old.path}` makes that again."
            )
            raise ModelError(
                f"{old.path} has not got far enough, or has lost the text in {old.encoded}. {way_out}",
                file=old.path,
            )
        TranslationMemory.read(old.translation_memory)
        config = read_config(old)
        train = {"minutes": minutes, "steps": None, "start_from": None}
        notices: list[str] = []
        corrections = read_corrections(corrected, old, config.languages, notices)
        if old.phrases.exists():
            refuse_swapped_corrections(Translator.load(old.path), corrections, corrected.path)
        plan = cls(old, config.changed(train=train), corrections, corrected, notices)
        run = RunFolder(new)
        resumes = run.improvement.exists() and Record.read(run).fingerprint == plan.record.fingerprint
        if run.exists() and run.config.exists() and not resumes:
            raise MumtError(
                f"{new} is another run, or was started with other corrections. Choose another --run.",
                file=new,
            )
        return plan

    @property
    def record(self) -> Record:
        return Record.of(self.old, self.corrections)

    def branch(self, run: RunFolder) -> None:
        """The config is written last: where it exists, the copy is whole."""
        old = self.old
        restrict(run.path, [old.path, *filter(None, self.corrected[:2])])
        for leftover in (run.encoded, run.checkpoints):
            shutil.rmtree(leftover, ignore_errors=True)
        run.encoded.mkdir()
        files = [
            old.vocabulary,
            old.samples,
            old.validation,
            old.report,
            old.held_out,
            old.lexicon,
            old.engines,
            old.rankings,
        ]
        files += [old.phrases, old.uncorrected_phrases, old.shortlist, old.translation_memory]
        for file in [*files, *old.encoded.iterdir()]:
            _copy(file, run.path / file.relative_to(old.path))
        if not old.uncorrected_phrases.exists():
            _copy(old.phrases, run.uncorrected_phrases)
        steps = {0}
        if has_checkpoint(old):
            checkpoint = chosen_checkpoint(old)
            write_checkpoint(best_checkpoint(run), checkpoint)
            if self.config.model.lexicon_bias and not old.improvement.exists():
                write_lexicon(lexicon_path(run), LexiconCounts.among(checkpoint.arrays, AVERAGE))
            steps.add(checkpoint.state["step"])
        # The model card takes its scores from these.
        for event in EventReader(old).new_events():
            if isinstance(event, EvaluationEvent) and event.step in steps:
                append_event(run, event)
        remember(run, self.corrections)
        self.record.write(run)
        write_config(run, self.config)


def _copy(source: Path, target: Path) -> None:
    if not source.is_file():
        target.unlink(missing_ok=True)
        return
    with source.open("rb") as content, atomic_file(target) as file:
        shutil.copyfileobj(content, file)
