"""`mumt download multi30k`"""

import argparse
import shlex
import sys
from pathlib import Path

from tf_mumt.data.downloads.multi30k import TERMS, UPSTREAM, download_multi30k


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", choices=["multi30k"], type=str.lower)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the corpus")
    parser.add_argument(
        "--mirror", default=UPSTREAM, metavar="URL_OR_DIR", help="a copy of github.com/multi30k/dataset"
    )


def run(arguments: argparse.Namespace) -> None:
    print(TERMS, flush=True)
    config = download_multi30k(arguments.out, arguments.mirror, lambda line: print(line, file=sys.stderr))
    print(f"Wrote Multi30k-U to {arguments.out}. Train on it with:\n  mumt train {shlex.quote(str(config))}")
