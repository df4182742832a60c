"""The results of `mumt evaluate` as plain text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tf_mumt.evaluation.significance import RESAMPLES

Result = dict[str, Any]


def describe(model: str, beam: int, results: Sequence[Result]) -> str:
    if len(results) == 1 or results[0]["against"]:
        blocks = [_table(list(_comparison(model, result))) for result in results]
    else:
        blocks = [
            "BLEU / chrF, from each row's language into each column's\n"
            + _grid(results, lambda result: result),
            *(_engine_grid(results, name) for name in _compared(results[0])),
            "Copying the source\n" + _grid(results, lambda result: result["copy"]),
        ]
    if warnings := [warning for result in results for warning in _warnings(model, result)]:
        blocks.append("\n".join(warnings))
    notes = [f"Beam {beam}."]
    if results[0]["against"]:
        notes[0] += f" Each p is for the difference from the first model, by {RESAMPLES:,} paired resamples."
    notes += dict.fromkeys(part for result in results for part in result["signature"].split())
    return "\n\n".join([*blocks, "\n".join(notes)])


def _compared(result: Result) -> Result:
    return result["engines"] if len(result.get("engines", ())) > 1 else {}


def _engine_grid(results: Sequence[Result], name: str) -> str:
    taken = [f"{result['source']}→{result['target']}" for result in results if result["engine"] == name]
    where = "every direction" if len(taken) == len(results) else ", ".join(taken) or "no direction"
    title = f"The {name} alone, which auto takes for {where}\n"
    return title + _grid(results, lambda result: result["engines"][name])


def _warnings(model: str, result: Result) -> Iterator[str]:
    for scores in [{**result, "model": model}, *result["against"]]:
        whose = f" of {scores['model']}" if result["against"] else ""
        for warning in scores["warnings"]:
            yield f"Warning: {result['source'] or ''}→{result['target']}{whose} {warning}."


def _comparison(model: str, result: Result) -> Iterator[list[str]]:
    def row(name: str, scores: Result, *notes: str) -> list[str]:
        return [name, f"{scores['bleu']:.1f}", f"{scores['chrf']:.1f}", *notes]

    title = f"{result['source'] or ''}→{result['target']}, {result['lines']:,} lines"
    yield [title, "BLEU", "chrF", *(["p (BLEU)", "p (chrF)"] if result["against"] else [])]
    yield row(model, result)
    for name, own in _compared(result).items():
        taken = "" if not own["chosen"] else f" (auto took it for {own['chosen']:,})"
        yield row(f"  {name} alone{taken}", own)
    for other in result["against"]:
        yield row(other["model"], other, f"{other['bleu_p']:.4f}", f"{other['chrf_p']:.4f}")
    yield row("copying the source", result["copy"])


def _grid(results: Sequence[Result], pick: Callable[[Result], Result]) -> str:
    cells = {(result["source"], result["target"]): pick(result) for result in results}
    sources, targets = (sorted(set(side)) for side in zip(*cells, strict=True))

    def cell(scores: Result | None) -> str:
        return f"{scores['bleu']:.1f} / {scores['chrf']:4.1f}" if scores else "-"

    rows = [[source, *(cell(cells.get((source, target))) for target in targets)] for source in sources]
    return _table([["", *targets], *rows])


def _table(rows: list[list[str]]) -> str:
    widths = [max(len(row[column]) for row in rows if column < len(row)) for column in range(len(rows[0]))]
    return "\n".join(
        "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    )
