"""The text that inherited weights have trained on, which is no fair test of them."""

import unicodedata
from collections import defaultdict
from contextlib import suppress

import numpy as np
import regex

from tf_mumt.config.settings import Config
from tf_mumt.errors import MumtError
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import read_config
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import is_whole, open_prepared
from tf_mumt.training.preparing.held_out import Seen, stored_lines

CHUNK_ROWS = 10_000
_NO_LETTER = regex.compile(r"[^\p{L}\p{M}]+")


def seen_before(config: Config) -> Seen:
    """In `train.start_from`, and in the runs that it started from as far as they still exist."""
    runs = _lineage(config)
    if runs and not is_whole(parent := runs[0]):  # only what it was scored on is surely new to it
        spared = _scored_on(parent)
        return lambda tag, line: tag in spared and line not in spared[tag]
    keys: dict[str, set[int]] = defaultdict(set)
    for run in filter(is_whole, runs):
        data, languages = open_prepared(run), read_config(run).languages
        for corpus in data.given:
            rows = np.arange(len(corpus.text.lengths()))
            for side, language in enumerate(corpus.languages):
                for part in np.split(rows, range(CHUNK_ROWS, len(rows), CHUNK_ROWS)):
                    lines = data.vocabulary.decode(corpus.text.read(part, side).tolist())
                    keys[languages[language]].update(map(_key, lines))
    own = Orthographies.of(Vocabulary.load(runs[0].vocabulary)) if runs else Orthographies()
    return lambda tag, line: tag in keys and _key(own.plain([line], tag)[0]) in keys[tag]


def _scored_on(run: RunFolder) -> dict[str, set[str]]:
    lines = stored_lines(run)
    for languages, rows in run.read_json(run.validation).items():
        for side, tag in enumerate(languages.split(":")):
            lines[tag].update(row[side] for row in rows)
    return lines


def _key(line: str) -> int:
    """Of its letters outside spans, which encoding and the injected placeholders leave as they are."""
    return hash(_NO_LETTER.sub("", unicodedata.normalize("NFKC", protect_row((line,))[0])))


def _lineage(config: Config) -> list[RunFolder]:
    runs: list[RunFolder] = []
    with suppress(MumtError):
        while config.train.start_from and (run := RunFolder.open(config.train.start_from)) not in runs:
            config = read_config(run)
            runs.append(run)
    return runs
