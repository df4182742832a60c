"""The engines against each other and against copying, on text that none has learnt."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
from sacrebleu.metrics import CHRF

from tf_mumt.config.settings import Config
from tf_mumt.evaluation.grid import validation_directions
from tf_mumt.evaluation.guiding import guided
from tf_mumt.evaluation.health import Examiner
from tf_mumt.evaluation.rescoring import Combined, NBestLists, rescored
from tf_mumt.evaluation.scores import score
from tf_mumt.evaluation.selection import DirectionResult, Evaluation
from tf_mumt.files.atomic import write_json
from tf_mumt.languages import Direction
from tf_mumt.runs.engines import Engine
from tf_mumt.runs.events import HeldOutScores
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.protocol import Network
from tf_mumt.translation.network_search import NetworkSearch
from tf_mumt.translation.rescoring import Rescorer
from tf_mumt.translation.translator import Translator

TRIAL_CHARACTERS = 40_000  # over all directions, so that a comparison stays a small part of a run
FEWEST_LINES = 4
DECISIVE_LINES = 50  # fewer validation pairs yield to held-out ones
BEAM = 2
# By which the network must lead, so that chance seldom makes a run worse than its counts.
STANDARD_ERRORS = 1.5
LEAST_GAIN = 0.1  # chrF; less is not worth the time that the network takes
Translate = Callable[[Sequence[str], str], list[str]]


class Trial(NamedTuple):
    kind: Literal["validation", "pairs", "synthetic"]
    sources: Sequence[str]
    references: Sequence[str]
    phrases: Sequence[str]  # the translations
    lists: NBestLists | None = None  # those of held-out pairs are made before the tables learn them
    books: Sequence[str] = ()


def stride(lines: Sequence[str], characters: int) -> int:
    """Every so many lines have about so many characters."""
    return max(min(round(sum(map(len, lines)) / characters), len(lines) // FEWEST_LINES), 1)


def save_trials(
    run: RunFolder,
    pairs: Mapping[Direction, Sequence[tuple[str, str]]],
    books: Mapping[Direction, Sequence[str]],
    doubtful: Sequence[Direction],
    trained_on: Sequence[str],
    tables: PhraseTranslator,
    vocabulary: Vocabulary,
    config: Config,
) -> None:
    """Held-out pairs with their phrase-based translations, made before the tables learn those pairs too."""
    trials, phrases = {}, Translator.from_phrases(tables, vocabulary, config)
    for (a, b), rows in pairs.items():
        x, y = zip(
            *rows[:: stride([row[0] for row in rows], TRIAL_CHARACTERS // (2 * len(pairs)))], strict=True
        )
        for source, target, sources, references in ((a, b, x, y), (b, a, y, x)):
            outputs = phrases.translate(sources, target, BEAM, source=source)
            lists = NBestLists.of(tables, (source, target), sources, references, vocabulary)
            trials[f"{source}:{target}"] = {
                "sources": sources,
                "references": references,
                "phrases": outputs,
                "lists": lists,
                "books": books.get((a, b), ()),
            }
    write_json(run.held_out, {"pairs": trials, "doubtful": doubtful, "trained_on": trained_on})


class EngineComparison:
    """With no real pairs, each engine back-translates real lines, and both must translate all of those back."""

    def __init__(
        self, run: RunFolder, config: Config, vocabulary: Vocabulary, phrases: PhraseTranslator
    ) -> None:
        self._tables, self._vocabulary, self._languages = phrases, vocabulary, config.languages
        self._model = config.model
        self._phrases = Translator.from_phrases(phrases, vocabulary, config)
        directions, samples = list(permutations(config.languages, 2)), run.read_json(run.samples)
        examiner = Examiner(samples, lambda lines: sum(map(len, vocabulary.encode(lines))))
        probes = {
            tag: lines[:: stride(lines, TRIAL_CHARACTERS // (2 * len(directions)))]
            for tag, lines in samples.items()
        }
        there = {direction: self._translate(probes[direction[0]], direction) for direction in directions}
        back = {direction: self._translate(there[direction], direction[::-1]) for direction in directions}
        self._health = {
            direction: examiner.examine(probes[direction[0]], there[direction], back[direction], direction[1])
            for direction in directions
        }
        self._trials = {
            direction: Trial("synthetic", there[direction[::-1]], probes[direction[1]], back[direction[::-1]])
            for direction in directions
        }
        stored = run.read_json(run.held_out)
        self._doubtful = {(source, target) for source, target in stored["doubtful"]}
        self._trained_on = stored["trained_on"]
        for key, trial in stored["pairs"].items():
            source, target = key.split(":")
            lists = NBestLists(*trial["lists"]) if "lists" in trial else None
            self._trials[source, target] = Trial(
                "pairs",
                trial["sources"],
                trial["references"],
                trial["phrases"],
                lists,
                trial.get("books", ()),
            )
        validation = validation_directions(run)
        for origin, target, texts, references in validation:
            direction, rows = (
                (str(origin), target),
                slice(None, None, stride(texts, 2 * TRIAL_CHARACTERS // len(validation))),
            )
            if len(texts) >= DECISIVE_LINES or self._trials[direction].kind == "synthetic":
                self._trials[direction] = Trial(
                    "validation", texts[rows], references[rows], self._translate(texts[rows], direction)
                )

    def of_phrases(self) -> Evaluation:
        results = []
        for direction, trial in self._trials.items():
            result = DirectionResult(
                *direction, self._health[direction], engine="phrases", held_out=_scores(trial)
            )
            if trial.kind == "validation":
                bleu, chrf, _ = score(trial.phrases, trial.references, direction[1])
                result = result._replace(bleu=bleu, chrf=chrf)
            results.append(result)
        return Evaluation(results)

    def compared(
        self, result: DirectionResult, translate: Translate, network: Network, thorough: bool = True
    ) -> DirectionResult:
        """The network's direction, with the engine that did best. Only a `thorough` one tunes the guided search."""
        direction = source, target = result.source, result.target
        trial = self._trials[direction]
        if trial.kind == "synthetic":
            made = translate(trial.references, source)
            outputs = [*trial.phrases, *self._translate(made, direction)]
            trial = Trial(trial.kind, [*trial.sources, *made], [*trial.references] * 2, outputs)
        outputs = translate(trial.sources, target)
        scores = _scores(trial, outputs)
        # A network that has learnt a few lines by heart would win on them.
        is_fair = len(outputs) >= FEWEST_LINES and (
            trial.kind != "synthetic" or target not in self._trained_on
        )
        engine: Engine = "phrases"
        # Real pairs show whether a fault matters.
        if is_fair and (trial.kind != "synthetic" or result.health.can_rescore()):
            lead = (scores.network or 0) - (scores.phrases or 0)
            gain, weights = self._combined(direction, trial, network, lead, thorough)
            scores = replace(scores, both=round((scores.phrases or 0) + gain, 3))
            result = result._replace(weights=weights)
            # A network with a lexicon wins on back-translations, which it has trained on, long before it leads.
            may_lead = trial.kind != "synthetic" or not self._model.lexicon_bias
            if (
                may_lead
                and not result.health.failures()
                and lead > max(STANDARD_ERRORS * _error(trial, outputs), gain)
            ):
                engine = "network"
            elif gain >= LEAST_GAIN:
                engine = "both"
        return result._replace(
            engine=engine,
            held_out=scores,
            phrases_health=self._health[direction],
            doubtful=direction in self._doubtful,
            back_translated=scores.network
            if self._model.lexicon_bias and trial.kind == "synthetic"
            else None,
        )

    def _combined(
        self, direction: Direction, trial: Trial, network: Network, lead: float, thorough: bool
    ) -> Combined:
        """The better of the guided search and rescoring. `lead` is the network's own, over the phrases.

        Held-out pairs are more like the training text than what will be translated, which flatters a weak network
        where it searches freely. So there the guided search must also make up half of what the network lags by.
        """
        is_real = trial.kind != "synthetic"
        lists = trial.lists or NBestLists.of(
            self._tables, direction, trial.sources, trial.references, self._vocabulary
        )
        if is_real:  # the others change with the network
            self._trials[direction] = trial._replace(lists=lists)
        source, target = map(self._languages.index, direction)
        rescorer = Rescorer(network, self._vocabulary, (source, target))
        if not self._model.lexicon_bias:
            return rescored(lists, rescorer, tune=is_real)
        search = NetworkSearch(network, self._vocabulary, self._model)
        led = guided(lists, search, target, direction[1], tune=is_real and thorough)
        lag = max(-lead, 0) / 2 if trial.kind == "pairs" else 0
        if not (is_real and thorough) and (not lag or led.gain > lag):
            return led
        ranked = rescored(lists, rescorer, tune=True)
        return led if led.gain > max(lag, ranked.gain) else ranked

    def _translate(self, lines: Sequence[str], direction: Direction) -> list[str]:
        return self._phrases.translate(lines, direction[1], BEAM, source=direction[0])


