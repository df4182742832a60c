"""An inspection's findings, as JSON and as plain text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tf_mumt.data.corpus import Corpus
from tf_mumt.data.readers.formats import TITLES
from tf_mumt.data.readers.sources import Source
from tf_mumt.printable import listed, printable
from tf_mumt.text.orthography import Orthography

REPORT_FORMAT = 1
_FILES_SHOWN = 4
_NOTES_SHOWN = 8
_QUANTILES = {"median": 0.5, "p95": 0.95, "max": 1}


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
            language: {name: lengths.quantile(share) for name, share in _QUANTILES.items()}
            for language, lengths in corpus.lengths.items()
        },
        "files": [str(path) for path in corpus.files],
        "fingerprint": corpus.fingerprint,
    }


def file_summaries(sources: Iterable[Source]) -> list[dict[str, Any]]:
    """Each file once, though it may hold many books. One that is left out has no format."""
    found = {}
    for source in sources:
        for file in (*source.inputs, *source.left_out):
            kind = None if file in source.left_out else file.format
            found[file] = {
                "file": str(file.path),
                "setting": source.setting,
                "format": kind,
                "notes": file.notes,
            }
    return list(found.values())


def describe(report: dict[str, Any]) -> str:
    sections = {
        "Files": list(_file_lines(report["files"])),
        "Monolingual text": list(_corpus_lines(report["monolingual"])),
        "Parallel text": list(_corpus_lines(report["parallel"])),
        "Synthetic parallel data": list(_corpus_lines(report["synthetic"])),
        "Word lists": [
            f"{direction.replace(':', '→')}: {found['kept']:,} entries"
            for direction, found in report["dictionaries"].items()
        ],
        "Validation text": list(_corpus_lines(report["validation"])),
        "Orthography": [
            f"{tag}: {line}"
            for tag, fields in report.get("orthography", {}).items()
            for line in Orthography(**fields).describe()
        ],
        "Plan": list(_plan_lines(report["plan"])),
        "Warnings": [f"- {warning}" for warning in report["warnings"]],
        "Advice": [f"- {advice}" for advice in report["advice"]],
    }
    return "\n\n".join(
        "\n  ".join([title, *map(printable, lines)]) for title, lines in sections.items() if lines
    )


def _file_lines(files: list[dict[str, Any]]) -> Iterator[str]:
    groups, names = defaultdict(list), _names(file["file"] for file in files)
    for file in files:
        groups[file["setting"], f"read as {TITLES[file['format']]}" if file["format"] else "left out"].append(
            file
        )
    for (setting, title), group in groups.items():
        yield f"{setting}: {listed([names[file['file']] for file in group], _FILES_SHOWN)}, {title}"
        notes = [(names[file["file"]], note) for file in group for note in file["notes"]]
        for name, note in notes[:_NOTES_SHOWN]:
            yield f"  {name}: {note}" if len(group) > 1 else f"  {note}"
        if len(notes) > _NOTES_SHOWN:
            yield f"  {len(notes) - _NOTES_SHOWN:,} more notes are in --json"


def some_names(paths: Iterable[Path | str]) -> str:
    return listed(list(_names(map(str, paths)).values()), _FILES_SHOWN)


def _names(paths: Iterable[str]) -> dict[str, str]:
    """With its folder, where a name is not a file's own: each language may have a 41-MAT.csv."""
    files = {path: Path(path) for path in paths}
    counts = Counter(file.name for file in files.values())
    return {
        path: f"{file.parent.name}/" * (counts[file.name] > 1) + file.name for path, file in files.items()
    }


def _corpus_lines(summaries: dict[str, Any]) -> Iterator[str]:
    for name, corpus in summaries.items():
        yield f"{name}: {corpus['read']:,} read, {corpus['kept']:,} kept, from {some_names(corpus['files'])}"
        names = _names(corpus["files"])
        for reason, count in corpus["dropped"].items():
            examples = (f"{names[found['file']]}:{found['line']}" for found in corpus["examples"][reason])
            yield f"  {count:,} dropped for {reason}, such as {', '.join(examples)}"
        for language, lengths in corpus["characters"].items():
            figures = "median {median:,}, 95% within {p95:,}, longest {max:,}".format_map(lengths)
            yield f"  {language} characters a line: {figures}"


def _plan_lines(plan: list[dict[str, Any]]) -> Iterator[str]:
    groups = defaultdict(list)
    for direction in plan:
        groups[direction["method"]].append(f"{direction['source']}→{direction['target']}")
    for method, directions in groups.items():
        yield f"{method}: {', '.join(directions)}"
