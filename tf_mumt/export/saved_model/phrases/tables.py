"""The translator's arrays as variables, packed as they are stored.

They are read whole and then gathered from. That shares their memory, whereas a gather from the variable itself
would make every later read a copy.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.arrays import read
from tf_mumt.smt.decoder.packed_tables import packed
from tf_mumt.smt.decoder.phrase_model import PhraseModel
from tf_mumt.smt.translator import PhraseTranslator

NO_TABLE = -1


class Tables:
    def __init__(self, phrases: PhraseTranslator) -> None:
        tags, directions = phrases.languages, list(phrases.tables)
        self.letters, self.likelihoods = _variables([(phrases.letters, phrases.likelihoods)])[0]
        self._vocabularies = _variables([phrases.vocabularies[tag] for tag in tags])
        self._models = _variables([phrases.models[tag] for tag in tags])
        self._tables = _variables([packed(phrases.tables[direction]) for direction in directions])
        self._sides = np.array([[tags.index(tag) for tag in direction] for direction in directions], np.int32)

        routes = {
            direction: route for direction, route in phrases.routes.items() if direction[0] != direction[1]
        }
        # [source, target, hop]: the table to use.
        self.routes = np.full((len(tags), len(tags), max(map(len, routes.values())) - 1), NO_TABLE, np.int32)
        for (source, target), route in routes.items():
            hops = [directions.index(direction) for direction in zip(route, route[1:], strict=False)]
            self.routes[tags.index(source), tags.index(target), : len(hops)] = hops

    @property
    def variables(self) -> list[tf.Variable]:
        return tf.nest.flatten(
            [self.letters, self.likelihoods, self._vocabularies, self._models, self._tables]
        )

    def phrase_model(self, table: tf.Tensor) -> PhraseModel:
        """Chosen as the graph runs, so that the search is traced once for all tables."""
        source, target = tf.unstack(tf.gather(self._sides, table), 2)
        return PhraseModel(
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
