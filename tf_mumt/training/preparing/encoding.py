"""Corpora as piece ids on disk, and the pieces that each language's real text uses."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.data.encoded import encode_corpus
from tf_mumt.data.injection import inject_placeholders
from tf_mumt.errors import CorpusError
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.pieces import RESERVED
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import MADE_HERE, Kind
from tf_mumt.training.reporting.journal import Journal


class Encoder:
    def __init__(self, run: RunFolder, config: Config, vocabulary: Vocabulary, journal: Journal) -> None:
        self._run, self._config, self.vocabulary, self._journal = run, config, vocabulary, journal
        self.rng = np.random.default_rng(config.seed)
        self.corpora: dict[str, dict[str, Any]] = {}
        self.vocabulary_mask = np.zeros((len(config.languages), vocabulary.size), bool)
        self.vocabulary_mask[:, :RESERVED] = True

    def write(self, kind: Kind, tags: Sequence[str], chunks: Iterable[Sequence[tuple[str, ...]]]) -> None:
        """The rows have placeholders for their spans."""
        name, max_length = ".".join([kind, *tags]), self._config.model.max_length
        languages = [self._config.languages.index(tag) for tag in tags]
        chunks = (inject_placeholders(rows, self.rng) for rows in chunks)
        used, too_long = encode_corpus(
            self._run.encoded / name, chunks, self.vocabulary, len(tags), max_length
        )
        if used.any():
            self.corpora[name] = {"kind": kind, "languages": languages}
        real = slice(1 if kind in MADE_HERE else 0, None)  # a table copies the words that it does not know
        self.vocabulary_mask[languages[real]] |= used[real]
        if too_long and kind not in MADE_HERE and self._config.train.stages:
            self._journal.warn(
                f"Lines longer than model.max_length ({max_length} pieces) are left out of the network's training: "
                f"{too_long:,} of the {kind} text of {':'.join(tags)}."
            )

    def require_every_language(self) -> None:
        for tag, pieces in zip(self._config.languages, self.vocabulary_mask, strict=True):
            if not pieces[RESERVED:].any():
                raise CorpusError(
                    f"No line of {tag} has words and fits model.max_length ({self._config.model.max_length} "
                    "pieces). Raise it, or split the text into sentences with split_sentences beside its path.",
                    setting="model.max_length",
                )
