"""The translator's arrays as variables, in their own narrow types.

They are read whole and then gathered from. That shares their memory, whereas a gather from the variable itself
would make every later read a copy.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.arrays import read
from tf_mumt.smt.decoder.direction import Direction
from tf_mumt.smt.translator import PhraseTranslator

NO_TABLE = -1


class Tables:
    def __init__(self, phrases: PhraseTranslator) -> None:
        tags, ways = phrases.languages, list(phrases.tables)
        self.letters, self.likelihoods = _variables([(phrases.letters, phrases.likelihoods)])[0]
        self._vocabularies = _variables([phrases.vocabularies[tag] for tag in tags])
        self._models = _variables([phrases.models[tag] for tag in tags])
        self._tables = _variables([phrases.tables[way] for way in ways])
        self._sides = np.array([[tags.index(tag) for tag in way] for way in ways], np.int32)

        routes = {way: route for way, route in phrases.routes.items() if way[0] != way[1]}
        # [source, target, hop]: the table to use.
        self.routes = np.full((len(tags), len(tags), max(map(len, routes.values())) - 1), NO_TABLE, np.int32)
        for (source, target), route in routes.items():
            hops = [ways.index(way) for way in zip(route, route[1:], strict=False)]
            self.routes[tags.index(source), tags.index(target), : len(hops)] = hops

    @property
    def variables(self) -> list[tf.Variable]:
        return tf.nest.flatten(
            [self.letters, self.likelihoods, self._vocabularies, self._models, self._tables]
        )

    def direction(self, table: tf.Tensor) -> Direction:
        """Chosen as the graph runs, so that the search is traced once for all tables."""
        source, target = tf.unstack(tf.gather(self._sides, table), 2)
        return Direction(
            read(self.letters),
            _chosen(self._vocabularies, source),
            _chosen(self._vocabularies, target),
            _chosen(self._models, target),
            _chosen(self._tables, table),
        )


def _chosen(parts: Sequence[Any], index: tf.Tensor) -> Any:
    return tf.switch_case(index, [partial(read, part) for part in parts])


def _variables(parts: Sequence[Any]) -> list[Any]:
    """Parts of one kind. Each field gets the same type in all, since one of them is chosen in the graph."""
    types = [np.result_type(*arrays) for arrays in zip(*map(tf.nest.flatten, parts), strict=True)]
    return [
        tf.nest.pack_sequence_as(
            part,
            [
                tf.Variable(np.asarray(array, kind), trainable=False)
                for array, kind in zip(tf.nest.flatten(part), types, strict=True)
            ],
        )
        for part in parts
    ]
