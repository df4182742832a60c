"""An inspection's findings, as JSON and as plain text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tf_mumt.data.corpus import Corpus
from tf_mumt.data.readers.formats import TITLES
from tf_mumt.data.readers.sources import Source
from tf_mumt.printable import printable

REPORT_FORMAT = 1
_FILES_SHOWN = 4
_NOTES_SHOWN = 8


def corpus_summary(corpus: Corpus) -> dict[str, Any]:
    return {
        "read": corpus.read,
        "kept": corpus.kept,
        "dropped": {reason: dropped.count for reason, dropped in corpus.dropped.items()},
        "examples": {
            reason: [{"file": file, "line": line} for file, line in dropped.examples]
            for reason, dropped in corpus.dropped.items()
        },
        "characters": {
            language: {
                "median": lengths.quantile(0.5),
                "p95": lengths.quantile(0.95),
                "max": lengths.quantile(1),
            }
            for language, lengths in corpus.lengths.items()
        },
        "files": [str(path) for path in corpus.files],
        "fingerprint": corpus.fingerprint,
    }


def file_summaries(sources: Iterable[Source]) -> list[dict[str, Any]]:
    return [
        {"file": str(file.path), "setting": source.setting, "format": file.format, "notes": file.notes}
        for source in sources
        for file in source.inputs
    ]


def describe(report: dict[str, Any]) -> str:
    sections = {
        "Files": list(_file_lines(report["files"])),
        "Monolingual text": [line for item in report["monolingual"].items() for line in _corpus_lines(*item)],
        "Parallel text": [line for item in report["parallel"].items() for line in _corpus_lines(*item)],
        "Synthetic parallel data": [
            line for item in report["synthetic"].items() for line in _corpus_lines(*item)
        ],
        "Word lists": [
            f"{direction.replace(':', '→')}: {found['kept']:,} entries"
            for direction, found in report["dictionaries"].items()
        ],
        "Validation text": [line for item in report["validation"].items() for line in _corpus_lines(*item)],
        "Plan": list(_plan_lines(report["plan"])),
        "Warnings": [f"- {warning}" for warning in report["warnings"]],
        "Advice": [f"- {advice}" for advice in report["advice"]],
    }
    return "\n\n".join(
        "\n  ".join([title, *map(printable, lines)]) for title, lines in sections.items() if lines
    )


def _file_lines(files: list[dict[str, Any]]) -> Iterator[str]:
    groups = defaultdict(list)
    for file in files:
        groups[file["setting"], TITLES[file["format"]]].append(file)
    for (setting, title), group in groups.items():
        yield f"{setting}: {some_names(file['file'] for file in group)}, read as {title}"
        notes = [(Path(file["file"]).name, note) for file in group for note in file["notes"]]
        yield from (
            f"  {name}: {note}" if len(group) > 1 else f"  {note}" for name, note in notes[:_NOTES_SHOWN]
        )
        if len(notes) > _NOTES_SHOWN:
            yield f"  {len(notes) - _NOTES_SHOWN:,} more notes are in --json"


def some_names(paths: Iterable[Path | str]) -> str:
    names = [Path(path).name for path in paths]
    more = f" and {len(names) - _FILES_SHOWN:,} more" if len(names) > _FILES_SHOWN else ""
    return ", ".join(names[:_FILES_SHOWN]) + more


def _corpus_lines(name: str, summary: dict[str, Any]) -> Iterator[str]:
    yield f"{name}: {summary['read']:,} read, {summary['kept']:,} kept, from {some_names(summary['files'])}"
    for reason, count in summary["dropped"].items():
        examples = (f"{Path(found['file']).name}:{found['line']}" for found in summary["examples"][reason])
        yield f"  {count:,} dropped for {reason}, such as {', '.join(examples)}"
    for language, lengths in summary["characters"].items():
        figures = "median {median:,}, 95% within {p95:,}, longest {max:,}".format_map(lengths)
        yield f"  {language} characters a line: {figures}"


def _plan_lines(plan: list[dict[str, Any]]) -> Iterator[str]:
    groups = defaultdict(list)
    for direction in plan:
        groups[direction["method"]].append(f"{direction['source']}→{direction['target']}")
    for method, directions in groups.items():
        yield f"{method}: {', '.join(directions)}"
