"""From a run to a checked, numbered version of its SavedModel."""

from collections.abc import Sequence
from pathlib import Path

import tensorflow as tf

from tf_mumt.errors import MumtError
from tf_mumt.export.card import card_warnings, model_card, write_card
from tf_mumt.export.contents import Contents
from tf_mumt.export.result import Export
from tf_mumt.export.saved_model.checks import check_answers, check_ops
from tf_mumt.export.saved_model.commands import SERVING_RELEASE, serving_commands
from tf_mumt.export.saved_model.graph import build_graph
from tf_mumt.export.saved_model.memory import MemoryGraph
from tf_mumt.export.saved_model.signatures import save_graph
from tf_mumt.export.saved_model.versions import export_folder, next_version
from tf_mumt.export.saved_model.warmup import WARMUP, WARMUP_TEXTS, requests_for, write_requests
from tf_mumt.files.atomic import write_text
from tf_mumt.files.outputs import mode_from
from tf_mumt.languages import Direction
from tf_mumt.results import AUTO
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.translation_memory import EXPORTED_MEMORY, TranslationMemory
from tf_mumt.translation.remembering import Part, split_by_memory

TRIAL_ROWS = 64
TRIAL_CHARACTERS = 1_000


def export_run(
    run: RunFolder,
    out: Path | None = None,
    engine: str = AUTO,
    with_corrections: bool = False,
    directions: Sequence[Direction] = (),
) -> Export:
    out = export_folder(run, out)
    contents = Contents.of_run(run, engine, with_corrections, directions)
    languages, targets, scoring = contents.config.languages, contents.targets, contents.model is not None
    card = model_card(run, contents)
    warmup = requests_for(WARMUP_TEXTS, targets, scoring)
    memory, console = contents.memory, contents.translator()
    trials = requests_for(_trial_texts(run, languages, memory), targets, scoring)

    with next_version(out, mode_from([run.path])) as (staging, version):
        try:
            save_graph(build_graph(contents), staging, MemoryGraph(memory, languages) if memory else None)
            (staging / WARMUP).parent.mkdir()
            write_requests(staging / WARMUP, warmup)
        except tf.errors.OpError as error:  # how TensorFlow reports a full disk
            raise MumtError(f"{out} could not be written: {error.message.splitlines()[0]}") from None
        write_card(staging, card, f"TF Serving {SERVING_RELEASE}")
        checks = [check_ops(staging), *check_answers(staging, console, warmup, trials)]
        if memory:
            write_text(staging / EXPORTED_MEMORY, memory.as_text())
        checks += contents.disclosures()
    return Export(version, checks, card_warnings(card), serving_commands(out, targets), contents.engine)


def _trial_texts(run: RunFolder, languages: Sequence[str], memory: TranslationMemory) -> list[str]:
    """Real sentences for the check, which are not stored in the export, and a corrected one."""
    samples = run.read_json(run.samples) if run.samples.exists() else {}
    each = max(1, TRIAL_ROWS // len(languages) ** 2)
    texts = [text[:TRIAL_CHARACTERS] for texts in samples.values() for text in texts[:each]]
    texts += [text for _, _, text, _ in memory.corrections[:1] if len(text) <= TRIAL_CHARACTERS]
    return [text for text in texts if not _is_partly_remembered(text, languages, memory)] or WARMUP_TEXTS


def _is_partly_remembered(text: str, languages: Sequence[str], memory: TranslationMemory) -> bool:
    """Python then translates the other parts one by one, and a server together, so their scores differ."""
    return any(
        not memory.find(text, to) and split_by_memory(memory, text, to, None) != [Part("", text)]
        for to in languages
    )
