"""The model card: what a version can do, what it learnt from and how well. It quotes no text and no path."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tf_mumt.atomic import write_json, write_text
from tf_mumt.config.data import TEXT_PARTS
from tf_mumt.inference.limits import DEFAULT_BEAM, REQUEST_BYTES, REQUEST_TEXTS, TEXT_BYTES
from tf_mumt.inference.model_folder import CARD, EXPORT_FORMAT
from tf_mumt.model.loading import TrainedModel
from tf_mumt.runs.events import EvaluationEvent, EventReader
from tf_mumt.runs.folder import RunFolder

Card = dict[str, Any]
_MEASURES = {"bleu": "BLEU", "chrf": "chrF", "round_trip": "round trip"}


def model_card(run: RunFolder, trained: TrainedModel) -> Card:
    report = run.read_json(run.report) if run.report.exists() else {}
    evaluations = [
        event
        for event in EventReader(run).new_events()
        if isinstance(event, EvaluationEvent) and event.step == trained.step
    ]
    directions = evaluations[-1].directions if evaluations else ()
    return {
        "format": EXPORT_FORMAT,
        "name": run.name,
        "languages": list(trained.config.languages),
        "step": trained.step,
        "parameters": trained.model.count_params(),
        "vocabulary": trained.vocabulary.size,
        "model": trained.config.model.model_dump(mode="json"),
        "data": {
            part: {name: corpus["kept"] for name, corpus in report.get(part, {}).items()}
            for part in TEXT_PARTS
        },
        "scores": [
            {key: getattr(direction, key) for key in ("source", "target", *_MEASURES)}
            | {"warnings": list(direction.warnings)}
            for direction in directions
        ],
        "limits": {"text_bytes": TEXT_BYTES, "request_bytes": REQUEST_BYTES, "request_texts": REQUEST_TEXTS},
        "made_with": {package: version(package) for package in ("tf-mumt", "tensorflow", "tensorflow-text")},
    }


def card_warnings(card: Card) -> list[str]:
    return [
        f"{row['source']}→{row['target']}: {warning}"
        for row in card["scores"]
        for warning in row["warnings"] or ()
    ]


def write_card(folder: Path, card: Card, runtime: str) -> None:
    write_json(folder / CARD, card)
    write_text(folder / CARD.with_suffix(".md"), "\n".join(_markdown(card, runtime)) + "\n")


def _markdown(card: Card, runtime: str) -> Iterator[str]:
    yield f"# Translation between {', '.join(card['languages'])}\n"
    yield (
        f"{card['parameters']:,} parameters, {card['vocabulary']:,} pieces, {card['step']:,} updates. "
        f"Export format {card['format']}, from tf-mumt {card['made_with']['tf-mumt']}, "
        f"for {runtime} or later.\n"
    )
    yield "## Data\n\n| kind | languages | lines |\n| --- | --- | --- |"
    for part, corpora in card["data"].items():
        yield from (f"| {part} | {name} | {lines:,} |" for name, lines in corpora.items())

    yield "\n## Scores\n"
    if card["scores"]:
        yield "As training measured them for these weights. BLEU and chrF need validation data.\n"
        yield f"| direction | {' | '.join(_MEASURES.values())} |\n|{' --- |' * (len(_MEASURES) + 1)}"
        for row in card["scores"]:
            figures = ("-" if row[key] is None else f"{row[key]:.1f}" for key in _MEASURES)
            yield f"| {row['source']}→{row['target']} | {' | '.join(figures)} |"
    else:
        yield "These weights were saved between evaluations, so they have no scores."
    if warnings := card_warnings(card):
        yield "\n## Warnings\n"
        yield from (f"- {warning}" for warning in warnings)

    yield "\n## Use and limits\n"
    yield (
        f"`serving_default` (beam {DEFAULT_BEAM}) and `greedy` take `text` and `target_language`, and give "
        "`translation` and `score`. `score` takes `translation` too, and gives `score`.\n"
    )
    yield (
        f"A request may have {REQUEST_TEXTS:,} texts and {REQUEST_BYTES:,} bytes, "
        f"and a text {TEXT_BYTES:,} bytes. "
        f"Text is translated in segments of at most {card['model']['max_length']:,} pieces. The model knows "
        "only the subjects of its training text, and its output can be fluent yet wrong."
    )
