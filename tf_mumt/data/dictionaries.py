"""Bilingual word lists: in any form that parallel text takes, or as `mumt lexicon` prints them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations, product
from pathlib import Path

from tf_mumt.config.data import MultilingualFiles, ParallelEntry
from tf_mumt.config.settings import Config
from tf_mumt.data.corpus import Corpus
from tf_mumt.data.readers.labels import Labels
from tf_mumt.data.readers.sources import errors_of, find_files, format_of, parallel_sources
from tf_mumt.data.readers.tables.delimited import has_columns, read_table
from tf_mumt.errors import CorpusError
from tf_mumt.languages import canonical
from tf_mumt.text.normalizing import normalize
from tf_mumt.text.word_splitting import fold, split_words

LEXICON_COLUMNS = ("source_language", "target_language", "source", "target")
MOST_ENTRIES = 2_000_000
MOST_SENSES = 8
LONGEST_CELL = 500
FEW_USABLE = 0.1
_NOTE = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
_BETWEEN_SENSES = re.compile(r"[,;/|、，；،؛]")

Pair = tuple[str, str]
Dictionaries = dict[Pair, list[Pair]]  # by source and target language
_Row = tuple[Pair, Sequence[str]]
_WordList = tuple[list[Path], Iterator[_Row]]


def read_dictionaries(config: Config, run_format: int = 2) -> Dictionaries:
    found: defaultdict[Pair, set[Pair]] = defaultdict(set)
    total = 0
    for setting, entry in config.data.entries("dictionaries").items():
        with errors_of(setting):
            for files, rows in _files(setting, entry, config, run_format):
                name, before = " and ".join(map(str, files)), total
                for languages, cells in rows:
                    entries = list(product(_senses(cells[0]), _senses(cells[1])))
                    found[languages].update(entries)
                    total += len(entries)
                    if total > MOST_ENTRIES:
                        raise CorpusError(
                            f"{name}: word lists may have {MOST_ENTRIES:,} entries in all.", file=files[0]
                        )
                if total == before:
                    raise CorpusError(
                        f"{name}: no row has words in two of the run's languages ({', '.join(config.languages)}). "
                        "Fill it, or take it out of data.dictionaries.",
                        file=files[0],
                    )
    return {languages: sorted(entries) for languages, entries in sorted(found.items()) if entries}


def dictionary_warnings(dictionaries: Dictionaries, corpora: Iterable[Corpus]) -> Iterator[str]:
    """A list whose words the text lacks is probably in other languages than its columns say."""
    words: defaultdict[str, set[str]] = defaultdict(set)
    for corpus in corpora if dictionaries else ():
        for side, language in enumerate(corpus.languages):
            runs = {run for row in corpus.sample for run in row[side].split()}
            words[language].update(fold(word) for run in runs for word in split_words(run))

    def usable(phrase: str, language: str) -> bool:
        return words[language].issuperset(map(fold, split_words(phrase)))

    for (a, b), entries in dictionaries.items():
        fitting, swapped = (
            sum(usable(x, first) and usable(y, second) for x, y in entries)
            for first, second in ((a, b), (b, a))
        )
        if fitting <= FEW_USABLE * len(entries) or swapped > 2 * fitting:
            yield (
                f"Only {fitting:,} of the {len(entries):,} {a}→{b} entries of data.dictionaries have words "
                "that the text has. "
                + (
                    "Are the columns swapped?"
                    if swapped > 2 * fitting
                    else "Are its languages and its spelling those of the text?"
                )
            )


def _senses(cell: str) -> list[str]:
    """`Hund (m.), Köter` -> [Hund, Köter]"""
    senses = _BETWEEN_SENSES.split(_NOTE.sub(" ", cell)) if len(cell) <= LONGEST_CELL else []
    return [" ".join(sense.split()) for sense in senses if sense.strip()][:MOST_SENSES]


def _files(setting: str, entry: ParallelEntry, config: Config, run_format: int) -> Iterator[_WordList]:
    if not isinstance(entry, MultilingualFiles):
        yield from _as_parallel_text(setting, entry, config, run_format)
        return
    for path in find_files(entry.path):
        encoding = entry.encoding or config.data.encoding
        is_table = (entry.format or format_of(path)) not in ("tmx", "jsonl")
        if is_table and not entry.columns and has_columns(path, encoding, LEXICON_COLUMNS):
            yield [path], _lexicon_rows(path, encoding, entry, config.languages)
        else:
            yield from _as_parallel_text(setting, entry.model_copy(update={"path": path}), config, run_format)


def _as_parallel_text(
    setting: str, entry: ParallelEntry, config: Config, run_format: int
) -> Iterator[_WordList]:
    for source in parallel_sources({setting: entry}, config, run_format):
        yield (
            source.files(),
            (
                ((a, b), cells)
                for rows in source.rows()
                for a, b in permutations(rows.texts, 2)
                for cells in zip(rows.texts[a], rows.texts[b], strict=True)
            ),
        )


def _lexicon_rows(
    path: Path, encoding: str, entry: MultilingualFiles, languages: Sequence[str]
) -> Iterator[_Row]:
    named = entry.model_copy(update={"columns": {name: name for name in LEXICON_COLUMNS}})
    for line, row in read_table(path, encoding, named, Labels(languages, named.columns)):
        a, b, *cells = normalize([row[name] for name in LEXICON_COLUMNS])
        if not (a and b) or canonical(a) == canonical(b):
            raise CorpusError(
                f"{path}, line {line} needs two languages, as source_language and target_language.",
                file=path,
                line=line,
            )
        if canonical(a) in languages and canonical(b) in languages:
            yield (canonical(a), canonical(b)), cells
