"""Corrected sentences, which a model gives back exactly. A run and its exports hold the same file."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tf_mumt.errors import ModelError, refuse_later_format
from tf_mumt.files.atomic import write_text
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.normalizing import normalize_spelling
from tf_mumt.text.stand_ins import APOSTROPHES

MEMORY_FORMAT = 1
EXPORTED_MEMORY = Path("assets.extra/translation_memory.json")  # within a version of a SavedModel
ZERO_WIDTH_SPACE = "\u200b"
_BREAKS = re.compile(r" *[\t\r\v\f\x1c-\x1e\x85\u2028\u2029]+ *")


class Correction(NamedTuple):
    source_language: str
    target_language: str
    source: str
    translation: str


class TranslationMemory:
    """Of two corrections of one text, the later prevails."""

    def __init__(self, corrections: Iterable[Correction] = ()) -> None:
        self._found: dict[tuple[str, str], dict[str, Correction]] = {}  # the inner key is the source language
        for each in map(tidied, corrections):
            if each.source and each.translation:
                rivals = self._found.setdefault((each.target_language, one_apostrophe(each.source)), {})
                rivals.pop(each.source_language, None)
                rivals[each.source_language] = each

    @property
    def corrections(self) -> list[Correction]:
        """Oldest first for any one text, with their sources as `memory_key` spells them."""
        return [each for rivals in self._found.values() for each in rivals.values()]

    def __bool__(self) -> bool:
        return bool(self._found)

    def find(self, text: str, to: str, source: str | None = None) -> Correction | None:
        """Without `source`, from any language."""
        rivals = self._found.get((to, one_apostrophe(memory_key(text))), {})
        return rivals.get(source) if source else next(reversed(rivals.values()), None)

    def as_text(self) -> str:
        """JSON, with a correction a line."""
        rows = ",\n".join(json.dumps(each, ensure_ascii=False) for each in self.corrections)
        return f'{{"format": {MEMORY_FORMAT}, "corrections": [\n{rows}\n]}}\n'

    @classmethod
    def parse(cls, content: bytes | str, path: Path) -> "TranslationMemory":
        """`path` is for messages."""
        try:
            record = json.loads(content)
            refuse_later_format(path, record["format"], MEMORY_FORMAT)
            rows = record["corrections"]
            if not all(isinstance(row, list) and all(isinstance(cell, str) for cell in row) for row in rows):
                raise TypeError
            return cls(Correction(*row) for row in rows)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise ModelError(
                f"{path} is damaged: it does not list corrections. Copy it again, or delete it to do without them.",
                file=path,
            ) from None

    @classmethod
    def read(cls, path: Path) -> "TranslationMemory":
        """An empty one, if there is no such file."""
        return cls.parse(path.read_bytes(), path) if path.exists() else cls()


def remember(run: RunFolder, corrections: Iterable[Correction]) -> TranslationMemory:
    """Add to the run's memory. Languages are spelt as in its config."""
    memory = TranslationMemory([*TranslationMemory.read(run.translation_memory).corrections, *corrections])
    write_text(run.translation_memory, memory.as_text())
    return memory


def memory_key(text: str) -> str:
    """Spacing, invisible marks, ligatures and the spelling of accents do not tell two texts apart."""
    lines = normalize_spelling([text.replace(ZERO_WIDTH_SPACE, "")])[0].strip().split("\n")
    return "\n".join(" ".join(line.split()) for line in lines)


def one_apostrophe(text: str) -> str:
    return re.sub(f"[{APOSTROPHES}]", "'", text)


def tidied(correction: Correction) -> Correction:
    """A source of one line gets a translation of one line."""
    source, translation = (text.encode(errors="replace").decode() for text in correction[2:])
    source, translation = memory_key(source), translation.strip().replace("\r\n", "\n")
    translation = _BREAKS.sub(" ", translation if "\n" in source else translation.replace("\n", "\r"))
    return correction._replace(source=source, translation=translation)
