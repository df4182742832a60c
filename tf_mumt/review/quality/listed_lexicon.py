"""A run's lexicon.tsv, for a run with no phrase tables. It has one translation a word, and not every word."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from tf_mumt.errors import ModelError
from tf_mumt.files.lines import read_lines
from tf_mumt.review.quality.lexicon import NOTHING, Word, bare_words, stem
from tf_mumt.smt.monolingual.identifier import Identifier
from tf_mumt.text.stand_ins import spelt_out
from tf_mumt.text.word_splitting import fold, split_words


class ListedLexicon:
    def __init__(self, path: Path) -> None:
        self._entries: dict[tuple[str, str], dict[str, dict[str, float]]] = defaultdict(dict)
        self._words: dict[str, list[str]] = defaultdict(list)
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
            self._words[source].append(word)

    @cached_property
    def identifier(self) -> Identifier | None:
        return Identifier.learn(self._words) if self._words else None

    def words(self, texts: Sequence[str], language: str, other: str) -> list[list[Word]]:
        entries = self._entries.get((language, other), {})
        return [
            [
                word._replace(translations=entries.get(fold(spelt_out(word.text)), {}))
                for word in bare_words(text)
            ]
            for text in texts
        ]