def pooled(results: Sequence[DirectionResult]) -> list[DirectionResult]:
    """Directions with no real pairs take `both` by their mean gain, since each one's own is mostly chance."""
    gains = {
        each.name: scores.both - (scores.phrases or 0)
        for each in results
        if (scores := each.held_out) and scores.kind == "synthetic" and scores.both is not None
    }
    engine: Engine = "both" if gains and fmean(gains.values()) >= LEAST_GAIN else "phrases"
    return [
        each._replace(engine=engine) if each.name in gains and each.engine != "network" else each
        for each in results
    ]


def _scores(trial: Trial, network: Sequence[str] | None = None) -> HeldOutScores:
    def chrf(lines: Sequence[str]) -> float:
        return round(CHRF().corpus_score(lines, [trial.references]).score, 3)

    return HeldOutScores(
        kind=trial.kind,
        lines=len(trial.sources),
        books=tuple(trial.books),
        copy=chrf(trial.sources),
        phrases=chrf(trial.phrases),
        network=None if network is None else chrf(network),
    )


def _error(trial: Trial, network: Sequence[str]) -> float:
    """Of the mean difference between the engines' sentence scores."""
    rows = zip(network, trial.phrases, trial.references, strict=True)
    gains = [
        CHRF().sentence_score(ours, [wanted]).score - CHRF().sentence_score(theirs, [wanted]).score
        for ours, theirs, wanted in rows
    ]
    return float(np.std(gains) / np.sqrt(len(gains)))
