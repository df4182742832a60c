"""The model card: what a version can do, what it learnt from and how well. It quotes no text and no path."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tf_mumt.config.data import TEXT_PARTS
from tf_mumt.evaluation.health import Health
from tf_mumt.export.contents import Contents
from tf_mumt.files.atomic import write_json, write_text
from tf_mumt.results import BOTH, NETWORK, PHRASES
from tf_mumt.runs.events import DirectionScores, EvaluationEvent, EventReader
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.decoder.tables import LONGEST_PHRASE
from tf_mumt.text.vocabulary import LEAST_SIGHTINGS
from tf_mumt.translation.backends.protocol import EXPORT_FORMAT
from tf_mumt.translation.limits import DEFAULT_BEAM, REQUEST_BYTES, REQUEST_TEXTS, TEXT_BYTES
from tf_mumt.translation.model_folder import CARD

Card = dict[str, Any]
_MEASURES = {"bleu": "BLEU", "chrf": "chrF", "round_trip": "round trip"}
_HELD_OUT = {"validation": "validation", "pairs": "pairs", "synthetic": "back-translated"}


def model_card(run: RunFolder, contents: Contents) -> Card:
    report = run.read_json(run.report) if run.report.exists() else {}
    languages = contents.config.languages
    return {
        "format": EXPORT_FORMAT,
        "name": run.name,
        "languages": list(languages),
        "engine": contents.engine,
        "directions": [_direction(contents, *direction) for direction in contents.directions],
        "step": contents.step,
        "parameters": 0 if contents.model is None else contents.model.count_params(),
        "vocabulary": contents.vocabulary.size,
        "model": contents.config.model.model_dump(mode="json"),
        "data": {
            part: {name: corpus["kept"] for name, corpus in report.get(part, {}).items()}
            for part in (*TEXT_PARTS, "synthetic")
        },
        "corrections": len(contents.memory.corrections),
        "scores": list(_scores(run, contents)),
        "limits": {"text_bytes": TEXT_BYTES, "request_bytes": REQUEST_BYTES, "request_texts": REQUEST_TEXTS},
        "made_with": {package: version(package) for package in ("tf-mumt", "tensorflow", "tensorflow-text")},
    }


def _direction(contents: Contents, source: str, target: str) -> Card:
    engine = contents.engine_of(source, target)
    route = contents.phrases.routes[source, target] if contents.phrases and engine != NETWORK else ()
    return {"source": source, "target": target, "engine": engine, "pivots": list(route[1:-1])}


def _scores(run: RunFolder, contents: Contents) -> Iterator[Card]:
    """The phrases' figures are those of step 0. All later ones are the network's, whichever engine won."""
    evaluations = {
        event.step: {(row.source, row.target): row for row in event.directions}
        for event in EventReader(run).new_events()
        if isinstance(event, EvaluationEvent)
    }
    of_weights, of_phrases = (evaluations.get(step, {}) for step in (contents.step, 0))
    for direction in of_weights | (of_phrases if contents.phrases else {}):
        if direction not in contents.directions:
            continue
        engine = contents.engine_of(*direction)
        unscored = DirectionScores(source=direction[0], target=direction[1])
        own = (of_weights if engine == NETWORK else of_phrases).get(direction, unscored)
        warnings = _network_warnings(own) if engine == NETWORK else own.warnings
        compared = of_weights.get(direction, own).held_out
        yield {key: getattr(own, key) for key in ("source", "target", *_MEASURES)} | {
            "warnings": list(warnings),
            "engine": engine,
            "held_out": asdict(compared) if compared else None,
        }


def _network_warnings(row: DirectionScores) -> Sequence[str]:
    """Where the network lost, the row's own warnings are the phrases'."""
    if row.engine in (None, NETWORK):
        return row.warnings
    figures = [getattr(row, name) for name in Health._fields]
    return [] if None in figures else [f"The model {warning}." for warning in Health(*figures).warnings()]


def card_warnings(card: Card) -> list[str]:
    warnings = [
        f"{row['source']}→{row['target']}: {warning}"
        for row in card["scores"]
        for warning in row["warnings"] or ()
    ]
    if not card["parameters"]:
        warnings.append("This export has no network, so it cannot score or sample.")
    return warnings


def write_card(folder: Path, card: Card, runtime: str) -> None:
    write_json(folder / CARD, card)
    write_text(folder / CARD.with_suffix(".md"), card_markdown(card, runtime))


def card_markdown(card: Card, runtime: str | None) -> str:
    """`runtime` serves a SavedModel. A lite file has none."""
    return "\n".join(_markdown(card, runtime)) + "\n"


def _markdown(card: Card, runtime: str | None) -> Iterator[str]:
    yield f"# Translation between {', '.join(card['languages'])}\n"
    yield (
        f"{card['parameters']:,} parameters, {card['vocabulary']:,} pieces, {card['step']:,} updates. "
        f"{'Export' if runtime else 'Lite'} format {card['format']}, from tf-mumt {card['made_with']['tf-mumt']}"
        + (f", for {runtime} or later.\n" if runtime else ".\n")
    )
    yield "## Engines\n\n| direction | engine | by way of |\n| --- | --- | --- |"
    for row in card["directions"]:
        yield f"| {row['source']}→{row['target']} | {row['engine']} | {', '.join(row['pivots']) or '-'} |"

    yield "\n## Data\n\n| kind | languages | lines |\n| --- | --- | --- |"
    for part, corpora in card["data"].items():
        yield from (f"| {part} | {name} | {lines:,} |" for name, lines in corpora.items())

    yield "\n## Scores\n"
    if card["scores"]:
        yield (
            "As training measured them for each direction's engine; for `both`, the phrases' alone. "
            "BLEU and chrF need validation data.\n"
        )
        yield f"| direction | {' | '.join(_MEASURES.values())} |\n|{' --- |' * (len(_MEASURES) + 1)}"
        for row in card["scores"]:
            figures = (_figure(row[key]) for key in _MEASURES)
            yield f"| {row['source']}→{row['target']} | {' | '.join(figures)} |"
    else:
        yield "These weights were saved between evaluations, so they have no scores."
    if compared := [row for row in card["scores"] if row["held_out"]]:
        yield "\nchrF on held-out text:\n"
        yield f"| direction | text | lines | copying | phrases | network | both |\n|{' --- |' * 7}"
        for row in compared:
            held_out = row["held_out"]
            text = " ".join(held_out.get("books", ())) or _HELD_OUT[held_out["kind"]]
            cells = [text, f"{held_out['lines']:,}"]
            cells += [_figure(held_out[key]) for key in ("copy", PHRASES, NETWORK, BOTH)]
            yield f"| {row['source']}→{row['target']} | {' | '.join(cells)} |"
    if warnings := card_warnings(card):
        yield "\n## Warnings\n"
        yield from (f"- {warning}" for warning in warnings)

    yield "\n## Use and limits\n"
    if runtime:
        yield (
            f"`serving_default` (beam {DEFAULT_BEAM}) and `greedy` take `text` and `target_language`, and give "
            "`translation` and `score`."
            + (
                " `score` takes `translation` too, and gives the network's `score`.\n"
                if card["parameters"]
                else "\n"
            )
        )
        yield (
            f"A request may have {REQUEST_TEXTS:,} texts and {REQUEST_BYTES:,} bytes, "
            f"and a text {TEXT_BYTES:,} bytes."
        )
    else:
        yield "`mumt translate`, `mumt serve` and `tf_mumt.Translator.load` take this file.\n"
    yield (
        f"Text is translated in segments of at most {card['model']['max_length']:,} pieces. The model knows "
        "only the subjects of its training text, and its output can be fluent yet wrong."
    )
    yield "\n## What anyone who has this export can read\n"
    yield from (f"- {line}" for line in _readable(card))


def _readable(card: Card) -> Iterator[str]:
    if card["corrections"]:
        yield f"Its translation memory: {card['corrections']:,} corrected texts, each whole and with its source."
    if card["parameters"] and card["model"]["lexicon_bias"]:
        yield (
            f"In the network's vocabulary: words that the training text has {LEAST_SIGHTINGS} times or more, names "
            "too. In its lexicon: their frequencies, and their translations in that text and in any corrections."
        )
    elif card["engine"] == NETWORK:
        yield "Words of the training text, names too, and the likeliest translations of single words."
    if card["engine"] != NETWORK:
        yield (
            "Every word of the training text and of any corrections, names too, with its translations; most words "
            "that stood side by side in the training text; and the entries of word lists. So a text of one or two "
            "words may be there whole. A run from an earlier release lists its rarest words in the text's order."
        )
        yield (
            f"Runs of three to {LONGEST_PHRASE} words that recur among other words; copies of one sentence do not "
            "count. A sentence can be pieced together if it is made of such runs, as stock sentences and those "
            "with several close variants are."
        )
    if card["parameters"]:
        yield "Whatever the network has learnt by heart, which has not been measured."


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"
