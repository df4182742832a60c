"""`mumt download`: fetches a public corpus and writes a config for it."""

import argparse
import shlex
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.data.downloads.multi30k import MULTI30K
from tf_mumt.data.downloads.sorbian import SORBIAN

CORPORA = {"multi30k": MULTI30K, "sorbian": SORBIAN}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", choices=list(CORPORA), type=str.lower)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the corpus")
    parser.add_argument("--mirror", metavar="URL_OR_DIR", help="a copy of the corpus's GitHub repository")


def run(arguments: argparse.Namespace) -> None:
    corpus = CORPORA[arguments.corpus]
    show(corpus.terms)
    config = corpus.download(arguments.out, arguments.mirror, tell)
    show(
        f"Wrote {corpus.title} to {arguments.out}. Train on it with:\n  mumt train {shlex.quote(str(config))}"
    )
