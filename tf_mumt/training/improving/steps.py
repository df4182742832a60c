"""What an improved run does once it exists: adapt its phrases, then tune its network. Either can be resumed."""

import time

from tf_mumt.config.settings import Config
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import read_config, write_config
from tf_mumt.runs.status import PREPARING, STARTING
from tf_mumt.runs.translation_memory import TranslationMemory
from tf_mumt.tensorflow_startup import import_quietly
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.distribute.interruptions import Interruptions
from tf_mumt.training.improving.corrections import sentence_pairs
from tf_mumt.training.improving.phrases import adapt_phrases
from tf_mumt.training.improving.record import Record
from tf_mumt.training.preparing.sizing import budget_minutes
from tf_mumt.training.reporting.journal import Journal, clock
from tf_mumt.translation.engines import has_checkpoint


def learn_corrections(
    run: RunFolder, asked: Config, journal: Journal, interruptions: Interruptions, started: float
) -> None:
    """Of `asked`, only the budget counts."""
    record, config, minutes = Record.read(run), read_config(run), budget_minutes(asked.train)
    if record.finished and minutes <= budget_minutes(config.train):
        journal.update(state="finished", stage="tuning", progress=1.0)
        journal.inform("This run has learnt its corrections. Give it more minutes to go on tuning.")
        return
    record.finished = False
    record.write(run)
    config = config.model_copy(update={"train": config.train.model_copy(update={"minutes": minutes})})
    write_config(run, config)
    journal.update(stage=PREPARING, languages=config.languages)
    corrections, data = TranslationMemory.read(run.translation_memory).corrections, open_prepared(run)
    pairs = sentence_pairs(corrections)
    journal.inform(
        f"The corrected sentences come back from now on. There are {sum(map(len, pairs.values())):,} pairs to learn."
    )
    if pairs and run.phrases.exists() and not record.has_phrases:
        losses = adapt_phrases(run, config, data, pairs, journal)
        record.phrase_losses = [(*direction, loss) for direction, loss in losses.items()]
        record.has_phrases = True
        record.write(run)
    if pairs and has_checkpoint(run):
        journal.update(stage=STARTING)
        interruptions.deferred = True  # an exception inside TensorFlow can be swallowed or crash it
        import_quietly()
        from tf_mumt.training.improving.network import Tuning

        tuning = Tuning(run, config, data, pairs, journal)
        tuning.tune(60 * minutes, started, interruptions)
        if interruptions.signal:
            journal.update(state="stopped", seconds_left=None)
            journal.inform("Stopped and saved. The same command resumes.")
            return
        tuning.keep()
        tuning.state.finished = True
        tuning.save()
    record.finished, interruptions.signal = True, 0
    record.write(run)
    journal.update(state="finished", stage="tuning", progress=1.0, seconds_left=None)
    journal.inform(f"Finished after {clock(time.monotonic() - started)}.")
