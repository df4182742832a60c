"""`mumt serve`: LibreTranslate's API over HTTP, until it is interrupted."""

import argparse
import gc
import os
import sys
from collections.abc import Sized
from pathlib import Path

from tf_mumt.cli.terminal import notify, show, tell
from tf_mumt.cli.translating import (
    add_engine_argument,
    add_model_argument,
    add_terms_argument,
    load_translator,
    number_in,
)
from tf_mumt.cores import cores
from tf_mumt.errors import MumtError
from tf_mumt.server.app import make_app
from tf_mumt.server.listening import address_of, is_loopback, listen, make_server
from tf_mumt.server.service import Service

# NumPy gives up the interpreter's lock at each small op. To get it back from a thread that is busy with a long
# text, a short request would wait Python's default of 5 ms each time.
SWITCH_SECONDS = 1e-5
# A long search keeps the threads of TensorFlow that it gets until it ends, and by default there is one a core.
SPARE_THREADS = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_argument(parser)
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s, this machine alone")
    parser.add_argument(
        "--port",
        metavar="N",
        type=number_in(0, 65_535),
        default=5000,
        help="default: 5000; 0 takes a free one",
    )
    add_engine_argument(parser)
    add_terms_argument(parser)
    parser.add_argument(
        "--key-file", metavar="FILE", type=Path, help="holds the key that clients must send as api_key"
    )


def run(arguments: argparse.Namespace) -> None:
    key = _read_key(arguments.key_file) if arguments.key_file else None
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", str(cores() + SPARE_THREADS))
    with listen(arguments.host, arguments.port) as listener:  # first, since a model may be slow to load
        translator = load_translator(arguments.model)
        if arguments.terms:
            translator = translator.with_terms(arguments.terms, report=_count_unplaced)
        service = Service(translator, arguments.engine)
        if key is None and not is_loopback(listener):
            tell("Warning: whoever can reach this port can use the model. Add --key-file.")
        show(f"Serving {arguments.model} at {address_of(listener)}")
        gc.freeze()  # a full collection would walk all of TensorFlow's objects, and stop every request meanwhile
        sys.setswitchinterval(SWITCH_SECONDS)
        make_server(make_app(service, key)).run([listener])


def _count_unplaced(_: str, terms: Sized) -> None:
    """The server logs no text, and the terms would tell of it."""
    notify(f"no place was found for {len(terms)} of a text's terms")


def _read_key(path: Path) -> str:
    try:
        lines = path.read_text(encoding="utf-8-sig").strip().splitlines()
    except UnicodeDecodeError:
        lines = []
    if len(lines) != 1 or not lines[0].isprintable():
        raise MumtError(f"{path} must hold the key and nothing else, on one line, in UTF-8.", file=path)
    return lines[0]
