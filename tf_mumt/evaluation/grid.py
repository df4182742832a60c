"""Test sets, and the scores of one or more models on each."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from tf_mumt.errors import ModelError
from tf_mumt.evaluation.health import Examiner
from tf_mumt.evaluation.scores import score
from tf_mumt.evaluation.significance import paired_bootstrap
from tf_mumt.runs.folder import RunFolder
from tf_mumt.translation.line_input import CHUNK_LINES
from tf_mumt.translation.translator import Translator

EXAMINED_LINES = 1_000  # enough to tell a broken direction


class EvaluationSet(NamedTuple):
    source: str | None  # unknown for a user's own files
    target: str
    texts: Sequence[str]
    references: Sequence[str]


class Output(NamedTuple):
    """One model's translations of a test set."""

    lines: Sequence[str]
    chosen: Sequence[str]  # the engine of each line
    by_engine: Mapping[str, Sequence[str]]  # what each engine gives alone, where they are compared


def translate_direction(
    translator: Translator,
    direction: EvaluationSet,
    settings: Mapping[str, Any],
    compare: bool,
    advance: Callable[[int], None],
) -> Output:
    """`settings` are keywords of `translate`. No engine translates a line twice."""
    lines: list[str] = []
    chosen: list[str] = []
    by_engine: dict[str, list[str]] = {name: [] for name in translator.engines if compare}
    choice = {key: settings[key] for key in ("engine", "source")}
    for start in range(0, len(direction.texts), CHUNK_LINES):
        texts = direction.texts[start : start + CHUNK_LINES]
        found = translator.translate(texts, direction.target, **settings)
        engines = translator.chosen_engines(texts, direction.target, **choice)
        for name, own in by_engine.items():
            rest = [text for text, engine in zip(texts, engines, strict=True) if engine != name]
            others = iter(translator.translate(rest, direction.target, **{**settings, "engine": name}))
            own += [
                line if engine == name else next(others) for line, engine in zip(found, engines, strict=True)
            ]
        lines += found
        chosen += engines
        advance(len(texts))
    return Output(lines, chosen, by_engine)


def validation_directions(run: RunFolder) -> list[EvaluationSet]:
    """Both ways of each pair of languages in the run's validation data."""
    directions = []
    try:
        for key, rows in run.read_json(run.validation).items():
            if rows:
                (first, second), (left, right) = key.split(":"), zip(*rows, strict=True)
                directions += [
                    EvaluationSet(first, second, left, right),
                    EvaluationSet(second, first, right, left),
                ]
    except (ValueError, TypeError):
        raise ModelError(f"{run.validation} is damaged: it does not hold pairs of sentences.") from None
    return sorted(directions)


def score_direction(
    direction: EvaluationSet, outputs: Sequence[Sequence[str]], names: Sequence[str]
) -> dict[str, Any]:
    """The first model's scores, beside those of copying the source and of each other model."""
    texts, references = _composed(direction.texts), _composed(direction.references)
    copy, first, *others = (score(lines, references, direction.target) for lines in [texts, *outputs])
    differences = paired_bootstrap(outputs[0], outputs[1:], references, direction.target) if others else []
    warnings, *other_warnings = _warnings(texts, references, outputs)
    return {
        "source": direction.source,
        "target": direction.target,
        "lines": len(references),
        **first._asdict(),
        "copy": {"bleu": copy.bleu, "chrf": copy.chrf},
        "warnings": warnings,
        "against": [
            {"model": name, "bleu": other.bleu, "chrf": other.chrf, **difference, "warnings": own}
            for name, other, difference, own in zip(
                names[1:], others, differences, other_warnings, strict=True
            )
        ],
    }


def score_books(
    direction: EvaluationSet, books: Sequence[str], outputs: Sequence[Sequence[str]], names: Sequence[str]
) -> list[dict[str, Any]]:
    """Each model's scores, and those of copying, on each book alone. `books` has that of each line, if any."""
    rows = defaultdict(list)
    sides = _composed(direction.references), _composed(direction.texts), *outputs
    for book, *row in zip(books, *sides, strict=True):
        rows[book].append(row)
    found = []
    for book in filter(None, rows):
        references, *answers = zip(*rows[book], strict=True)
        scores = (score(lines, references, direction.target) for lines in answers)
        copy, first, *others = ({"bleu": each.bleu, "chrf": each.chrf} for each in scores)
        against = [{"model": name, **other} for name, other in zip(names[1:], others, strict=True)]
        found.append({"book": book, "lines": len(references), **first, "copy": copy, "against": against})
    return found


def score_engines(direction: EvaluationSet, output: Output) -> dict[str, Any]:
    """The engine that translated the most lines, and each compared engine's own scores."""
    references, chosen = _composed(direction.references), Counter(output.chosen)
    scores = {name: score(lines, references, direction.target) for name, lines in output.by_engine.items()}
    return {
        "engine": chosen.most_common(1)[0][0],
        "engines": {
            name: {"bleu": own.bleu, "chrf": own.chrf, "chosen": chosen[name]} for name, own in scores.items()
        },
    }


def _composed(lines: Sequence[str]) -> list[str]:
    """Translations are in NFC, so a reference with decomposed accents would never match."""
    return [unicodedata.normalize("NFC", line.replace("\ufeff", "")) for line in lines]


def _warnings(
    texts: Sequence[str], references: Sequence[str], outputs: Sequence[Sequence[str]]
) -> list[list[str]]:
    """Each model's faults in this direction."""
    worded = [row for row in zip(texts, references, *outputs, strict=True) if any(map(str.isalpha, row[0]))]
    if not worded:
        return [[] for _ in outputs]
    sources, wanted, *answers = zip(*worded[:EXAMINED_LINES], strict=True)
    examiner = Examiner({"source": sources, "target": wanted}, _characters)
    return [
        examiner.examine(sources, lines, sources, "target")
        # Scripts differ in characters a sentence, so only the references tell the right length.
        ._replace(length_ratio=_characters(lines) / max(_characters(wanted), 1))
        .failures()
        for lines in answers
    ]


def _characters(lines: Sequence[str]) -> int:
    return sum(map(len, lines))
