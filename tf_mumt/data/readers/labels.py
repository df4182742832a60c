"""Matches the labels in a file (column headers, JSON keys, TMX language codes) to a run's languages."""

import reprlib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from tf_mumt.errors import CorpusError
from tf_mumt.languages import canonical
from tf_mumt.text.language_names import adds_script_or_region, adds_variant, language_named, language_of

Unit = tuple[int, Mapping[str, Any]]  # its line, and its values by label or by language
# Indonesian and Norwegian, but more often the heading of row numbers.
NUMBERING = ("id", "no")


def fold(label: str) -> str:
    """Letter case, spacing and the choice of space, - or _ do not tell two labels apart."""
    return "-".join(canonical(unicodedata.normalize("NFC", label[:200]).replace("\ufeff", "")).split())


def listed(labels: Iterable[str]) -> str:
    return reprlib.repr(list(labels))[1:-1] or "nothing"


class Labels:
    def __init__(self, languages: Sequence[str], columns: Mapping[str, str] | None = None) -> None:
        self.languages = tuple(columns or languages)
        self.columns = columns
        self._matches = lru_cache(maxsize=256)(self._find_matches)

    @property
    def wanted(self) -> str:
        if self.columns:
            return f"the columns {listed(self.columns.values())}"
        if len(self.languages) == 1:
            return f"the language {self.languages[0]}"
        return f"two of the run's languages ({', '.join(self.languages)})"

    def positions(self, labels: tuple[str, ...], path: Path, line: int) -> dict[str, int]:
        """Where each language stands among the labels. Two equal claims to one language are refused."""
        matches = self._matches(labels)
        for language, found in matches.items():
            if len(found) > 1:
                raise CorpusError.at(
                    path,
                    f": {listed(labels[index] for index in found)} could each be {language}. "
                    f"Rename all but one, or choose with `columns: {{{language}: NAME, ...}}` "
                    "beside the file's path.",
                    line,
                )
        return {language: found[0] for language, found in matches.items()}

    def by_language(self, units: Iterable[Unit], path: Path, unit: str, label: str) -> Iterator[Unit]:
        """For a file whose every unit labels its own texts. `unit` and `label` are what its format calls them."""
        seen: dict[str, None] = {}
        paired = False
        for line, texts in units:
            names = tuple(texts)
            positions = self.positions(names, path, line)
            paired |= len(positions) > 1
            seen |= dict.fromkeys(names if not paired and len(seen) < 100 else ())
            yield line, {language: texts[names[at]] for language, at in positions.items()}
        if not paired:
            raise CorpusError.at(
                path,
                f"has no {unit} with {self.wanted}; it has {listed(seen)}. Correct `languages`, or match them "
                f"with `columns: {{LANGUAGE: {label}, ...}}` beside the file's path.",
            )

    def count(self, labels: tuple[str, ...]) -> int:
        return len(self._matches(labels))

    def _find_matches(self, labels: tuple[str, ...]) -> dict[str, list[int]]:
        folded = [fold(label) for label in labels]
        matches = self._by_tag(folded)
        if self.columns:
            return matches
        claimed = {index for found in matches.values() for index in found}
        others = {index: label for index, label in enumerate(labels) if index not in claimed}
        for language in self.languages:
            is_open = all(folded[index] in NUMBERING for index in matches.get(language, []))
            if is_open and (named := self._by_name(language, others)):
                matches[language] = named
        return {language: matches[language] for language in self.languages if language in matches}

    def _by_name(self, language: str, labels: Mapping[int, str]) -> list[int]:
        """The labels that give it by another code or by its name. `eng` goes before `eng-GB`."""
        claims = {index: language_named(label, self.languages) for index, label in labels.items()}
        ranks = {index: claim[1] for index, claim in claims.items() if claim and claim[0] == language}
        return [index for index, rank in ranks.items() if rank == min(ranks.values())]

    def _by_tag(self, folded: Sequence[str]) -> dict[str, list[int]]:
        meant = [] if self.columns else [language_of(label, self.languages) for label in folded]
        matches = {}
        for language in self.languages:
            name = (fold(self.columns[language]) if self.columns else language).replace("-", "")
            exact = [index for index, label in enumerate(folded) if label.replace("-", "") == name]
            by_region, by_variant = (
                [index for index, claim in enumerate(meant) if claim == (language, narrows)]
                for narrows in (adds_script_or_region, adds_variant)
            )
            if found := exact or by_region or by_variant:
                matches[language] = found
        return matches
