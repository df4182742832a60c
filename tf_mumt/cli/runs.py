"""`mumt runs`: list runs and their state."""

import argparse
import json
from pathlib import Path

from rich.cells import cell_len, set_cell_size

from tf_mumt.cli.terminal import show, tell
from tf_mumt.printable import printable
from tf_mumt.runs.folder import DEFAULT_RUNS
from tf_mumt.runs.listing import RunListing, RunSummary

HEADINGS = ["RUN", "STATE", "LANGUAGES", "STAGE", "STEP", "DONE", "LEFT", "BEST", "NOTE"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=Path, default=DEFAULT_RUNS, metavar="DIR", help="default: runs")
    parser.add_argument("--json", action="store_true", help="print a JSON list")


def run(arguments: argparse.Namespace) -> None:
    runs = RunListing(arguments.runs).refresh()
    if arguments.json:
        show(json.dumps([summary.to_json() for summary in runs], indent=1))
    elif not runs:
        tell(f"No runs in {arguments.runs}. Start one with `mumt train` or `mumt demo`.")
    else:
        rows = [HEADINGS, *([printable(cell) for cell in _cells(summary)] for summary in runs)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            show("  ".join(map(set_cell_size, row, widths)).rstrip())


def _cells(summary: RunSummary) -> list[str]:
    if summary.damage:
        return [summary.name, summary.state, *[""] * 6, summary.damage]
    status = summary.status
    return [
        summary.name,
        summary.state,
        " ".join(status.languages),
        status.stage,
        str(status.step),
        f"{summary.done:.0%}",
        summary.time_left,
        summary.score.strip(),
        (status.reason or status.activity or "").partition("\n")[0],
    ]
