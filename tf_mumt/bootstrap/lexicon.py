"""Phrase translations between languages, and the first translations that they give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from tf_mumt.atomic import write_text
from tf_mumt.bootstrap.search import Search
from tf_mumt.bootstrap.words import ID_BITS, UNKNOWN, Tokens, Words

HEADER = "source_language\ttarget_language\tsource\ttarget\tscore\n"


@dataclass(frozen=True)
class Lexicon:
    languages: Mapping[str, Words]
    searches: Mapping[tuple[str, str], Search]  # for the linked languages, both ways
    routes: Mapping[tuple[str, str], Sequence[str]]  # for any two: the languages passed, both ends included
    mined: Mapping[tuple[str, str], Sequence[tuple[str, str]]]  # lines that seem to translate each other

    def translate(
        self, lines: Sequence[str], source: str, target: str, rng: np.random.Generator | None = None
    ) -> list[str]:
        """Unknown words and placeholders are copied. With `rng`, close choices vary."""
        translations = list(lines)
        for a, b in pairwise(self.routes[source, target]):
            tokens, into = Tokens.of(translations), self.languages[b]
            ids, origin = self.searches[a, b](self.languages[a].ids_of(tokens), rng)
            translations = into.write(
                np.where(ids == UNKNOWN, len(into) + tokens.ids[origin], ids), tokens.forms
            )
        if self.languages[target].capitalises:
            translations = [text[:1].title() + text[1:] for text in translations]
        return [text or line.strip() for text, line in zip(translations, lines, strict=True)]

    def entries(self, source: str, target: str) -> Iterator[tuple[str, str, float]]:
        """Each word of a linked language, commonest first, with its likeliest translation and how likely."""
        table, a, b = self.searches[source, target].table, self.languages[source], self.languages[target]
        for row in np.flatnonzero((table.sources < UNKNOWN) & table.targets.any(axis=1)):
            option = np.flatnonzero(table.targets[row])[0]
            phrase = divmod(int(table.targets[row, option]), 2**ID_BITS)
            words = [a.forms[table.sources[row]], *(b.forms[word] for word in phrase if word)]
            # Punctuation says little, and a spreadsheet would take some of it for a formula or a quote.
            if all(word[0].isalnum() for word in words):
                gap = "" if b.joins_right[phrase[0]] or b.joins_left[phrase[1]] else " "
                yield words[0], gap.join(words[1:]), float(table.probabilities[row, option])

    def save(self, path: Path) -> None:
        rows = (
            f"{source}\t{target}\t{word}\t{translation}\t{probability:.2f}\n"
            for source, target in self.searches
            for word, translation, probability in self.entries(source, target)
        )
        write_text(path, HEADER + "".join(rows))
