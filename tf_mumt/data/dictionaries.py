"""Bilingual word lists: in any form that parallel text takes, or as `mumt lexicon` prints them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise, permutations, product
from pathlib import Path

from tf_mumt.config.data import MultilingualFiles, ParallelEntry
from tf_mumt.data.corpus import Corpus
from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.formats import TABLES
from tf_mumt.data.readers.labels import Labels
from tf_mumt.data.readers.rows import Record
from tf_mumt.data.readers.sources import Reading, Source, errors_of, parallel_sources, read_multilingual
from tf_mumt.data.readers.tables.layout import NoColumnsError
from tf_mumt.errors import CorpusError
from tf_mumt.languages import canonical
from tf_mumt.text.normalizing import normalize
from tf_mumt.text.spans import find_spans
from tf_mumt.text.stand_ins import STAND_INS, spelt_out
from tf_mumt.text.word_splitting import fold, split_words

LEXICON_COLUMNS = ("source_language", "target_language", "source", "target")
MOST_ENTRIES, MOST_CHARACTERS = 2_000_000, 200_000_000
FEW_USABLE = 0.1
CHOICE_MARKS = ";/|"  # those that a language may spell with
_NOTE = re.compile(r" ?(?:\([^()]*\)|\[[^][]*\]|\{[^{}]*\}|（[^（）]*）)")
_MARK = "[,;/|、，；،؛]"
_ONLY_IN_LISTS = re.compile("[;|；؛]")
_BETWEEN_CHOICES = re.compile(rf"(?<!\d)(?<!\d ){_MARK}|{_MARK}(?! ?\d)")

Pair = tuple[str, str]
Dictionaries = dict[Pair, list[Pair]]  # by source and target language
_Row = tuple[Pair, Sequence[str]]


def read_word_lists(
    entries: Mapping[str, ParallelEntry], reading: Reading, letters: Mapping[str, Collection[str]] = {}
) -> dict[Source, Dictionaries]:
    """`entries` are keyed by their settings. The marks in a language's `letters` part no choices."""
    lists: dict[Source, Dictionaries] = {}
    count = characters = 0
    hiding = {tag: {ord(mark): STAND_INS[mark] for mark in marks} for tag, marks in letters.items()}
    for setting, entry in entries.items():
        with errors_of(setting):
            for source, rows in _lists(setting, entry, reading):
                found = lists[source] = {}
                for direction, cells in rows:
                    hidden = (
                        cell.translate(hiding.get(tag, {}))
                        for tag, cell in zip(direction, cells, strict=True)
                    )
                    for x, y in entries_of(*hidden):
                        pair = (spelt_out(x), spelt_out(y)) if hiding else (x, y)
                        found.setdefault(direction, []).append(pair)
                        count, characters = count + 1, characters + len(pair[0]) + len(pair[1])
                    if count > MOST_ENTRIES or characters > MOST_CHARACTERS:
                        raise source.error(
                            f"word lists may have {MOST_ENTRIES:,} entries and {MOST_CHARACTERS:,} characters in all."
                        )
                if not found:
                    raise source.no_pairs(f"words in {Labels(reading.languages).wanted}")
    return lists


def merged(lists: Collection[Dictionaries]) -> Dictionaries:
    """Each entry once, in the order of the files and their rows."""
    return {
        direction: list(dict.fromkeys(pair for each in lists for pair in each.get(direction, ())))
        for direction in sorted({direction for each in lists for direction in each})
    }


def entries_of(source: str, target: str) -> list[Pair]:
    """A row's, without notes in brackets. A cell lists choices only if the other has no mark that parts them.

    dog | Hund (m.), Köter  ->  dog: Hund, dog: Köter
    Yes/No | Ja/Nein        ->  Yes/No: Ja/Nein
    """
    source, target = (_NOTE.sub("", cell).strip() for cell in (source, target))
    sources, targets = _parts(source), _parts(target)
    if len(sources) > 1 and len(targets) > 1:
        return [(source, target)]
    sources, targets = _choices(source, sources, target), _choices(target, targets, source)
    pairs = product(dict.fromkeys([source, *sources]), targets)
    return [pair for pair in pairs if all(pair)]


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
        is_swapped = swapped > 2 * fitting
        if is_swapped or fitting <= FEW_USABLE * len(entries):
            doubt = (
                "the columns swapped" if is_swapped else "its languages and its spelling those of the text"
            )
            yield (
                f"Only {fitting:,} of the {len(entries):,} {a}→{b} entries of data.dictionaries have words "
                f"that the text has. Are {doubt}?"
            )


def _choices(cell: str, parts: list[str], other: str) -> list[str]:
    """Its parts, unless it is an abbreviation or a phrase. A semicolon or a bar is in neither."""
    if len(parts) == 1 or _ONLY_IN_LISTS.search(cell):
        return parts
    # km/h. In a script without capitals, two letters are an ordinary word.
    is_short = any(len(part) <= 2 and part.lower() != part.upper() for part in parts)
    # "Hello, world" is spelt as a sentence, and its translation has more words than either part.
    is_sentence = parts[0][:1].isupper() and parts[-1][:1].islower()
    is_phrase = is_sentence and all(len(part.split()) < len(other.split()) for part in parts)
    return [cell] if is_short or is_phrase else parts


def _parts(cell: str) -> list[str]:
    """A mark within an address, a tag or the like parts nothing."""
    if not (marks := [mark.start() for mark in _BETWEEN_CHOICES.finditer(cell)]):
        return [cell]
    inside = {place for span in find_spans(cell) for place in range(*span.span())}
    cuts = [-1, *(mark for mark in marks if mark not in inside), len(cell)]
    return [cell[start + 1 : end].strip() for start, end in pairwise(cuts)]


def _lists(setting: str, entry: ParallelEntry, reading: Reading) -> Iterator[tuple[Source, Iterator[_Row]]]:
    for source in parallel_sources({setting: entry}, reading, words=True):
        file = source.inputs[0]
        printed = _printed_lexicon(file, entry)
        yield source, _lexicon_rows(file.path, printed, reading.languages) if printed else both_ways(source)


def both_ways(source: Source) -> Iterator[_Row]:
    for rows in source.rows():
        for a, b in permutations(rows.texts, 2):
            yield from (((a, b), cells) for cells in zip(rows.texts[a], rows.texts[b], strict=True))


def _printed_lexicon(file: CorpusFile, entry: ParallelEntry) -> Iterator[Record] | None:
    """Its rows, if it has the columns of `mumt lexicon`."""
    if not isinstance(entry, MultilingualFiles) or file.format not in TABLES or entry.columns:
        return None
    labels = Labels(LEXICON_COLUMNS, {name: name for name in LEXICON_COLUMNS})
    records = read_multilingual(file, entry, labels)
    try:
        return chain(list(islice(records, 1)), records)
    except NoColumnsError:
        file.notes.clear()
        return None


def _lexicon_rows(path: Path, records: Iterable[Record], languages: Sequence[str]) -> Iterator[_Row]:
    for line, row in records:
        a, b, *cells = normalize([row[name] for name in LEXICON_COLUMNS])
        if not (a and b) or canonical(a) == canonical(b):
            raise CorpusError.at(path, "needs two languages, as source_language and target_language.", line)
        if canonical(a) in languages and canonical(b) in languages:
            yield (canonical(a), canonical(b)), cells
