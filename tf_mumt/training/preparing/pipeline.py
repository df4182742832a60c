"""From checked corpora to a vocabulary, a phrase-based translator and the network's encoded data."""

import json
from collections.abc import Iterable, Iterator

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.data.corpus import Corpus
from tf_mumt.data.inspection import Inspection
from tf_mumt.files.atomic import atomic_file, write_json, write_text
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.runs.checkpoints import VOCABULARY_MASK
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.learning import learn
from tf_mumt.smt.progress import Progress
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary, learn_vocabulary
from tf_mumt.training.batches.prepared import (
    OWN_SYNTHETIC,
    Kind,
    PreparedData,
    embeddings_path,
    lexicon_path,
    manifest_path,
    open_corpora,
)
from tf_mumt.training.preparing.embeddings import piece_vectors
from tf_mumt.training.preparing.encoding import Encoder
from tf_mumt.training.preparing.held_out import HeldOut, Seen
from tf_mumt.training.preparing.known_words import known_words
from tf_mumt.training.preparing.lexicon import count_lexicon, write_lexicon
from tf_mumt.training.preparing.phrase_text import save_phrase_text
from tf_mumt.training.preparing.phrases import learn_phrases, phrase_budget, read_corpora
from tf_mumt.training.preparing.respelling import orthographies_for, respelt
from tf_mumt.training.preparing.synthetic import Made, synthetic_pairs
from tf_mumt.training.reporting.journal import Journal

CHUNK_ROWS = 20_000
ALIGNED_PIECES = 4_000_000  # read for the embeddings, over all corpora


def prepare(
    run: RunFolder,
    config: Config,
    inspection: Inspection,
    seen: Seen,
    journal: Journal,
    vocabulary: Vocabulary | None,
    trained_mask: np.ndarray | None = None,
) -> None:
    """With the target vocabulary mask of a network that has trained already, it writes only `encoded/`."""
    run.encoded.mkdir()
    is_new = trained_mask is None
    counts, has_network = config.train.has_phrases, bool(config.train.stages)
    has_lexicon = is_new and has_network and bool(config.model.lexicon_bias)
    aligns = is_new and has_network and config.train.aligned_embeddings
    aligns &= not (config.train.start_from or config.model.affix_embeddings)
    pieces, reading, phrases, encoding, translating, counting, embedding = Progress(journal.preparing).split(
        4, 2 * counts, 75 * counts, 5, 10 * counts * has_network, 8 * has_lexicon, 4 * aligns
    )
    samples = {language: _sample(inspection, language) for language in config.languages}
    held_out = HeldOut.of(inspection, samples, counts, config.seed, seen)
    if is_new:
        write_json(run.samples, held_out.lines)
    else:
        held_out = held_out.with_stored(run)
    orthographies = (
        Orthographies.of(vocabulary) if vocabulary and not is_new else orthographies_for(config, inspection)
    )
    as_written, (inspection, held_out) = held_out, respelt(orthographies, inspection, held_out)
    if vocabulary is None:
        pieces.doing("learning the vocabulary")
        vocabulary = _learn_vocabulary(config, inspection, journal)
        vocabulary = vocabulary.with_known_words(known_words(inspection, vocabulary))
    if is_new:
        vocabulary = orthographies.stored_in(vocabulary)
        with atomic_file(run.vocabulary) as file:
            file.write(vocabulary.proto)

    if counts:  # first, so that the run translates as soon as it can
        reading.doing("reading the text for the phrase-based translator")
        corpora = read_corpora(config, inspection, held_out, journal, vocabulary.marks_numbers)
        if is_new:
            learnt = learn_phrases(run, config, corpora, as_written, vocabulary, journal, phrases)
        else:  # the stored tables lack the pairs that were mined and converted on the way
            learnt = learn(corpora, phrase_budget(config), config.seed, phrases)
        save_phrase_text(run, corpora, phrase_budget(config))

    encoder = Encoder(run, config, vocabulary, journal)
    if trained_mask is not None:
        encoder.vocabulary_mask |= trained_mask
    parts = encoding.doing("encoding").split(
        *(corpus.kept * len(corpus.languages) for corpus in inspection.corpora)
    )
    for corpus, part in zip(inspection.corpora, parts, strict=True):
        _encode(encoder, corpus, held_out, part)
    if has_network:
        encoder.require_every_language()

    if counts:
        # With no network, `mumt improve` aligns by these.
        made: Iterable[Made] = ((OWN_SYNTHETIC, *each) for each in learnt.synthetic.items())
        if has_network:
            translating = translating.doing("back-translating for the network")
            made = synthetic_pairs(learnt, corpora, config, encoder.rng, translating)
        for kind, direction, rows in made:
            chunks = (rows[start : start + CHUNK_ROWS] for start in range(0, len(rows), CHUNK_ROWS))
            encoder.write(kind, direction, chunks)
        del corpora, learnt
    if has_lexicon:
        _write_lexicon(run, config, inspection, encoder, counting.doing("counting the network's lexicon"))
    if aligns:
        embedding.doing("aligning the embeddings")
        _write_embeddings(run, config.model.width, vocabulary.size, encoder)
    if is_new:
        run.shortlist.unlink(missing_ok=True)
    manifest = {
        "corpora": encoder.corpora,
        VOCABULARY_MASK: [np.flatnonzero(mask).tolist() for mask in encoder.vocabulary_mask],
    }
    write_text(manifest_path(run), json.dumps(manifest))


