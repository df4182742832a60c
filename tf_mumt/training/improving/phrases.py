"""The corrections enter the phrase-based translator, as strongly as the old domain can bear."""

import time
from collections.abc import Mapping

from tf_mumt.config.settings import Config
from tf_mumt.evaluation.engines import EngineComparison
from tf_mumt.languages import Direction
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases, save_phrases
from tf_mumt.smt.adaptation.mixing import Adaptation
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.system import Rows, between
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.spans import protect_row
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.improving.guard import Guard, describe
from tf_mumt.training.improving.old_text import OldText
from tf_mumt.training.reporting.journal import Journal
from tf_mumt.translation.translator import Translator

# In turn: the old sightings of a phrase that a corrected one counts as, and whether the n-grams are renewed.
ATTEMPTS = ((50.0, True), (5.0, True), (5.0, False), (0.1, False))


def adapt_phrases(
    run: RunFolder,
    config: Config,
    data: PreparedData,
    pairs: Mapping[Direction, Rows],
    journal: Journal,
    deadline: float,
) -> None:
    """Past the `deadline`, by the monotonic clock, a first attempt that fails is followed only by the gentlest."""

    def translator(phrases: PhraseTranslator) -> Translator:
        return Translator.from_phrases(phrases, data.vocabulary, config)

    def protected(text: str) -> str:
        return protect_row((text,), data.vocabulary.marks_numbers)[0]

    scoring, counting, weighing = Progress(journal.preparing).split(1, 4, 3)
    scoring.doing("scoring the phrases on the old text")
    guard = Guard(run, translator(load_phrases(run.phrases)))
    old = OldText(data, config.languages)
    both_ways = {
        direction: [(protected(x), protected(y)) for x, y in between(pairs, *direction)]
        for key in pairs
        for direction in (key, key[::-1])
    }
    adaptation = Adaptation(load_phrases(run.uncorrected_phrases), both_ways, old.texts, old.pairs, counting)
    weighing = weighing.doing("weighing the new phrases against the old")
    for number, attempt in enumerate(ATTEMPTS, 1):
        if 1 < number < len(ATTEMPTS) and time.monotonic() > deadline:
            continue
        phrases = adaptation.translator(*attempt)
        changes = guard.changes(translator(phrases))
        weighing(number / len(ATTEMPTS))
        if guard.holds(changes):
            save_phrases(phrases, run.phrases)
            comparison = EngineComparison(run, config, data.vocabulary, phrases)
            journal.record(comparison.of_phrases().to_event(0, best=False))
            journal.inform(f"The phrase-based translator has learnt the corrections. {describe(changes)}")
            return
    journal.warn(
        f"The phrase-based translator stays as it was, since the corrections harm it. {describe(changes)} "
        "Check that they are translations of their sources. The corrected sentences still come back."
    )
