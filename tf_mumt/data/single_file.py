"""Reads the pairs or the word list of one file, with no config."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import permutations
from pathlib import Path

from tf_mumt.config.data import MultilingualFiles
from tf_mumt.data.dictionaries import Pair, merged, read_word_lists
from tf_mumt.data.readers.sources import Reading, parallel_sources
from tf_mumt.data.readers.tables.layout import NoColumnsError
from tf_mumt.errors import CorpusError
from tf_mumt.languages import canonical

ByDirection = dict[Pair, list[Pair]]  # keyed by source and target language
Columns = Mapping[str, str] | Sequence[str]  # as in a config


def read_pairs(path: Path, languages: Sequence[str], columns: Columns | None = None) -> ByDirection:
    """The rows with text on both sides, in the file's order, whole and not cleaned. Each pair is there both ways.

    `columns` serves only a file that does not name its languages: a table with no header, or a Toolbox dictionary.
    """
    return _read(_pairs, path, languages, columns)


def read_word_list(path: Path, languages: Sequence[str], columns: Columns | None = None) -> ByDirection:
    """As data.dictionaries reads it: in the file's order, with each choice apart and no notes in brackets."""
    return _read(_words, path, languages, columns)


def _words(entry: MultilingualFiles, reading: Reading) -> ByDirection:
    return merged(read_word_lists({"": entry}, reading).values())


def _pairs(entry: MultilingualFiles, reading: Reading) -> ByDirection:
    found: ByDirection = defaultdict(list)
    for source in (sources := parallel_sources({"": entry}, reading)):
        for rows in source.rows():
            for a, b in permutations(rows.texts, 2):
                found[a, b] += [(x, y) for x, y in zip(rows.texts[a], rows.texts[b], strict=True) if x and y]
    if not any(found.values()):
        raise sources[0].no_pairs()
    return {direction: pairs for direction, pairs in found.items() if pairs}


def _read(
    read: Callable[[MultilingualFiles, Reading], ByDirection],
    path: Path,
    languages: Sequence[str],
    columns: Columns | None,
) -> ByDirection:
    reading = Reading([canonical(tag) for tag in languages])
    if not path.exists():
        raise CorpusError.at(path, "does not exist.")
    try:
        try:
            return read(MultilingualFiles(path=path), reading)
        except NoColumnsError:
            if not columns:
                raise
        return read(MultilingualFiles.model_validate({"path": path, "columns": columns}), reading)
    except NoColumnsError as error:
        raise CorpusError(
            f"{error.problem} Give it as a table whose first row names the languages, such as "
            f"{' and '.join(reading.languages[:2])}.",
            file=path,
            line=error.line,
        ) from None
