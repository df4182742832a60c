"""New phrase pairs beside the old, by how often each domain has used the source phrase.

So what the old text says often keeps its translation, and what only the new pairs say takes theirs.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tf_mumt.languages import Direction
from tf_mumt.smt.adaptation.languages import Extended, extend, stored_words
from tf_mumt.smt.adaptation.tables import OWN, closed, opened, pair_keys, summed, with_source_words
from tf_mumt.smt.batches import translate_lines
from tf_mumt.smt.decoder.packed_tables import unpacked
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.estimation.alignment import align
from tf_mumt.smt.estimation.extraction import occurrences_in
from tf_mumt.smt.estimation.features import FROM_PAIRS
from tf_mumt.smt.estimation.phrase_pairs import PhrasePairs, phrase_pairs
from tf_mumt.smt.monolingual.texts import Bitext, edges_of
from tf_mumt.smt.progress import SILENT, Progress
from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.system import Rows
from tf_mumt.smt.translator import PhraseTranslator


class _Evidence(NamedTuple):
    pairs: PhrasePairs
    bitext: Bitext  # the new pairs, aligned


class Adaptation:
    def __init__(
        self,
        phrases: PhraseTranslator,
        pairs: Mapping[Direction, Rows],
        old_texts: Callable[[str], Sequence[Sequence[str]]],
        old_pairs: Callable[[Direction], Rows],
        progress: Progress = SILENT,
    ) -> None:
        """`pairs` has each direction that is to learn. Old pairs help to align them, and may be synthetic."""
        self._phrases = phrases
        by_table = _by_table(phrases, pairs)
        lines: dict[str, list[str]] = defaultdict(list)
        for (source, target), rows in pairs.items():
            lines[target] += [row[1] for row in rows]
            lines[source] += [row[0] for row in rows]
        # A pivot's machine-made lines bring words, but are no text to model.
        pivots: dict[str, list[str]] = defaultdict(list)
        for (source, _), rows in by_table.items():
            pivots[source] += [row[0] for row in rows]
        tags = list(dict.fromkeys([*lines, *pivots]))
        parts = iter(progress.split(*[1] * (len(tags) + len(by_table))))

        self._languages: dict[str, Extended] = {}
        for tag, part in zip(tags, parts, strict=False):
            part = part.doing(f"adding the corrections' words and n-grams to {tag}")
            self._languages[tag] = extend(phrases, tag, old_texts(tag), lines[tag], pivots[tag])
            part(1)
        self._evidence: dict[Direction, _Evidence] = {}
        for (direction, rows), part in zip(by_table.items(), parts, strict=True):
            part = part.doing(f"counting the corrections' phrases from {direction[0]} to {direction[1]}")
            self._evidence[direction] = self._counted(direction, rows, old_pairs(direction))
            part(1)

    def translator(self, strength: float, remodel: bool = True) -> PhraseTranslator:
        """A new sighting of a phrase counts as `strength` old ones. Without `remodel`, the n-grams stay as they are."""
        phrases, languages = self._phrases, self._languages
        modelled = {tag: each.after if remodel else each.before for tag, each in languages.items()}
        tables = {}
        for direction, table in phrases.tables.items():
            source, target = map(languages.get, direction)
            if source:
                table = with_source_words(table, len(source.words))
            if target and (direction in self._evidence or modelled[direction[1]] is not target.before):
                pairs, words = (
                    opened(unpacked(table), target.before),
                    stored_words(phrases.vocabularies[direction[0]]),
                )
                if source and direction in self._evidence:
                    pairs = _mixed(pairs, self._evidence[direction], source.old_text, strength)
                    words = source.words
                table = closed(pairs, words, modelled[direction[1]], table)
            tables[direction] = table
        return replace(
            phrases,
            vocabularies={
                **phrases.vocabularies,
                **{tag: each.vocabulary for tag, each in languages.items()},
            },
            models={**phrases.models, **{tag: each.models for tag, each in modelled.items()}},
            tables=tables,
        )

    def _counted(self, direction: Direction, rows: Rows, old_rows: Rows) -> _Evidence:
        """The new pairs' phrases, with features that the old pairs have a small say in."""
        source, target = (self._languages[tag].words for tag in direction)
        x, y = (
            words.encode([row[side] for row in (*rows, *old_rows)])
            for side, words in enumerate((source, target))
        )
        both = align(x, y, (source, target))
        both.weights[len(rows) :] = SETTINGS.old_pair_weight
        new = both.lines(0, len(rows))
        pairs = phrase_pairs(both, source, target)
        is_new = np.isin(pair_keys(pairs), pair_keys(phrase_pairs(new, source, target)))
        is_new[:2] = False  # the table has its own for the line feed and for copying
        return _Evidence(summed(pairs.select(np.flatnonzero(is_new)), FROM_PAIRS), new)


def _by_table(
    phrases: PhraseTranslator, pairs: Mapping[Direction, Rows]
) -> dict[Direction, list[tuple[str, str]]]:
    """On a route by a pivot, the last table learns to turn what reaches it into the right translation."""
    found: dict[Direction, list[tuple[str, str]]] = defaultdict(list)
    for direction, rows in pairs.items():
        *hops, last = pairwise(phrases.routes[direction])
        lines = [row[0] for row in rows]
        for hop in hops:
            lines = translate_lines(phrases.phrase_model(*hop), lines, beam_of_width(2))
        found[last] += zip(lines, (row[1] for row in rows), strict=True)
    return found


def _mixed(old: PhrasePairs, evidence: _Evidence, old_text: np.ndarray, strength: float) -> PhrasePairs:
    new, bitext = evidence
    if not len(new.keys):
        return old
    keys = np.unique(new.keys)
    seen = strength * occurrences_in(bitext.source, bitext.weights, keys)
    old_seen = occurrences_in(old_text, np.ones(len(edges_of(old_text)), np.float32), keys) + 0.5
    share = seen.astype(float) / (seen + old_seen.astype(float))

    rows = np.flatnonzero(np.isin(old.keys, keys))
    own = old.features[OWN, rows] + np.log1p(-share[np.searchsorted(keys, old.keys[rows])])
    new_own, lengths = new.features[OWN].astype(np.float32), new.lengths.clip(1)
    _, mine, theirs = np.intersect1d(pair_keys(old.select(rows)), pair_keys(new), return_indices=True)
    if len(mine):  # the table's scores have a level of their own, which the pairs that both have show
        new_own += lengths * np.median((old.features[OWN, rows[mine]] - new_own[theirs]) / lengths[theirs])
    new_own += SETTINGS.new_word_bonus * new.lengths + np.log(share[np.searchsorted(keys, new.keys)])
    own[mine] = np.logaddexp(own[mine], new_own[theirs])
    both = PhrasePairs(*(np.concatenate(columns, -1) for columns in zip(old, new, strict=True)))
    both.features[OWN, rows], both.features[OWN, len(old.keys) :] = own, new_own
    return both.select(np.delete(np.arange(len(both.keys)), len(old.keys) + theirs))
