"""The results of `mumt evaluate` as plain text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tf_mumt.evaluation.significance import RESAMPLES
from tf_mumt.printable import printable, printable_lines
from tf_mumt.runs.forecasts import Forecast, describe_forecasts

Result = dict[str, Any]


def report(result: Result) -> str:
    """Of what `evaluate` gives."""
    results = result.get("directions", [result])
    blocks = [describe(result["model"], result["beam"], results)] if results else []
    if forecasts := result.get("forecasts"):
        blocks.append(printable_lines(describe_forecasts([Forecast(**each) for each in forecasts])))
    if rankings := result.get("rankings"):
        blocks.append("The best language to translate from, by the phrases on the same held-out lines")
        blocks += [f"{_table(list(_ranking(each)))}\n{each['tie']}".strip() for each in rankings]
    return "\n\n".join(blocks)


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
    if books := results[0].get("books"):
        blocks.append(_table(list(_books(model, books))))
    warnings = [warning for result in results for warning in _warnings(model, result)]
    if warnings := [*results[0].get("notices", ()), *warnings]:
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


def _books(model: str, books: Sequence[Result]) -> Iterator[list[str]]:
    yield ["BLEU / chrF", "lines", model, *(other["model"] for other in books[0]["against"]), "copying"]
    for book in books:
        yield [
            printable(book["book"]),
            f"{book['lines']:,}",
            *map(_cell, [book, *book["against"], book["copy"]]),
        ]


def _ranking(ranking: Result) -> Iterator[list[str]]:
    yield [f"Into {ranking['target']}, {ranking['lines']:,} lines", "BLEU", "chrF", "copying"]
    for rank, each in enumerate(ranking["sources"], 1):
        yield [f"{rank}. from {each['source']}", *(f"{each[key]:.1f}" for key in ("bleu", "chrf", "copying"))]


def _cell(scores: Result | None) -> str:
    return f"{scores['bleu']:.1f} / {scores['chrf']:4.1f}" if scores else "-"


def _grid(results: Sequence[Result], pick: Callable[[Result], Result]) -> str:
    cells = {(result["source"], result["target"]): pick(result) for result in results}
    sources, targets = (sorted(set(side)) for side in zip(*cells, strict=True))
    rows = [[source, *(_cell(cells.get((source, target))) for target in targets)] for source in sources]
    return _table([["", *targets], *rows])


def _table(rows: list[list[str]]) -> str:
    widths = [max(len(row[column]) for row in rows if column < len(row)) for column in range(len(rows[0]))]
    return "\n".join(
        "   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    )
