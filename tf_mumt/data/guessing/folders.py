"""Guesses what each file of a folder is for, from its name and its first rows, for a user to correct."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np

from tf_mumt.data.guessing.previews import SIDE_HEADERS, Preview, language_of, preview
from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.formats import CATALOGUES, LEXICONS, SCRIPTURE, SUFFIXES, format_of, plain_name
from tf_mumt.data.readers.paths import JUNK_FILES, find_files
from tf_mumt.data.readers.prose.scripture import PARATEXT_SETTINGS, scripture_format
from tf_mumt.documents.verses import BOOKS
from tf_mumt.errors import CorpusError

MOST_FILES = 300
ROWS_SHOWN = 5
_DEEPEST = 4  # folders
_FEWEST_LINES, _ALIGNED_FIT = 15, 0.45  # the correlation of aligned lines' lengths
_VALIDATION = {"val", "valid", "validation", "dev", "devel"}
_TEST = {"test", "devtest"}
_WORDS = {"dict", "dictionary", "lexicon", "glossary", "terms", "vocab", "vocabulary", "words", "wordlist"}
# Each is some language's code too.
_FILE_TYPES = {"doc", "pdf", "tab", "txt", *(suffix[1:] for suffix in SUFFIXES if len(suffix) == 4)}
_ROLES = {"all", "big", "lib", "log", "mono", "new", "old", "raw", "ref", "set", "src", "tgt", "tok", "trg"}
_NOT_CODES = {*_VALIDATION, *_FILE_TYPES, *_ROLES, "bak", "zip"}
_NOT_CORPORA = re.compile(
    r"(readme|licen[cs]e|copying)\b.*|(terms|vref)\.txt|.*\.(ya?ml|toml|py|sh|bak|lift-ranges)", re.I
)

Kind = Literal["text", "pairs", "words", "words and pairs", "validation"]


@dataclass(frozen=True)
class Guess:
    path: Path  # a file, or a folder of books
    kind: Kind | None  # None: to be left out
    format: str
    languages: tuple[str, ...] = ()  # too few where the user must tell
    columns: dict[str, str] = field(default_factory=dict)  # by language, as the config's `columns` takes them
    choices: tuple[str, ...] = ()  # all that `columns` can name; none in a file of one language
    rows: Sequence[tuple[str, ...]] = ()  # the first, with a cell for each choice
    partners: tuple[Path, ...] = ()  # the other sides, if it is one of several aligned files
    problem: str | None = None  # why it is left out, or has no rows
    options: dict[str, Any] = field(default_factory=dict)  # further settings beside its path; never guessed

    def is_aligned_with(self, other: "Guess") -> bool:
        """Whether they are sides of one set of aligned files."""
        files = {self.path, *self.partners}
        return bool(self.partners) and (self.kind, files) == (other.kind, {other.path, *other.partners})


def guess_folder(folder: Path, languages: Sequence[str] = ()) -> list[Guess]:
    """For its first MOST_FILES files, in order of name. `languages` are any that the user has given already."""
    if not folder.is_dir():
        raise CorpusError.at(folder, "is not a folder.")
    guesses, alike = {}, defaultdict(list)
    for path, first in islice(_files(folder, _DEEPEST), MOST_FILES):
        words = _words_of(path, folder)
        found = preview(first, languages)
        guess = _guess(path, found, words, languages)
        if not guess.choices:
            at, _ = _language_in(words, languages)
            may_be_side = guess.kind and not {"mono", "monolingual"} & set(words)
            if may_be_side and (guess.format in SCRIPTURE or guess.format == "text" and at is not None):
                is_book = guess.format in SCRIPTURE
                pattern = ("books",) if is_book else (*words[:at], "*", *words[(at or 0) + 1 :])
                alike[pattern].append((guess, found))
        guesses[path] = guess
    for group in alike.values():
        sides = [guess for guess, found in group if _aligned(found, group[0][1])]
        for guess in sides if len(sides) > 1 else ():
            partners = tuple(other.path for other in sides if other is not guess)
            kind: Kind | None = "pairs" if guess.kind == "text" else guess.kind
            guesses[guess.path] = replace(guess, partners=partners, kind=kind)
    # Text in one language cannot be validated on, and must not be trained on.
    alone = "It is named like validation text, but no file seems to translate it line by line."
    for path, guess in guesses.items():
        if guess.kind == "validation" and not (guess.choices or guess.partners):
            guesses[path] = replace(guess, kind=None, problem=alone)
    return list(guesses.values())


def guess_file(path: Path, languages: Sequence[str] = (), encoding: str | None = None) -> Guess:
    """A glob or a folder is judged by its first file."""
    first = find_files(path)[0]
    found = preview(first, languages, encoding)
    return _guess(path, found, _words_of(first, first.parent), languages)


def _files(folder: Path, depth: int) -> Iterator[tuple[Path, Path]]:
    """Each with the file that shows what it holds: for a folder of books, the first."""
    try:
        with os.scandir(folder) as entries:
            children = sorted(Path(entry) for entry in entries if not entry.name.startswith(JUNK_FILES))
    except OSError:
        return
    files = [child for child in children if child.is_file() and not _NOT_CORPORA.fullmatch(child.name)]
    if depth < _DEEPEST and (book := _first_book(files)):
        yield folder, book
        return
    yield from ((file, file) for file in files)
    for child in children if depth else ():
        if child.is_dir() and not (child / "run.json").exists():
            yield from _files(child, depth - 1)


def _first_book(files: Sequence[Path]) -> Path | None:
    """If they are one language's: a Paratext project, or mostly books, with none named as xnr.csv is."""
    books = [file for file in files if file.suffix.lower() in (".sfm", ".usfm", ".csv", ".tsv", ".xlsx")]
    tags = [
        file.stem
        for file in books
        if re.fullmatch("[a-z]{2,3}", file.stem) and file.stem.upper() not in BOOKS
    ]
    is_project = any(file.name == PARATEXT_SETTINGS for file in files)
    if not is_project and (2 * len(books) < len(files) or tags):
        return None
    shown = (CorpusFile(file, format_of(file) or "text") for file in books[:3])
    return next((file.path for file in shown if scripture_format(file)), None)


