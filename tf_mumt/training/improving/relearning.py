"""Many corrections join the old text, and the phrases are learnt anew from both, as a new run's would be."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import chain
from statistics import fmean

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.evaluation.engines import EngineComparison, save_trials
from tf_mumt.evaluation.selection import Evaluation
from tf_mumt.evaluation.sources import rank_sources
from tf_mumt.files.atomic import write_json
from tf_mumt.languages import Direction
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases, save_phrases
from tf_mumt.runs.rankings import write_rankings
from tf_mumt.smt.learning import learn
from tf_mumt.smt.lexicon import save_lexicon
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.system import LEAST_TUNING_PAIRS, Corpora, Rows, between, lines_in
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.normalizing import normalize
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.preparing.held_out import LEAST_PAIRS, MOST_PAIRS, unrepeated
from tf_mumt.training.preparing.phrase_text import read_phrase_text
from tf_mumt.training.reporting.journal import Journal

LEAST_SHARE = 0.02  # of a language's lines; fewer corrections change too little to be worth the time
MOST_LOSS = 2.0  # chrF on held-out text; tuning again on so little can lose half of that by chance


def relearn_phrases(
    run: RunFolder, config: Config, vocabulary: Vocabulary, pairs: Mapping[Direction, Rows], journal: Journal
) -> bool:
    """False, with the run as it was, if the corrections are too few or do harm, or the old text was not kept."""
    if max(map(len, pairs.values())) < LEAST_PAIRS or not run.phrase_text.exists():
        return False
    corpora, budget = read_phrase_text(run)
    if not any(_are_many(rows, direction, corpora) for direction, rows in pairs.items()):
        return False

    def protected(row: tuple[str, str]) -> tuple[str, str]:
        x, y = (protect_row((side,), vocabulary.marks_numbers)[0] for side in normalize(row))
        return x, y

    def evaluation(phrases: PhraseTranslator) -> Evaluation:
        return EngineComparison(run, config, vocabulary, phrases).of_phrases()

    def chrf(found: Evaluation) -> float:
        corrected = (each for each in found.directions if tuple(sorted(each[:2])) in pairs)
        return fmean(each.held_out.phrases or 0 for each in corrected if each.held_out)

    journal.inform("They are enough to learn the phrases anew, together with the old text.")
    before, stored = evaluation(load_phrases(run.phrases)), run.read_json(run.held_out)
    corrections = {direction: list(map(protected, rows)) for direction, rows in pairs.items()}
    corpora = with_corrections(corpora, corrections, np.random.default_rng(config.seed))
    learnt = learn(corpora, budget, config.seed, Progress(journal.preparing))
    trials = {
        (a, b): list(zip(trial["sources"], trial["references"], strict=True))
        for key, trial in stored["pairs"].items()
        for a, b in [key.split(":")]
        if a < b
    }
    books = {(a, b): stored["pairs"][f"{a}:{b}"].get("books", ()) for a, b in trials}
    save_trials(
        run, trials, books, learnt.doubtful, stored["trained_on"], learnt.unfamiliar, vocabulary, config
    )
    after = evaluation(learnt.translator)
    change = f"On held-out lines of the old text, chrF goes from {chrf(before):.1f} to {chrf(after):.1f}."
    # Round trips, which stand in where the old run has no pairs, say nothing of what real pairs have taught.
    if chrf(after) < chrf(before) - MOST_LOSS and (trials or corpora.validation):
        write_json(run.held_out, stored)
        journal.warn(f"Learning anew does harm, so the old phrases are adapted instead. {change}")
        return False
    save_phrases(learnt.translator, run.phrases)
    save_lexicon(run.lexicon, learnt.lexicon)
    write_rankings(run, rank_sources(corpora, learnt.unfamiliar))
    journal.record(after.to_event(0, best=False))
    journal.inform(f"The phrase-based translator has learnt the corrections. {change}")
    journal.forecast()
    return True


def with_corrections(
    corpora: Corpora, corrections: Mapping[Direction, Rows], rng: np.random.Generator
) -> Corpora:
    """They replace the old pairs of their lines. A tenth are held out for tuning, in every language that has them."""
    spared = {
        each for key, rows in corpora.held_out.items() for row in rows for each in zip(key, row, strict=True)
    }
    for direction, rows in corrections.items():
        count = min(len(rows) // 10, MOST_PAIRS - len(corpora.held_out.get(direction, ())))
        if count > 0 and len(corpora.validation.get(direction, ())) < LEAST_TUNING_PAIRS:
            spared.update(
                each for row in unrepeated(rows, count, rng) for each in zip(direction, row, strict=True)
            )
    validation = {tag: set(lines_in(tag, corpora.validation)) for tag in corpora.texts}
    added = _triangulated(corpora, corrections)
    pairs, held_out = (defaultdict[Direction, list[tuple[str, str]]](list) for _ in range(2))
    for direction in dict.fromkeys([*corpora.pairs, *added]):
        a, b = direction
        new = [
            (x, y)
            for x, y in added[direction]
            if x != y and x not in validation[a] and y not in validation[b]
        ]
        xs, ys = ({row[side] for row in new} for side in (0, 1))
        old = chain(corpora.pairs.get(direction, ()), corpora.held_out.get(direction, ()))
        for x, y in chain(((x, y) for x, y in old if x not in xs and y not in ys), new):
            (held_out if {(a, x), (b, y)} & spared else pairs)[direction].append((x, y))
    return corpora._replace(pairs=dict(pairs), held_out=dict(held_out))


def _triangulated(
    corpora: Corpora, corrections: Mapping[Direction, Rows]
) -> dict[Direction, dict[tuple[str, str], None]]:
    """A verse that is corrected against one language also pairs with the others that have that verse."""
    found = defaultdict(dict, {direction: dict.fromkeys(rows) for direction, rows in corrections.items()})
    for pivot, tag in (each for direction in corrections for each in (direction, direction[::-1])):
        corrected = dict(between(corrections, pivot, tag))
        for other in sorted(corpora.texts.keys() - {pivot, tag}):
            key, order = ((other, tag), 1) if other < tag else ((tag, other), -1)
            for line, own in between(corpora.pairs, pivot, other) + between(corpora.held_out, pivot, other):
                if line in corrected:
                    x, y = (own, corrected[line])[::order]
                    found[key][x, y] = None
    return found


def _are_many(rows: Rows, direction: Direction, corpora: Corpora) -> bool:
    lines = min(len({*corpora.texts[tag], *lines_in(tag, corpora.pairs)}) for tag in direction)
    return len(rows) >= max(LEAST_PAIRS, LEAST_SHARE * lines)
