"""What a run's phrases were learnt from, kept so that `mumt improve` can learn them anew without the corpora.

The network's encoded text would not do: it lacks word lists, long lines and the held-out pairs.
"""

import gzip
import json
from dataclasses import asdict
from typing import Any

from tf_mumt.errors import ARCHIVE_ERRORS, ModelError, refuse_later_format
from tf_mumt.files.atomic import atomic_file
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.settings import Budget
from tf_mumt.smt.system import Corpora

PHRASE_TEXT_FORMAT = 1
CHUNK_ROWS = 10_000
_PAIRED = ("pairs", "synthetic", "dictionaries", "held_out", "validation")


def save_phrase_text(run: RunFolder, corpora: Corpora, budget: Budget) -> None:
    """A header, then a line for each chunk of rows."""
    header = {"format": PHRASE_TEXT_FORMAT, "budget": asdict(budget), "relatives": corpora.relatives}
    with (
        atomic_file(run.phrase_text) as raw,
        gzip.GzipFile("", "wb", 1, raw, mtime=0) as file,
    ):
        file.write(json.dumps(header).encode() + b"\n")
        for kind in ("texts", *_PAIRED):
            for key, rows in getattr(corpora, kind).items():
                for start in range(0, max(len(rows), 1), CHUNK_ROWS):
                    chunk = kind, key, rows[start : start + CHUNK_ROWS]
                    file.write(json.dumps(chunk, ensure_ascii=False).encode() + b"\n")


def read_phrase_text(run: RunFolder) -> tuple[Corpora, Budget]:
    path = run.phrase_text
    found: dict[str, Any] = {kind: {} for kind in ("texts", *_PAIRED)}
    try:
        with gzip.open(path) as file:
            header = json.loads(file.readline())
            refuse_later_format(path, header["format"], PHRASE_TEXT_FORMAT)
            for kind, key, rows in map(json.loads, file):
                if kind in _PAIRED:
                    key, rows = tuple(key), map(tuple, rows)
                found[kind].setdefault(key, []).extend(rows)
        return Corpora(**found, relatives=header["relatives"]), Budget(**header["budget"])
    except ARCHIVE_ERRORS as error:
        raise ModelError(
            f"{path} is damaged ({error}). Delete it to adapt the phrases instead of learning them anew.",
            file=path,
        ) from None
