"""A run's phrase-based translator: as much of the text as the budget allows goes in, and the run is told."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.data.corpus import Corpus
from tf_mumt.data.inspection import Inspection
from tf_mumt.evaluation.engines import EngineComparison, save_trials
from tf_mumt.evaluation.sources import rank_sources
from tf_mumt.evaluation.verdict import remarks, shortcomings
from tf_mumt.languages import Direction
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import save_phrases
from tf_mumt.runs.rankings import write_rankings
from tf_mumt.smt.back_translation import length_cost
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tokenizer import alphabet, to_codes, tokenize
from tf_mumt.smt.learning import Learnt, learn
from tf_mumt.smt.lexicon import save_lexicon
from tf_mumt.smt.links import Links
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import Budget
from tf_mumt.smt.system import Corpora, Rows
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.preparing.held_out import HeldOut
from tf_mumt.training.preparing.sizing import budget_minutes, mining_rounds, phrase_words
from tf_mumt.training.preparing.unused_entries import report_unused_entries
from tf_mumt.training.reporting.journal import Journal

MEASURED_ROWS = 500


def read_corpora(
    config: Config, inspection: Inspection, held_out: HeldOut, journal: Journal, mark_numbers: bool = True
) -> Corpora:
    corpora, most = inspection.corpora, phrase_words(config.train)
    sizes = np.array([_words_in(corpus) for corpus in corpora])
    shares = dict(zip((corpus.name for corpus in corpora), fair_shares(sizes, most) / sizes, strict=True))
    rng, counts = np.random.default_rng(config.seed), {}

    protected = partial(_protected, mark_numbers=mark_numbers)

    def read(corpus: Corpus) -> list[tuple[str, ...]]:
        chunks = [corpus.sample] if len(corpus.sample) == corpus.kept else corpus.chunks()
        rows: list[tuple[str, ...]] = []
        for chunk in chunks:
            chosen = np.flatnonzero(
                rng.random(len(chunk)) < max(shares[corpus.name], MEASURED_ROWS / corpus.kept)
            )
            rows += map(
                protected, held_out.without(corpus.languages, [chunk[row] for row in chosen.tolist()])
            )
        counts[corpus.name] = len(rows)
        return [rows[row] for row in rng.permutation(len(rows)).tolist()]

    def as_pairs(rows: Sequence[tuple[str, ...]], turned: bool = False) -> Rows:
        return [(row[turned], row[not turned]) for row in rows]

    def whole(corpora: Mapping[Direction, Sequence[tuple[str, ...]]]) -> dict[Direction, Rows]:
        return {direction: as_pairs([*map(protected, rows)]) for direction, rows in corpora.items()}

    texts = {tag: [line for (line,) in read(corpus)] for tag, corpus in inspection.monolingual.items()}
    found = Corpora(
        {tag: texts.get(tag, []) for tag in config.languages},
        {direction: as_pairs(read(corpus)) for direction, corpus in inspection.parallel.items()},
        {
            direction: as_pairs(read(corpus), direction != corpus.languages)
            for direction, corpus in inspection.synthetic.items()
        },
        whole(inspection.dictionaries),
        whole(held_out.pairs),
        whole(inspection.validation),
        config.data.relatives,
    )
    if cut := [
        f"{counts[each.name]:,} of the {each.kept:,} lines of {each.name}"
        for each in corpora
        if shares[each.name] < 1
    ]:
        journal.warn(
            f"The budget lets the phrase-based translator learn from {most:,} words, so it takes {', '.join(cut)}. "
            f"To use all, start a new run with more train.minutes or train.phrase_words: {int(1.05 * sizes.sum())}."
        )
    else:
        journal.inform(
            f"The phrase-based translator learns from all of the text: about {round(sizes.sum(), -2):,.0f} words."
        )
    return found


def fair_shares(sizes: np.ndarray, total: int) -> np.ndarray:
    """Small corpora are taken whole, and the others share what is left equally."""
    ascending = np.sort(sizes)
    levels = (total - np.cumsum(ascending) + ascending) / np.arange(len(sizes), 0, -1)
    return np.minimum(sizes, next(iter(levels[levels < ascending]), np.inf))


def phrase_budget(config: Config) -> Budget:
    return Budget.of(budget_minutes(config.train), mining_rounds(config.train))


def learn_phrases(
    run: RunFolder,
    config: Config,
    corpora: Corpora,
    held_out: HeldOut,
    vocabulary: Vocabulary,
    journal: Journal,
    progress: Progress,
) -> Learnt:
    learning, scoring = progress.split(25, 1)
    budget = phrase_budget(config)
    learnt = learn(
        corpora, budget, config.seed, learning, lambda links: list(map(journal.inform, _describe(links)))
    )
    for warning in report_unused_entries(run.unused_entries, corpora.dictionaries, learnt.translator):
        journal.warn(warning)
    taken = {(each.language, each.neighbour) for each in learnt.links.conversions}
    for language, relative in sorted(corpora.relatives.items() - taken):
        journal.warn(
            f"data.relatives names {relative} for {language}, but it has no pairs worth converting, and no other "
            "neighbour's were taken in its place. Name one that has far more pairs, or leave the setting out."
        )
    scoring.doing("scoring the phrase-based translator")
    save_lexicon(run.lexicon, learnt.lexicon)
    write_rankings(run, rank_sources(corpora, learnt.unfamiliar))
    save_trials(
        run,
        held_out.pairs,
        held_out.books,
        learnt.doubtful,
        held_out.trained_on,
        learnt.unfamiliar,
        vocabulary,
        config,
    )
    save_phrases(learnt.translator, run.phrases)
    evaluation = EngineComparison(run, config, vocabulary, learnt.translator).of_phrases()
    journal.record(evaluation.to_event(0, best=False))
    journal.inform(f"The run translates from now on, with phrases. {evaluation.describe_engines()}".strip())
    if not config.train.stages:  # or else the network's last evaluation gives the verdict
        journal.forecast()
        for remark in remarks(evaluation, math.inf):
            journal.inform(remark)
        journal.update(shortcomings=tuple(shortcomings(evaluation, math.inf)))
        for shortcoming in journal.status.shortcomings:
            journal.warn(shortcoming)
    return learnt


def _describe(links: Links) -> Iterator[str]:
    for language in dict.fromkeys(each.language for each in links.neighbours):
        tried = [
            f"{each.neighbour} {each.fit:.0%} (spelling links {each.closeness:.0%} of the words)"
            for each in links.neighbours
            if each.language == language
        ]
        converted = [
            f" The {each.other}–{each.neighbour} pairs will be converted to {language}"
            + (f", at a weight of {each.weight:.1f}." if each.weight < 1 else ".")
            for each in links.conversions
            if each.language == language
        ]
        yield f"How well {language} fits each neighbour, word for word: {', '.join(tried)}.{''.join(converted)}"


def _protected(row: tuple[str, ...], mark_numbers: bool) -> tuple[str, ...]:
    """Each side by itself, so that no table ever holds a number that it might write unasked."""
    return tuple(protect_row((side,), mark_numbers)[0] for side in row)


def _words_in(corpus: Corpus) -> float:
    rows = corpus.sample[:: len(corpus.sample) // MEASURED_ROWS + 1]
    tokens = tokenize(NUMPY, alphabet(), to_codes([side for row in rows for side in row]))
    words = len(tokens.starts) / len(rows)
    return words * length_cost(words / len(corpus.languages)) * corpus.kept
