"""Reads the pairs or the word list of one file, with no config."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from tf_mumt.config.data import MultilingualFiles
from tf_mumt.data.dictionaries import Dictionaries, both_ways, merged, read_word_lists
from tf_mumt.data.readers.sources import Reading, parallel_sources
from tf_mumt.data.readers.tables.layout import NoColumnsError
from tf_mumt.errors import CorpusError
from tf_mumt.languages import canonical

Columns = Mapping[str, str] | Sequence[str]  # as in a config


def read_pairs(path: Path, languages: Sequence[str]) -> Dictionaries:
    """The rows with text on both sides, in the file's order, whole and not cleaned. Each pair is there both ways."""
    found: Dictionaries = defaultdict(list)
    with _reading(path, languages) as reading:
        for source in (sources := parallel_sources({"": MultilingualFiles(path=path)}, reading)):
            for direction, (x, y) in both_ways(source):
                if x and y:
                    found[direction].append((x, y))
    if not found:
        raise sources[0].no_pairs()
    return dict(found)


def read_word_list(path: Path, languages: Sequence[str], columns: Columns | None = None) -> Dictionaries:
    """As data.dictionaries reads it: in the file's order, with each choice apart and no notes in brackets.

    `columns` serves only a file that does not name its languages: a table with no header, or a Toolbox dictionary.
    """
    with _reading(path, languages) as reading:
        try:
            lists = read_word_lists({"": MultilingualFiles(path=path)}, reading)
        except NoColumnsError:
            if not columns:
                raise
            entry = MultilingualFiles.model_validate({"path": path, "columns": columns})
            lists = read_word_lists({"": entry}, reading)
    return merged(lists.values())


@contextmanager
def _reading(path: Path, languages: Sequence[str]) -> Iterator[Reading]:
    """Its errors point to no setting."""
    reading = Reading([canonical(tag) for tag in languages])
    if not path.exists():
        raise CorpusError.at(path, "does not exist.")
    try:
        yield reading
    except NoColumnsError as error:
        raise CorpusError(
            f"{error.problem} Give it as a table whose first row names the languages, such as "
            f"{' and '.join(reading.languages[:2])}.",
            file=path,
            line=error.line,
        ) from None
