"""`mumt demo`: the ordinary pipeline, on a corpus that is made up on the spot."""

import argparse
import shlex
import sys
import time
from itertools import permutations
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.config.loading import load_config
from tf_mumt.demo.practice import write_practice
from tf_mumt.demo.sample import SETTINGS, write_demo
from tf_mumt.files.lines import read_lines
from tf_mumt.runs.folder import DEFAULT_RUNS, RunFolder

INTRODUCTION = """\
The demo's corpus is synthetic: a small, model-written grammar draws English, French and German sentences.
It has French-English pairs and no pair with German, so German is learnt from German text alone.
"""
SAMPLES = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--run", type=Path, default=DEFAULT_RUNS / "demo", metavar="DIR", help="default: runs/demo"
    )
    parser.add_argument(
        "--no-ui", action="store_true", help="print, even on a terminal, rather than open the app"
    )
    parser.add_argument(
        "--files", type=Path, metavar="DIR", help="only write a few files to practise on, into a new folder"
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.files:
        write_practice(arguments.files)
        config_name = shlex.quote(str(arguments.files / "ours.yaml"))
        show(f"Wrote synthetic files to {arguments.files}. Train on them with:\n  mumt train {config_name}")
        return
    started = time.monotonic()
    if sys.stdin.isatty() and sys.stdout.isatty() and not arguments.no_ui:
        from tui.app import run_app

        run_app(arguments.run.parent, demo=arguments.run)
        return
    from tf_mumt.training.session import train

    tell(INTRODUCTION)
    folder = RunFolder.create(arguments.run)
    config_path = write_demo(folder.path / "corpus")
    config = load_config(config_path, SETTINGS)
    if train(config, folder.path, started).state == "finished":
        _show_results(folder, config_path.parent, config.languages)


def _show_results(folder: RunFolder, corpus: Path, languages: tuple[str, ...]) -> None:
    from tf_mumt.evaluation.grid import EvaluationSet, score_direction
    from tf_mumt.evaluation.tables import describe
    from tf_mumt.export.saved_model.publish import export_run
    from tf_mumt.translation.limits import DEFAULT_BEAM
    from tf_mumt.translation.translator import Translator

    tell("Exporting, then scoring the export on held-out sentences…")
    export = export_run(folder)
    translator = Translator.load(export.path)
    test = {language: list(read_lines(corpus / f"test.{language}")) for language in languages}
    outputs = {(a, b): translator.translate(test[a], to=b) for a, b in permutations(languages, 2)}
    results = [
        score_direction(EvaluationSet(a, b, test[a], test[b]), [lines], [""])
        for (a, b), lines in outputs.items()
    ]
    show("\nHeld-out synthetic sentences. Real text is much harder.\n")
    show(describe(str(export.path), DEFAULT_BEAM, results))
    for source, target in (("en", "de"), ("de", "en")):
        for index in range(SAMPLES):
            row = index + SAMPLES * (source == "de")
            show(f"\n{source:>9}  {test[source][row]}\n{'→ ' + target:>9}  {outputs[source, target][row]}")
            show(f"reference  {test[target][row]}")
    show(f"\nExported {export.path}. Try it: mumt translate {shlex.quote(str(folder.path))} --to de")
