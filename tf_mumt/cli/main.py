"""The `mumt` command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from tf_mumt.cli.terminal import notify, tell
from tf_mumt.printable import printable
from tf_mumt.runs.answers import explained

COMMANDS = {
    "ui": "open the terminal app (the default)",
    "demo": "train on the built-in synthetic sample, then score, export and translate",
    "download": "fetch a benchmark corpus and write a config for it",
    "check": "read a config's corpora and report on them, without training",
    "train": "train a model, or resume a run",
    "runs": "list runs and their state",
    "stop": "save a checkpoint and stop a run",
    "delete": "delete a run",
    "lexicon": "print a run's induced lexicon as TSV",
    "translate": "translate text or documents with a model",
    "improve": "make a better run from a run and its corrected translations",
    "evaluate": "score a model with BLEU and chrF",
    "export": "write a run as a SavedModel for TF Serving, or as a lite file",
    "serve": "answer LibreTranslate's API over HTTP, for Weblate and other tools",
    "doctor": "report versions, devices and problems with the installation",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="mumt", description="Translation with little or no parallel text.")
    parser.add_argument("--version", action="version", version=f"tf-mumt {version('tf-mumt')}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name == words[0]:  # only the chosen command pays for its imports
            command = importlib.import_module(f"tf_mumt.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(command=command.run)
            return subparser.parse_intermixed_args(words[1:])
    return parser.parse_args(words)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    tell(f"Warning: {message}")


def main(words: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a locale that cannot show → is no reason to fail
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = parse((sys.argv[1:] if words is None else words) or ["ui"])
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            exit_code = arguments.command(arguments) or 0
        sys.stdout.flush()
        return exit_code
    except BrokenPipeError:
        # The reader has what it wanted. Python flushes once more at exit, so give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as caught:
        if (error := explained(caught)) is None:
            raise
        notify(error)
        return error.exit_code
    except KeyboardInterrupt:
        return 130
