"""The network's lexicon: each piece's translations, counted over the aligned pairs that it trains on."""

import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tf_mumt.errors import ARCHIVE_ERRORS, ModelError
from tf_mumt.files.atomic import atomic_file
from tf_mumt.runs.lexicon_shape import CANDIDATES, COMMON
from tf_mumt.smt.decoder.tables import EDGE
from tf_mumt.smt.estimation.alignment import likely_links
from tf_mumt.smt.monolingual.texts import EMPTY, joined
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.progress import SILENT, Progress
from tf_mumt.text.pieces import END, PAD, RESERVED
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import CHUNK_ROWS, PreparedData, piece_counts

PREFIX = "output_layer/lexicon/"  # of its weights' names
RESERVED_COUNT = 1000.0  # END and the placeholders stand for themselves
LEAST_COUNT = 0.1  # of a candidate
# Pseudo-counts of each piece, within a language's target vocabulary and outside it.
WRITTEN_COUNT, UNWRITTEN_COUNT = 0.05, 0.001

Languages = tuple[int, int]
Texts = Sequence[np.ndarray]  # two, line for line, as the aligner takes them


class LexiconCounts(NamedTuple):
    """The weights of `layers.lexicon.Lexicon`."""

    candidates: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    log_unigrams: np.ndarray
    common: np.ndarray
    places: np.ndarray

    def named(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {prefix + PREFIX + name: array for name, array in self._asdict().items()}

    @classmethod
    def among(cls, weights: Mapping[str, np.ndarray], prefix: str = "") -> "LexiconCounts":
        return cls(*(weights[prefix + PREFIX + name] for name in cls._fields))

    def with_links(self, links: sparse.sparray) -> "LexiconCounts":
        """`links` is [rows, pieces]. Each row keeps its piece itself, and then its commonest translations."""
        rows, pieces = np.arange(len(self.totals)), links.shape[1]
        cells = rows.repeat(CANDIDATES), self.candidates.ravel()
        summed = (sparse.csr_array((self.counts.ravel(), cells), links.shape) + links).tocoo()
        order = np.lexsort((-summed.data, summed.row))
        row, piece, count = summed.row[order], summed.col[order], summed.data[order]
        is_other = piece != row % pieces
        others = np.cumsum(is_other)
        rank = is_other * (others - (others - is_other)[np.searchsorted(row, row)])
        kept = (rank < CANDIDATES) & (count >= LEAST_COUNT)
        candidates, counts = np.full_like(self.candidates, PAD), np.zeros_like(self.counts)
        candidates[:, 0] = rows % pieces
        candidates[row[kept], rank[kept]], counts[row[kept], rank[kept]] = piece[kept], count[kept]
        return self._replace(candidates=candidates, counts=counts, totals=self.totals + links.sum(axis=1))


def count_lexicon(
    data: PreparedData, word_lists: Mapping[Languages, Sequence[Sequence[str]]], progress: Progress
) -> LexiconCounts:
    languages, pieces = data.vocabulary_mask.shape
    frequencies = piece_counts(data) + np.where(data.vocabulary_mask, WRITTEN_COUNT, UNWRITTEN_COUNT)
    priorities = np.where(np.arange(pieces) < RESERVED, np.inf, frequencies)
    common = np.sort(np.argsort(-priorities, axis=1, kind="stable")[:, :COMMON])
    places = np.full((languages, pieces), -1)
    np.put_along_axis(places, common, np.arange(common.shape[1]), axis=1)
    ids = np.tile(np.arange(pieces), languages)
    counts = np.outer(ids < RESERVED, RESERVED_COUNT * (np.arange(CANDIDATES) == 0)).astype(np.float32)
    log_unigrams = np.log(frequencies / frequencies.sum(axis=1, keepdims=True)).astype(np.float32)
    candidates = ids[:, None].repeat(CANDIDATES, axis=1)
    lexicon = LexiconCounts(candidates, counts, counts[:, 0], log_unigrams.ravel(), common, places.ravel())

    texts = defaultdict(list)
    listed = ((key, as_texts(data.vocabulary, rows)) for key, rows in word_lists.items())
    for (first, second), sides in (*_paired_texts(data), *listed):
        texts[min(first, second), max(first, second)].append(sides if first < second else sides[::-1])
    links, words = (
        sparse.csr_array((languages * pieces, pieces), dtype=np.float32),
        piece_words(data.vocabulary),
    )
    parts = progress.split(*(sum(len(source) for source, _ in own) for own in texts.values()))
    for (key, own), part in zip(texts.items(), parts, strict=True):
        links += expected_links(own, [], key, languages, words, part)
    return lexicon.with_links(links)


def expected_links(
    counted: Sequence[Texts],
    others: Sequence[Texts],
    languages: Languages,
    language_count: int,
    words: Words,
    progress: Progress = SILENT,
) -> sparse.csr_array:
    """[rows, pieces], both ways. The `others` only help to align.

    Counting only the links that both directions agree on would cost a BLEU point: it misses rare translations.
    """
    sides = [joined(side) for side in zip(*counted, *others, strict=True)]
    end, shape = sum(len(source) - 1 for source, _ in counted), (language_count * len(words), len(words))
    links = sparse.csr_array(shape, dtype=np.float32)
    for places, posteriors in likely_links(sides[0], sides[1], (words, words), progress=progress):
        pieces = np.array([side[own] for side, own in zip(sides, places, strict=True)])
        kept = (places[0] < end) & (pieces >= RESERVED).all(axis=0)
        pieces, posteriors = pieces[:, kept], posteriors[:, kept]
        rows = np.array(languages)[:, None] * len(words) + pieces[::-1]
        links += sparse.csr_array((posteriors.ravel(), (rows.ravel(), pieces.ravel())), shape)
    return links


def _paired_texts(data: PreparedData) -> Iterator[tuple[tuple[int, ...], Texts]]:
    for corpus in data.corpora:
        if corpus.kind != "monolingual":
            size = len(corpus.text.lengths())
            for rows in np.array_split(np.arange(size), -(-size // CHUNK_ROWS)):
                padded = (corpus.text.read(rows, side) for side in (0, 1))
                yield corpus.languages, [_with_edges(ids[ids != PAD]) for ids in padded]


def as_texts(vocabulary: Vocabulary, rows: Sequence[Sequence[str]]) -> Texts:
    sides = (vocabulary.encode([row[side] for row in rows]) for side in (0, 1))
    return [_with_edges(np.array([each for ids in side for each in (*ids, END)], np.int32)) for side in sides]


def _with_edges(ids: np.ndarray) -> np.ndarray:
    return np.append(EMPTY, np.where(ids == END, EDGE, ids))


def piece_words(vocabulary: Vocabulary) -> Words:
    """The aligner compares pieces by their spelling, as it does words."""
    blank = np.zeros(vocabulary.size, np.int64)
    return Words(vocabulary.pieces(), blank, blank, capitalises=False)


def write_lexicon(path: Path, lexicon: LexiconCounts) -> None:
    with atomic_file(path) as file:
        np.savez(file, allow_pickle=False, **lexicon._asdict())


def read_lexicon(path: Path) -> LexiconCounts:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes()), allow_pickle=False) as stored:
            return LexiconCounts(**stored)
    except ARCHIVE_ERRORS as error:
        raise ModelError(
            f"{path} is missing or damaged ({error}). Delete {path.parent}, and it is made again.", file=path
        ) from None