def _guess(path: Path, found: Preview, words: Sequence[str], languages: Sequence[str]) -> Guess:
    columns = found.columns
    kind: Kind | None = "pairs" if found.choices and not found.is_text else "text"
    if found.choices and not (columns or found.languages):
        columns = _by_file_name(found, words, languages)
    is_listing = found.format in LEXICONS or found.languages or _WORDS & set(words)
    if kind == "pairs" and (is_listing or _single_words(found)):
        kind = "words"
    elif _VALIDATION & set(words):
        kind = "validation"
    problem = found.problem
    if any(word.rstrip("0123456789") in _TEST for word in words):
        kind, problem = None, "It is named like a test set, which must not be trained on."
    elif problem and not found.too_large:
        kind = None
    rows = [row for row in found.rows if any(row)][:ROWS_SHOWN]
    tags = (found.languages or columns) if found.choices else filter(None, _language_in(words, languages)[1:])
    return Guess(path, kind, found.format, tuple(tags), columns, found.choices, rows, (), problem)


def _by_file_name(found: Preview, words: Sequence[str], languages: Sequence[str]) -> dict[str, str]:
    """As in en-ko.txt, for a table that does not name its languages."""
    named = list(dict.fromkeys(filter(None, (_tag(word, languages) for word in words))))
    if found.is_text:
        return dict.fromkeys(named[-1:], found.choices[0])
    if all(map(str.isdecimal, found.choices)):
        sides = list(found.choices[:2])
    else:  # sourceString, and not sourceLang
        size = {name: sum(len(row[at]) for row in found.rows) for at, name in enumerate(found.choices)}
        alike = ([name for name in size if name.lower().startswith(starts)] for starts in SIDE_HEADERS)
        sides = [max(names, key=size.__getitem__) for names in alike if names]
    return dict(zip(named[-2:], sides, strict=True)) if len(named) > 1 and len(sides) == 2 else {}


def _single_words(found: Preview) -> bool:
    worded = (at for at in range(len(found.choices)) if not all(row[at].isdecimal() for row in found.rows))
    columns = [found.choices.index(name) for name in found.columns.values()] or [next(worded, 0)]
    shortest = [min(len(row[at].split()) for at in columns) for row in found.rows]
    ends_sentence = any(row[columns[0]].endswith((".", "!", "?")) for row in found.rows)
    return found.format not in CATALOGUES and shortest.count(1) > 0.7 * len(shortest) and not ends_sentence


def _words_of(path: Path, folder: Path) -> list[str]:
    """Those of its path within the folder. A region or a script stays with its language, as in pt-BR."""
    name = plain_name(path).relative_to(folder).as_posix()
    return [word.lower() for word in re.findall(r"[a-z]{2,3}[-_](?:[A-Z]{2}|[A-Z][a-z]{3})\b|[^\W_]+", name)]


def _language_in(words: Sequence[str], languages: Sequence[str]) -> tuple[int | None, str | None]:
    """The last word that names one, as in pairs.en-fr.fr; or else, with no language, src or tgt."""
    last = max((at for at, word in enumerate(words) if word not in _NOT_CODES), default=-1)
    for at, word in reversed(list(enumerate(words))):
        # Nearly half of all three-letter words are codes, so such a word counts only at the end.
        if (tag := _tag(word, languages)) and (len(word) != 3 or at == last or tag in languages):
            return at, tag
    return next((at for at, word in enumerate(words) if word in ("src", "tgt", "trg")), None), None


def _tag(word: str, languages: Sequence[str]) -> str | None:
    return language_of(word, languages) if word in languages or word not in _NOT_CODES else None


def _aligned(one: Preview, other: Preview) -> bool:
    if one is other or one.format in SCRIPTURE:
        return True
    if (one.whole or other.whole) and len(one.rows) != len(other.rows):
        return False
    lengths = np.sqrt([[len(a[0]), len(b[0])] for a, b in zip(one.rows, other.rows, strict=False)]).T
    if len(one.rows) < _FEWEST_LINES or not lengths.std(axis=1).all():
        return one.whole
    return bool(np.corrcoef(lengths)[0, 1] > _ALIGNED_FIT)
