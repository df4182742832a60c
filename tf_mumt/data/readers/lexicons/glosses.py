"""Makes words of headwords and glosses, which follow the conventions of interlinear text."""

import re
from collections.abc import Iterable

from tf_mumt.data.readers.corpus_file import CorpusFile

_AFFIX = re.compile(r"[-=~].*|.*[-=~]")
_CATEGORY = re.compile(r"(?=.*[A-Z])[A-Z0-9._:/?=-]{2,}")  # 2SG, DIST, 1PL.EXCL
_JOINED_WORDS = re.compile(r"_|(?<=[^\W\d]{2})\.(?=[^\W\d]{2})")  # go_down, go.down


def is_word(headword: str) -> bool:
    """An affix or a clitic never stands alone in a text."""
    return bool(headword) and not _AFFIX.fullmatch(headword)


def as_senses(glosses: Iterable[str]) -> str:
    """One cell of a word list, without the glosses that only name a grammatical category."""
    senses = (sense.strip() for gloss in glosses for sense in gloss.split(";"))
    return "; ".join(
        _JOINED_WORDS.sub(" ", sense) for sense in senses if sense and not _CATEGORY.fullmatch(sense)
    )


def note_contents(file: CorpusFile, entries: int, affixes: int, examples: int) -> None:
    left_out = f" ({affixes:,} are affixes or have no headword, and give no words)" if affixes else ""
    file.note(f"{entries:,} entries{left_out}, {examples:,} example sentences")
    file.counts["examples"] = examples
