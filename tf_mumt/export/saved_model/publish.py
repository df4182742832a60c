"""From a run to a checked, numbered version of its SavedModel."""

from pathlib import Path

import tensorflow as tf

from tf_mumt.errors import MumtError
from tf_mumt.export.card import card_warnings, model_card, write_card
from tf_mumt.export.contents import Contents
from tf_mumt.export.result import Export
from tf_mumt.export.saved_model.checks import check_answers, check_ops
from tf_mumt.export.saved_model.commands import SERVING_RELEASE, serving_commands
from tf_mumt.export.saved_model.graph import build_graph
from tf_mumt.export.saved_model.signatures import save_graph
from tf_mumt.export.saved_model.versions import export_folder, next_version
from tf_mumt.export.saved_model.warmup import WARMUP, WARMUP_TEXTS, requests_for, write_requests
from tf_mumt.inference.backends.protocol import AUTO
from tf_mumt.runs.folder import RunFolder

TRIAL_ROWS = 64
TRIAL_CHARACTERS = 1_000


def export_run(run: RunFolder, out: Path | None = None, engine: str = AUTO) -> Export:
    out = export_folder(run, out)
    contents = Contents.of_run(run, engine)
    languages, scoring = contents.config.languages, contents.model is not None
    card = model_card(run, contents)
    warmup = requests_for(WARMUP_TEXTS, languages, scoring)
    trials = requests_for(_trial_texts(run, len(languages)), languages, scoring)

    with next_version(out) as (staging, version):
        try:
            save_graph(build_graph(contents), staging)
            (staging / WARMUP).parent.mkdir()
            write_requests(staging / WARMUP, warmup)
        except tf.errors.OpError as error:  # how TensorFlow reports a full disk
            raise MumtError(f"{out} could not be written: {error.message.splitlines()[0]}") from None
        write_card(staging, card, f"TF Serving {SERVING_RELEASE}")
        checks = [check_ops(staging), *check_answers(staging, contents.translator(), warmup, trials)]
    return Export(version, checks, card_warnings(card), serving_commands(out, languages), contents.engine)


def _trial_texts(run: RunFolder, languages: int) -> list[str]:
    """Real sentences for the check. They are not stored in the export."""
    samples = run.read_json(run.samples) if run.samples.exists() else {}
    each = max(1, TRIAL_ROWS // languages**2)
    return [text[:TRIAL_CHARACTERS] for texts in samples.values() for text in texts[:each]] or WARMUP_TEXTS
