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
from tf_mumt.smt.estimation.alignment import align
from tf_mumt.smt.monolingual.texts import EMPTY, Bitext, joined
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.progress import Progress
from tf_mumt.text.pieces import END, PAD, RESERVED
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import CHUNK_ROWS, PreparedData, piece_counts

PREFIX = "output_layer/lexicon/"  # of its weights' names
RESERVED_COUNT = 1000.0  # END and the placeholders stand for themselves
# Pseudo-counts of each piece, within a language's target vocabulary and outside it.
WRITTEN_COUNT, UNWRITTEN_COUNT = 0.05, 0.001

Languages = tuple[int, int]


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
        kept = rank < CANDIDATES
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
    listed = ((key, as_bitext(data.vocabulary, rows)) for key, rows in word_lists.items())
    for (first, second), text in (*_paired_texts(data), *listed):
        texts[min(first, second), max(first, second)].append(text if first < second else text.reversed())
    links, words = (
        sparse.csr_array((languages * pieces, pieces), dtype=np.float32),
        piece_words(data.vocabulary),
    )
    parts = progress.split(*(sum(len(text.source) for text in own) for own in texts.values()))
    for (key, own), part in zip(texts.items(), parts, strict=True):
        source, target = joined(text.source for text in own), joined(text.target for text in own)
        links += counted_links(align(source, target, (words, words), progress=part), key, (languages, pieces))
    return lexicon.with_links(links)


def _paired_texts(data: PreparedData) -> Iterator[tuple[tuple[int, ...], Bitext]]:
    for corpus in data.corpora:
        if corpus.kind != "monolingual":
            size = len(corpus.text.lengths())
            for rows in np.array_split(np.arange(size), -(-size // CHUNK_ROWS)):
                padded = (corpus.text.read(rows, side) for side in (0, 1))
                yield corpus.languages, _unaligned(*(ids[ids != PAD] for ids in padded))


def as_bitext(vocabulary: Vocabulary, rows: Sequence[Sequence[str]]) -> Bitext:
    sides = (vocabulary.encode([row[side] for row in rows]) for side in (0, 1))
    return _unaligned(*(np.array([each for ids in side for each in (*ids, END)], np.int32) for side in sides))


def _unaligned(source: np.ndarray, target: np.ndarray) -> Bitext:
    """From lines end to end, each with its END, which becomes the edge that the aligner expects."""
    texts = (np.append(EMPTY, np.where(ids == END, EDGE, ids)) for ids in (source, target))
    return Bitext(
        next(texts), next(texts), np.zeros((2, 0), np.int32), np.ones((source == END).sum(), np.float32)
    )


def counted_links(bitext: Bitext, languages: Languages, sizes: tuple[int, ...]) -> sparse.csr_array:
    """Both ways. `sizes` counts all languages and pieces. A target piece's links share one count."""
    shape = sizes[0] * sizes[1], sizes[1]
    links = sparse.csr_array(shape, dtype=np.float32)
    for (source, target, (i, j), _), language in ((bitext, languages[1]), (bitext.reversed(), languages[0])):
        shares = (1 / np.bincount(j)[j]).astype(np.float32)
        kept = (source[i] >= RESERVED) & (target[j] >= RESERVED)
        cells = language * shape[1] + source[i][kept].astype(np.int64), target[j][kept]
        links += sparse.csr_array((shares[kept], cells), shape)
    return links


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
