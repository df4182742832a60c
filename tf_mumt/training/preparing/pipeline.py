"""From checked corpora to a vocabulary, a lexicon and encoded arrays, in bounded memory."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from tf_mumt.atomic import atomic_file, write_json, write_text
from tf_mumt.bootstrap.embeddings import piece_vectors
from tf_mumt.bootstrap.induction import induce_lexicon
from tf_mumt.smt.threads import side_by_side
from tf_mumt.config.settings import Config
from tf_mumt.data.encoded import encode_corpus
from tf_mumt.data.injection import inject_placeholders
from tf_mumt.data.inspection import Inspection
from tf_mumt.errors import CorpusError
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.pieces import PLACEHOLDERS, RESERVED
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary, learn_vocabulary
from tf_mumt.training.batches.prepared import Kind, embeddings_path, manifest_path, open_corpora
from tf_mumt.training.preparing.sizing import first_translations_wanted, mining_rounds
from tf_mumt.training.reporting.journal import Journal

Rows = Sequence[tuple[str, ...]]
CHUNK_ROWS = 20_000
ALIGNED_PIECES = 4_000_000  # read for the embeddings, over all corpora
HELD_OUT_LINES = 200  # a language, and never more than one line in fifty


def fingerprints(inspection: Inspection) -> dict[str, dict[str, Any]]:
    corpora = [*inspection.monolingual.values(), *inspection.parallel.values()]
    return {corpus.name: {"hash": corpus.fingerprint, "lines": corpus.kept} for corpus in corpora} | {
        f"the {a}→{b} word list": {"hash": zlib.crc32(json.dumps(rows).encode()), "lines": len(rows)}
        for (a, b), rows in inspection.dictionaries.items()
    }


def prepare(
    run: RunFolder, config: Config, inspection: Inspection, journal: Journal, vocabulary: Vocabulary | None
) -> None:
    run.encoded.mkdir()
    texts = {language: _sample(inspection, language) for language in config.languages}
    protected = {language: [protect_row((line,))[0] for line in lines] for language, lines in texts.items()}
    if vocabulary is None:
        journal.begin("learning the vocabulary")
        vocabulary = learn_vocabulary(list(protected.values()), config.vocabulary.size)
        if vocabulary.size < (config.vocabulary.size or 0):
            journal.warn(
                f"The text fills only {vocabulary.size:,} of the {config.vocabulary.size:,} pieces that "
                "vocabulary.size asks for, so the size was lowered."
            )
    with atomic_file(run.vocabulary) as file:
        file.write(vocabulary.proto)

    journal.begin("encoding")
    encoder = _Encoder(run, config, vocabulary, journal)
    probes = {language: _spread(lines, HELD_OUT_LINES) for language, lines in texts.items()}
    for language, corpus in inspection.monolingual.items():
        if held_out := _spread(texts[language], min(HELD_OUT_LINES, corpus.kept // 50)):
            probes[language] = held_out
        unseen = set(held_out)
        chunks = ([row for row in rows if row[0] not in unseen] for rows in corpus.chunks())
        encoder.write("monolingual", corpus.languages, map(encoder.for_training, chunks))
        protected[language] = [
            p for p, line in zip(protected[language], texts[language], strict=True) if line not in unseen
        ]
    for corpus in inspection.parallel.values():
        encoder.write("parallel", corpus.languages, map(encoder.for_training, corpus.chunks()))
    encoder.require_every_language()

    if config.train.uses_lexicon:
        journal.begin("inducing the lexicon")
        _write_first_translations(run, config, inspection, protected, encoder)
    if config.train.aligned_embeddings and not config.train.start_from:
        journal.begin("aligning the embeddings")
        _write_embeddings(run, config.model.width, vocabulary.size, encoder)
    write_json(run.samples, probes)
    manifest = {
        "fingerprints": fingerprints(inspection),
        "corpora": encoder.corpora,
        "writable": [np.flatnonzero(pieces).tolist() for pieces in encoder.writable],
    }
    write_text(manifest_path(run), json.dumps(manifest))


class _Encoder:
    def __init__(self, run: RunFolder, config: Config, vocabulary: Vocabulary, journal: Journal) -> None:
        self._run, self._config, self._vocabulary, self._journal = run, config, vocabulary, journal
        self.rng = np.random.default_rng(config.seed)
        self.corpora: dict[str, dict[str, Any]] = {}
        self.writable = np.zeros((len(config.languages), vocabulary.size), bool)
        self.writable[:, :RESERVED] = True

    def for_training(self, rows: Rows) -> Rows:
        return inject_placeholders([protect_row(row) for row in rows], self.rng)

    def write(self, kind: Kind, tags: Sequence[str], chunks: Iterable[Rows]) -> None:
        name, max_length = ".".join([kind, *tags]), self._config.model.max_length
        languages = [self._config.languages.index(tag) for tag in tags]
        used, too_long = encode_corpus(
            self._run.encoded / name, chunks, self._vocabulary, len(tags), max_length
        )
        if used.any():
            self.corpora[name] = {"kind": kind, "languages": languages}
        real = slice(1 if kind == "first" else 0, None)  # first translations copy the words they do not know
        self.writable[languages[real]] |= used[real]
        if too_long and kind != "first":
            self._journal.warn(
                f"Lines longer than model.max_length ({max_length} pieces) are left out: {too_long:,} of the "
                f"{kind} text of {':'.join(tags)}."
            )

    def require_every_language(self) -> None:
        for tag, pieces in zip(self._config.languages, self.writable, strict=True):
            if not pieces[RESERVED:].any():
                raise CorpusError(
                    f"No line of {tag} has words and fits model.max_length ({self._config.model.max_length} "
                    "pieces). Raise it, or split the text into sentences with split_sentences beside its path."
                )


def _write_first_translations(
    run: RunFolder, config: Config, inspection: Inspection, texts: dict[str, list[str]], encoder: _Encoder
) -> None:
    pairs = {
        languages: [(first, second) for first, second in map(protect_row, corpus.sample)]
        for languages, corpus in inspection.parallel.items()
    }
    lexicon = induce_lexicon(texts, pairs, config.seed, inspection.dictionaries, mining_rounds(config.train))
    lexicon.save(run.lexicon)
    directions = list(permutations(config.languages, 2))

    wanted = first_translations_wanted(config.train) // len(directions)

    def chunks(job: tuple[tuple[str, str], np.random.Generator]) -> list[Rows]:
        (source, target), rng = job
        order, made = rng.permutation(len(texts[target]))[:wanted], []
        for start in range(0, len(order), CHUNK_ROWS):
            rows = [(texts[target][index],) for index in order[start : start + CHUNK_ROWS]]
            real = [line for (line,) in inject_placeholders(rows, rng)]
            made.append(list(zip(lexicon.translate(real, target, source, rng), real, strict=True)))
        # A number that only one side has would teach the model to invent or drop numbers.
        mined = [row for row in lexicon.mined.get((source, target), ()) if not _has_placeholder(row)]
        return [*made, mined] if mined else [*made]

    jobs = zip(directions, encoder.rng.spawn(len(directions)), strict=True)
    for direction, made in zip(directions, side_by_side(chunks, jobs), strict=True):
        encoder.write("first", direction, made)


def _has_placeholder(row: Sequence[str]) -> bool:
    return any(placeholder in side for side in row for placeholder in PLACEHOLDERS)


def _write_embeddings(run: RunFolder, width: int, pieces: int, encoder: _Encoder) -> None:
    paired = [corpus.text for corpus in open_corpora(run, encoder.corpora) if corpus.kind != "monolingual"]

    def pairs() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for text in paired:
            lengths = text.lengths()
            stride = -(-int(lengths.sum()) * len(paired) // ALIGNED_PIECES)
            rows = np.arange(0, len(lengths), stride)
            for part in np.array_split(rows, -(-len(rows) // CHUNK_ROWS)):
                yield text.read(part, 0), text.read(part, 1)

    if paired:
        with atomic_file(embeddings_path(run)) as file:
            np.save(file, piece_vectors(pairs(), pieces, width, encoder.rng))


def _sample(inspection: Inspection, language: str) -> list[str]:
    """Of its monolingual text; for a language with none, of its side of the pairs."""
    corpora = (
        [inspection.monolingual[language]]
        if language in inspection.monolingual
        else [corpus for corpus in inspection.parallel.values() if language in corpus.languages]
    )
    return [row[corpus.languages.index(language)] for corpus in corpora for row in corpus.sample]


def _spread(lines: Sequence[str], count: int) -> list[str]:
    count = min(count, len(lines))
    return [lines[index * len(lines) // count] for index in range(count)]
