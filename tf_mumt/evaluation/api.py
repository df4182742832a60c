"""`tf_mumt.evaluate`, which `mumt evaluate` and the app call too."""

import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tf_mumt.errors import MumtError
from tf_mumt.evaluation.grid import (
    EvaluationSet,
    Output,
    score_books,
    score_direction,
    score_engines,
    translate_direction,
    validation_directions,
)
from tf_mumt.evaluation.matching import Matcher
from tf_mumt.evaluation.significance import MOST_LINES
from tf_mumt.results import AUTO
from tf_mumt.runs.rankings import read_rankings
from tf_mumt.runs.status import read_status
from tf_mumt.text.language_names import find_language
from tf_mumt.translation.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM
from tf_mumt.translation.model_folder import ModelFolder, find_model
from tf_mumt.translation.swaps import is_plainly_in
from tf_mumt.translation.translator import Translator

_WITH_FILES = "Give a test set: mumt evaluate MODEL --to LANG SOURCE REFERENCE."


class Evaluator:
    """It refuses all that it can before a model is loaded. `total` counts the lines to translate."""

    def __init__(
        self,
        model: Path | str,
        source: Path | str | None = None,
        reference: Path | str | None = None,
        to: str | None = None,
        source_language: str | None = None,
        against: Sequence[Path | str] = (),
    ) -> None:
        self._names = [str(path) for path in (model, *against)]
        self._models = models = [find_model(Path(name)) for name in self._names]
        to, self._from = (tag and find_language(tag, models[0].languages) for tag in (to, source_language))
        if to and to == self._from:
            raise MumtError(
                f"The source language and the target are both {to}. Name another with --from or --to."
            )
        self._source, self._books, self._notices = source, tuple[str, ...](), list[str]()
        stored = read_rankings(models[0].run) if models[0].run and not source else []
        self._rankings = [each.model_dump() for each in stored if to in (None, each.target)]
        forecasts = read_status(models[0].run).forecasts if models[0].run and not source else ()
        self._forecasts = [
            each.model_dump(mode="json")
            for each in forecasts
            if not each.is_validation and to in (None, each.target) and self._from in (None, each.source)
        ]
        self._sets = [self._from_files(Path(source), reference, to)] if source else self._from_validation(to)
        _refuse_unfit(models, self._sets)
        self.total = len(models) * sum(len(each.texts) for each in self._sets)

    def run(
        self,
        load: Callable[[ModelFolder], Translator],
        advance: Callable[[int], None] = lambda done: None,
        engine: str = AUTO,
        beam: int = DEFAULT_BEAM,
        batch_size: int = DEFAULT_BATCH_SIZE,
    ) -> dict[str, Any]:
        # With no source language, each line's is identified as in `mumt translate`, in validation data too.
        settings = {"beam": beam, "batch_size": batch_size, "engine": engine, "source": self._from}
        outputs: list[list[Output]] = [[] for _ in self._sets]
        for index, model in enumerate(self._models if self._sets else []):
            translator, compare = load(model), index == 0 and engine == AUTO
            for each, output in zip(self._sets, outputs, strict=True):
                if self._source and is_plainly_in(translator, each.texts, each.target, without_names=True):
                    raise MumtError(
                        f"{self._source} is in {each.target}, the target language. Give the text to translate "
                        "first, and then its translation.",
                        file=Path(self._source),
                    )
                output.append(translate_direction(translator, each, settings, compare, advance))
        results = [
            score_direction(each, [own.lines for own in output], self._names) | score_engines(each, output[0])
            for each, output in zip(self._sets, outputs, strict=True)
        ]
        head = {"model": self._names[0], "beam": beam}
        if self._source:
            books = score_books(self._sets[0], self._books, [own.lines for own in outputs[0]], self._names)
            return head | results[0] | {"books": books, "notices": self._notices}
        means = {
            key: statistics.fmean(each[key] for each in results) if results else None
            for key in ("bleu", "chrf")
        }
        signature = "; ".join(dict.fromkeys(each["signature"] for each in results))
        stored = {"forecasts": self._forecasts, "rankings": self._rankings}
        return {**head, **means, "signature": signature, "directions": results, **stored}

    def _from_files(self, source: Path, reference: Path | str | None, to: str | None) -> EvaluationSet:
        if not (to and reference):
            missing = "The target language is" if reference else "The references are"
            raise MumtError(f"{missing} missing. {_WITH_FILES}")
        matcher = Matcher(self._models[0].languages, to).match(source, Path(reference))
        self._notices = matcher.notices
        self._books, texts, references = zip(*matcher.matches, strict=True)
        return EvaluationSet(self._from, to, texts, references)

    def _from_validation(self, to: str | None) -> list[EvaluationSet]:
        """That of the first run that has any."""
        source, first = self._from, self._models[0]
        for model in self._models:
            found = validation_directions(model.run) if model.run else []
            if found := [
                each for each in found if source in (None, each.source) and to in (None, each.target)
            ]:
                return [each for each in found if not any(_omits(own, each) for own in self._models)] or found
        if (self._rankings or self._forecasts) and len(self._models) == 1:
            return []
        kind = "an export" if first.export or first.lite else "a .keras file"
        lack = "has no validation data" if first.run else f"is {kind}, which holds no validation data"
        sides = f"{f' from {source}' if source else ''}{f' in {to}' if to else ''}"
        raise MumtError(f"{first.path} {lack}{sides}. {_WITH_FILES}")


def evaluate(
    model: Path | str,
    source: Path | str | None = None,
    reference: Path | str | None = None,
    *,
    to: str | None = None,
    source_language: str | None = None,
    against: Sequence[Path | str] = (),
    engine: str = AUTO,
    beam: int = DEFAULT_BEAM,
) -> dict[str, Any]:
    """What `mumt evaluate --json` prints."""
    evaluator = Evaluator(model, source, reference, to, source_language, against)
    return evaluator.run(Translator.load, engine=engine, beam=beam)


def _omits(model: ModelFolder, direction: EvaluationSet) -> bool:
    """Whether it was exported without one of the two sides."""
    sides = zip((direction.source, direction.target), model.sides, strict=True)
    return any(tag in model.languages and tag not in side for tag, side in sides)


def _refuse_unfit(models: list[ModelFolder], directions: list[EvaluationSet]) -> None:
    for direction in directions:
        for model in models:
            if direction.target not in model.languages:
                raise MumtError(
                    f"{model.path} cannot translate into {direction.target}. "
                    f"Choose one of its languages ({', '.join(model.languages)}) with --to."
                )
            if _omits(model, direction):
                sources, targets = map(" or ".join, model.sides)
                raise MumtError(
                    f"{model.path} translates only from {sources} into {targets}. "
                    "Choose among these with --from and --to."
                )
        if len(models) > 1 and len(direction.texts) > MOST_LINES:
            raise MumtError(
                f"--against takes at most {MOST_LINES:,} lines; this test set has {len(direction.texts):,}."
            )
