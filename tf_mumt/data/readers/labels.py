"""Matches the labels in a file (column headers, JSON keys, TMX language codes) to a run's languages."""

import re
import reprlib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from tf_mumt.errors import CorpusError
from tf_mumt.languages import canonical

_REGION_OR_SCRIPT = re.compile(r"-([a-z]{2}|\d{3}|[a-z]{4})(-|$)")


def fold(label: str) -> str:
    """Letter case, spacing and the choice of space, - or _ do not tell two labels apart."""
    return "-".join(canonical(unicodedata.normalize("NFC", label[:200]).replace("\ufeff", "")).split())


def listed(labels: Iterable[str]) -> str:
    return reprlib.repr(list(labels))[1:-1] or "nothing"


class Labels:
    def __init__(self, languages: Sequence[str], columns: Mapping[str, str] | None) -> None:
        self.languages = tuple(columns or languages)
        self.columns = columns
        self._matches = lru_cache(maxsize=256)(self._find_matches)

    @property
    def wanted(self) -> str:
        if self.columns:
            return f"the columns {listed(self.columns.values())}"
        return f"two of the run's languages ({', '.join(self.languages)})"

    def positions(self, labels: tuple[str, ...], path: Path, line: int) -> dict[str, int]:
        """Where each language stands among the labels. Two equal claims to one language are refused."""
        matches = self._matches(labels)
        for language, found in matches.items():
            if len(found) > 1:
                raise CorpusError(
                    f"{path}, line {line}: {listed(labels[index] for index in found)} could each be {language}. "
                    f"Rename all but one, or choose with `columns: {{{language}: NAME, ...}}` "
                    "beside the file's path.",
                    file=path,
                    line=line,
                )
        return {language: found[0] for language, found in matches.items()}

    def count(self, labels: tuple[str, ...]) -> int:
        return len(self._matches(labels))

    def _find_matches(self, labels: tuple[str, ...]) -> dict[str, list[int]]:
        folded = [fold(label) for label in labels]
        meant = [] if self.columns else [self._language_of(label) for label in folded]
        matches = {}
        for language in self.languages:
            name = (fold(self.columns[language]) if self.columns else language).replace("-", "")
            exact = [index for index, label in enumerate(folded) if label.replace("-", "") == name]
            if found := exact or [index for index, tag in enumerate(meant) if tag == language]:
                matches[language] = found
        return matches

    def _language_of(self, tag: str) -> str | None:
        """en-US is en; pt is pt-br, if the run has no other Portuguese."""
        if broader := [language for language in self.languages if tag == language or _narrows(tag, language)]:
            return max(broader, key=len)
        narrower = [language for language in self.languages if _narrows(language, tag)]
        return narrower[0] if len(narrower) == 1 else None


def _narrows(tag: str, broader: str) -> bool:
    return tag.startswith(broader) and _REGION_OR_SCRIPT.match(tag, len(broader)) is not None
