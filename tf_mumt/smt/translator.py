"""A run's phrase-based translator: every language and table, ready to translate. It needs NumPy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.batches import (
    links_of,
    texts_of,
    through,
    translate_in_batches,
    translate_lines,
)
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.phrase_model import PhraseModel
from tf_mumt.smt.decoder.search import Beam, beam_of_width
from tf_mumt.smt.decoder.tables import SCORE_STEPS, Alphabet, LanguageModels, PhraseTable, Vocabulary
from tf_mumt.smt.monolingual.identifier import Identifier


class Scored(NamedTuple):
    """Each is [lines, n], best first; where there are too few translations, the best repeats."""

    texts: list[list[str]]
    totals: np.ndarray  # of the weighted features, over all hops of the route
    lengths: np.ndarray  # source words, each line's end included, over all hops
    links: list[list[list[int]]]  # for each word written, the source's that it comes from


@dataclass(frozen=True)
class PhraseTranslator:
    letters: Alphabet
    vocabularies: Mapping[str, Vocabulary]
    models: Mapping[str, LanguageModels]
    likelihoods: np.ndarray  # [n-gram buckets, languages], to tell the languages apart
    tables: Mapping[Direction, PhraseTable]
    routes: Mapping[Direction, Sequence[str]]  # for any two languages: those passed, both ends included
    # For a direction that rests on text with no pairs: the first source word too rare to be matched reliably.
    first_rare: Mapping[Direction, int] = field(default_factory=dict)
    # Whether it lacks the n-grams that one passage of the training text alone has. Corrections do not count.
    withholds_text: bool = False
    barred: Sequence[str] = ()  # the languages that an export does not translate from

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.vocabularies)

    def phrase_model(self, source: str, target: str) -> PhraseModel:
        sides = self.vocabularies[source], self.vocabularies[target]
        return PhraseModel(self.letters, *sides, self.models[target], self.tables[source, target])

    @property
    def identifier(self) -> Identifier:
        return Identifier(self.languages, self.letters, self.likelihoods, self.barred)

    def translate(self, lines: Sequence[str], source: str, target: str, stack_beam: Beam) -> list[str]:
        for direction in pairwise(self.routes[source, target]):
            lines = translate_lines(self.phrase_model(*direction), lines, stack_beam)
        return list(lines)

    def alternatives(
        self,
        lines: Sequence[str],
        source: str,
        target: str,
        beam: int,
        n: int = 1,
        constraints: Sequence[Sequence[Constraint]] = (),
    ) -> Scored:
        """Lines hold no line feed, and keep their placeholders. A pivot passes on its best translation alone.

        `constraints` are by line, and hold only where there is no pivot.
        """
        texts = [[line] * n for line in lines]
        totals, lengths = np.zeros((2, len(lines), n), np.int64)
        links: list[list[list[int]]] = [[] for _ in lines]
        for direction in pairwise(self.routes[source, target]):
            wanted = n if n > 1 and direction[1] == target else None
            firsts = [row[0] for row in texts]
            forced = constraints if direction == (source, target) else ()
            phrase_model, stack_beam = self.phrase_model(*direction), beam_of_width(beam)
            for rows, found in translate_in_batches(phrase_model, firsts, stack_beam, wanted, NUMPY, forced):
                totals[rows] += found.scores
                lengths[rows] += found.lengths[:, None]
                written, each = texts_of(found), wanted or 1
                linked = links_of(self.letters, [firsts[row] for row in rows.tolist()], found)
                for place, row in enumerate(rows.tolist()):
                    own = slice(place * each, (place + 1) * each)
                    texts[row], earlier = written[own], links[row]
                    links[row] = [through(earlier[0], hop) for hop in linked[own]] if earlier else linked[own]
        return Scored(texts, totals / SCORE_STEPS, lengths, links)