def _learn_vocabulary(config: Config, inspection: Inspection, journal: Journal) -> Vocabulary:
    """Of each language's real text, or else of what a machine made."""

    def lines(language: str) -> Iterator[str]:
        corpora = [corpus for corpus in inspection.corpora if language in corpus.languages]
        corpora = [corpus for corpus in corpora if corpus.synthetic != language] or corpora
        found = {row[corpus.languages.index(language)]: None for corpus in corpora for row in corpus.sample}
        return (protect_row((line,))[0] for line in found)

    whole_words = bool(config.model.lexicon_bias and config.model.affix_embeddings and config.train.stages)
    vocabulary = learn_vocabulary(map(lines, config.languages), config.vocabulary.size, whole_words)
    if vocabulary.size < (config.vocabulary.size or 0):
        journal.warn(
            f"The text fills only {vocabulary.size:,} of the {config.vocabulary.size:,} pieces that "
            "vocabulary.size asks for, so the size was lowered."
        )
    return vocabulary


def _encode(encoder: Encoder, corpus: Corpus, held_out: HeldOut, progress: Progress) -> None:
    kind: Kind = (
        "synthetic" if corpus.synthetic else "parallel" if len(corpus.languages) > 1 else "monolingual"
    )
    sides = slice(None, None, -1 if corpus.synthetic == corpus.languages[-1] else 1)  # the made one first

    marks = encoder.vocabulary.marks_numbers

    def chunks() -> Iterator[list[tuple[str, ...]]]:
        done = 0
        for rows in corpus.chunks():
            yield [protect_row(row[sides], marks) for row in held_out.without(corpus.languages, rows)]
            done += len(rows)
            progress(done / corpus.kept)

    encoder.write(kind, corpus.languages[sides], chunks())


def _write_lexicon(
    run: RunFolder, config: Config, inspection: Inspection, encoder: Encoder, progress: Progress
) -> None:
    data = PreparedData(open_corpora(run, encoder.corpora), encoder.vocabulary_mask, encoder.vocabulary)
    number, marks = config.languages.index, data.vocabulary.marks_numbers
    lists = {
        (number(source), number(target)): [protect_row(row, marks) for row in rows]
        for (source, target), rows in inspection.dictionaries.items()
    }
    write_lexicon(lexicon_path(run), count_lexicon(data, lists, progress))


def _write_embeddings(run: RunFolder, width: int, pieces: int, encoder: Encoder) -> None:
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
    """Of its monolingual text; else of its side of real pairs; else of what a machine made."""
    corpora = [corpus for corpus in inspection.corpora if language in corpus.languages]
    own = [inspection.monolingual[language]] if language in inspection.monolingual else []
    corpora = own or [corpus for corpus in corpora if corpus.synthetic != language] or corpora
    return [row[corpus.languages.index(language)] for corpus in corpora for row in corpus.sample]
