"""A run's encoded corpora, opened for training."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from tf_mumt.data.encoded import EncodedCorpus
from tf_mumt.errors import ModelError
from tf_mumt.runs.checkpoints import VOCABULARY_MASK
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import PAD
from tf_mumt.text.vocabulary import Vocabulary

# Synthetic pairs are (translation, real sentence). The user's have the kind "synthetic", and those that the run's
# own phrase-based translator made are stored as "first". Beside real pairs alone, it makes only "labels".
Kind = Literal["parallel", "monolingual", "synthetic", "first", "labels"]  # the most trusted first
OWN_SYNTHETIC: Kind = "first"
MADE_HERE: tuple[Kind, ...] = (OWN_SYNTHETIC, "labels")
COUNTED_ROWS, CHUNK_ROWS = 400_000, 20_000  # of each corpus; at a time


@dataclass(frozen=True)
class PreparedCorpus:
    name: str
    kind: Kind
    languages: tuple[int, ...]  # one a side
    text: EncodedCorpus

    @property
    def target_pieces(self) -> int:
        """That it gives to train on as pairs."""
        sides = slice(1 if self.kind in (*MADE_HERE, "monolingual") else 0, None)
        return int(self.text.lengths()[:, sides].sum())


@dataclass(frozen=True)
class PreparedData:
    corpora: list[PreparedCorpus]
    vocabulary_mask: np.ndarray  # bool [languages, pieces]: the target vocabulary of each language
    vocabulary: Vocabulary
    shortlist: Shortlist | None = None

    @property
    def given(self) -> list[PreparedCorpus]:
        """The user's text."""
        return [corpus for corpus in self.corpora if corpus.kind not in MADE_HERE]

    @property
    def pieces(self) -> int:
        return sum(int(corpus.text.lengths().sum()) for corpus in self.given)


def piece_counts(data: PreparedData) -> np.ndarray:
    """[languages, pieces], in the user's text, END included."""
    counts = np.zeros(data.vocabulary_mask.shape)
    for corpus in data.given:
        size = len(corpus.text.lengths())
        for rows in np.array_split(np.arange(0, size, -(-size // COUNTED_ROWS)), COUNTED_ROWS // CHUNK_ROWS):
            for side, language in enumerate(corpus.languages):
                counts[language] += np.bincount(
                    corpus.text.read(rows, side).ravel(), minlength=data.vocabulary.size
                )
    counts[:, PAD] = 0
    return counts


def manifest_path(run: RunFolder) -> Path:
    """Written last: where it exists, preparing is complete."""
    return run.encoded / "manifest.json"


def embeddings_path(run: RunFolder) -> Path:
    return run.encoded / "embeddings.npy"


def lexicon_path(run: RunFolder) -> Path:
    """The first weights of the network's lexicon."""
    return run.encoded / "lexicon.npz"


def is_whole(run: RunFolder) -> bool:
    """Whether the manifest and all the corpora that it lists can be opened."""
    try:
        open_corpora(run, run.read_json(manifest_path(run))["corpora"])
    except ModelError:
        return False
    return True


def open_prepared(run: RunFolder) -> PreparedData:
    manifest = run.read_json(manifest_path(run))
    vocabulary = Vocabulary.load(run.vocabulary)
    vocabulary_mask = np.zeros((len(manifest[VOCABULARY_MASK]), vocabulary.size), bool)
    for language, pieces in enumerate(manifest[VOCABULARY_MASK]):
        vocabulary_mask[language, pieces] = True
    shortlist = Shortlist.load(run.shortlist, vocabulary_mask)
    return PreparedData(open_corpora(run, manifest["corpora"]), vocabulary_mask, vocabulary, shortlist)


def open_corpora(run: RunFolder, entries: dict[str, dict[str, Any]]) -> list[PreparedCorpus]:
    return [
        PreparedCorpus(
            name,
            entry["kind"],
            tuple(entry["languages"]),
            EncodedCorpus(run.encoded / name, len(entry["languages"])),
        )
        for name, entry in entries.items()
    ]
