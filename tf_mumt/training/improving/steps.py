"""What an improved run does once it exists: its phrases and its network's lexicon learn the corrections."""

import time

from tf_mumt.config.settings import Config
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.runs.checkpoints import chosen_checkpoint
from tf_mumt.runs.engines import read_engines
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import read_config
from tf_mumt.runs.status import PREPARING
from tf_mumt.runs.translation_memory import TranslationMemory
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.improving.corrections import sentence_pairs
from tf_mumt.training.improving.lexicon import count_corrections
from tf_mumt.training.improving.phrases import adapt_phrases
from tf_mumt.training.improving.record import Record
from tf_mumt.training.improving.relearning import relearn_phrases
from tf_mumt.training.preparing.sizing import budget_minutes
from tf_mumt.training.reporting.journal import Journal, clock
from tf_mumt.translation.engines import has_checkpoint

IMPROVED = "improved"  # the stage of a finished one


def learn_corrections(run: RunFolder, asked: Config, journal: Journal, started: float) -> None:
    """Of `asked`, only the budget counts."""
    record, config = Record.read(run), read_config(run)
    if has_checkpoint(run):
        state = chosen_checkpoint(run).state
        scored = {key: state[key] for key in ("step", "best_score", "metric")}
        journal.update(**scored, best_step=state["step"])
    if record.finished:
        ending = "This run has learnt its corrections. For further ones, use `mumt improve` on it."
    else:
        journal.update(stage=PREPARING, languages=config.languages)
        _learn(run, config, journal, started + 60 * budget_minutes(asked.train))
        record.finished = True
        record.write(run)
        ending = f"Finished after {clock(time.monotonic() - started)}."
    journal.update(state="finished", stage=IMPROVED, progress=1.0, seconds_left=None)
    journal.inform(ending)


def _learn(run: RunFolder, config: Config, journal: Journal, deadline: float) -> None:
    corrections = TranslationMemory.read(run.translation_memory).corrections
    orthographies = Orthographies.of(Vocabulary.load(run.vocabulary))
    pairs = sentence_pairs(corrections, orthographies, whole=True)
    journal.inform(
        f"The corrected sentences come back from now on. There are {sum(map(len, pairs.values())):,} pairs to learn."
    )
    if not run.phrases.exists():
        journal.warn(
            "The run has no phrase tables, so other sentences stay as they were. To learn from the corrections, "
            "train a new run with them under data.parallel."
        )
    elif pairs:
        data = open_prepared(run)
        if not relearn_phrases(run, config, data.vocabulary, pairs, journal):
            adapt_phrases(run, config, data, sentence_pairs(corrections, orthographies), journal, deadline)
        if config.model.lexicon_bias and has_checkpoint(run):
            count_corrections(run, config.languages, data, pairs)
            journal.inform("The network's lexicon has counted the corrections.")
        elif unmoved := [
            "→".join(each) for each in read_engines(run).network if tuple(sorted(each)) in pairs
        ]:
            journal.warn(
                f"The network translates {', '.join(sorted(unmoved))}, and stays as it was. There, only "
                "--engine phrases or --engine both uses what was learnt."
            )
