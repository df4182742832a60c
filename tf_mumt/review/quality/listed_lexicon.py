"""A run's lexicon.tsv, for a run with no phrase tables. It has one translation a word, and not every word."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tf_mumt.errors import ModelError
from tf_mumt.files.lines import read_lines
from tf_mumt.review.quality.lexicon import NOTHING, Word, bare_words, stem
from tf_mumt.text.word_splitting import fold, split_words


class ListedLexicon:
    def __init__(self, path: Path) -> None:
        self._entries: dict[tuple[str, str], dict[str, dict[str, float]]] = defaultdict(dict)
        self._words: dict[str, set[str]] = defaultdict(set)
        for number, line in enumerate(read_lines(path), 1):
            if number == 1 or not line.strip():
                continue
            try:
                source, target, word, translation, score = line.split("\t")
                probability = min(max(float(score), 0), 1)
            except ValueError:
                raise ModelError(
                    f"{path}, line {number} is not two languages, two words and a score, with tabs between. "
                    "Correct the line, or delete it.",
                    file=path,
                    line=number,
                ) from None
            stems = dict.fromkeys(map(stem, split_words(translation)), probability)
            self._entries[source, target].setdefault(fold(word), stems | {NOTHING: 1 - probability})
            self._words[source].add(fold(word))

    def identify(self, texts: Sequence[str], target: str) -> list[str | None]:
        return [self._language_of([fold(word.text) for word in bare_words(text)], target) for text in texts]

    def words(self, texts: Sequence[str], language: str, other: str) -> list[list[Word]]:
        entries = self._entries.get((language, other), {})
        return [
            [word._replace(translations=entries.get(fold(word.text), {})) for word in bare_words(text)]
            for text in texts
        ]

    def _language_of(self, words: list[str], target: str) -> str | None:
        listed = {tag: sum(word in known for word in words) for tag, known in self._words.items()}
        return max(
            (tag for tag in listed if listed[tag]), key=lambda tag: (listed[tag], tag != target), default=None
        )
