"""Makes words of headwords and glosses, which follow the conventions of interlinear text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from tf_mumt.data.readers.corpus_file import CorpusFile

_AFFIX = re.compile(r"[-=~].*|.*[-=~]")
_CATEGORY = re.compile(r"(?=.*[A-Z])[A-Z0-9._:/?=-]{2,}")  # 2SG, DIST, 1PL.EXCL
_JOINED_WORDS = re.compile(r"_|(?<=[^\W\d]{2})\.(?=[^\W\d]{2})")  # go_down, go.down


def is_word(headword: str) -> bool:
    """An affix or a clitic never stands alone in a text."""
    return bool(headword) and not _AFFIX.fullmatch(headword)


def gloss_rows(
    headwords: Mapping[str, str], glosses: Mapping[str, Iterable[str]]
) -> Iterator[dict[str, str]]:
    """One sense as rows of a word list, with one gloss of each language in a row. Both are keyed by language."""
    is_acronym = any(map(str.isupper, headwords.values()))
    words = (_words(texts, is_acronym) or [""] for texts in glosses.values())
    return (dict(zip(glosses, row, strict=True)) | dict(headwords) for row in product(*words))


def _words(glosses: Iterable[str], is_acronym: bool) -> list[str]:
    """Without those that only name a grammatical category, as capitals do unless the headword has them."""
    parts = (part.strip() for gloss in glosses for part in gloss.split(";"))
    return [_JOINED_WORDS.sub(" ", part) for part in parts if is_acronym or not _CATEGORY.fullmatch(part)]


def note_contents(file: CorpusFile, entries: int, affixes: int, examples: int) -> None:
    left_out = f" ({affixes:,} are affixes or have no headword, and give no words)" if affixes else ""
    file.note(f"{entries:,} entries{left_out}, {examples:,} example sentences")
    file.counts["examples"] = examples
