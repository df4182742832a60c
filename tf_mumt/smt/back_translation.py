"""Synthetic parallel data: text translated by a table, with the decoder's word links."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.batches import texts_of, translate_in_batches
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.phrase_model import PhraseModel
from tf_mumt.smt.decoder.search import Beam
from tf_mumt.smt.decoder.tables import EDGE
from tf_mumt.smt.decoder.tokenizer import tokenize, word_ids
from tf_mumt.smt.monolingual.compiled_operations import COMPILED
from tf_mumt.smt.monolingual.texts import EMPTY, Bitext, edges_of, stretches, take_lines
from tf_mumt.smt.progress import SILENT, Progress

# Millions of words are translated while learning, so the searches are narrow.
QUICK = Beam(size=4, pop_limit=16, options=8, distortion_limit=3)
NEARLY_MONOTONE = Beam(size=3, pop_limit=10, options=6, distortion_limit=1)
WORD_FOR_WORD = Beam(size=1, pop_limit=4, options=4, distortion_limit=0)


def length_cost(words_a_line: float) -> float:
    """How many words of ordinary sentences each of these costs: aligning takes the square of a line's length."""
    return max(1, words_a_line / 50)


class Text(NamedTuple):
    lines: Sequence[str]
    ids: np.ndarray

    def select(self, rows: np.ndarray) -> "Text":
        return Text([self.lines[row] for row in rows.tolist()], take_lines(self.ids, rows))

    def sample(self, words: int, rng: np.random.Generator) -> "Text":
        order = rng.permutation(len(self.lines))
        words = int(words / length_cost(len(self.ids) / (len(self.lines) + 1)))
        return self.select(order[: 1 + np.searchsorted(np.cumsum(np.diff(edges_of(self.ids))[order]), words)])


class Translated(NamedTuple):
    text: Text
    origins: np.ndarray  # each word's place in the source's ids

    def through(self, earlier: "Translated") -> "Translated":
        """As a translation of what `earlier`, its source, translates."""
        return Translated(self.text, earlier.origins[self.origins])

    def beside(self, source: Text) -> Bitext:
        """From the translation to its source."""
        places = np.flatnonzero((self.text.ids != EDGE) & (source.ids[self.origins] != EDGE))
        links = np.stack([places, self.origins[places]]).astype(np.int32)
        return Bitext(self.text.ids, source.ids, links, np.ones(len(source.lines), np.float32))

    def replacing_target(self, bitext: Bitext) -> Bitext:
        """A bitext with this translation of its target in that one's place."""
        order = np.argsort(self.origins, kind="stable")
        counts = np.bincount(self.origins, minlength=len(bitext.target))
        i, j = bitext.links
        links = np.stack([np.repeat(i, counts[j]), stretches(order, NUMPY.totals(counts)[j], counts[j])])
        return Bitext(bitext.source, self.text.ids, links.astype(np.int32), bitext.weights)


def translate_text(
    phrase_model: PhraseModel, source: Text, beam: Beam, progress: Progress = SILENT
) -> Translated:
    lines, edges = [""] * len(source.lines), edges_of(source.ids)
    order, ids, origins = [np.zeros(0, np.int64)], [EMPTY], [EMPTY]
    done = 0
    for rows, found in translate_in_batches(phrase_model, source.lines, beam, None, COMPILED):
        for row, written in zip(rows.tolist(), texts_of(found), strict=True):
            lines[row] = written
        # The output is tokenised afresh, as any text is, which also gives copied words their ids.
        tokens = tokenize(COMPILED, phrase_model.letters, found.codes)
        line, place = NUMPY.spread(np.diff(edges)[rows])
        places = np.append(0, edges[rows][line] + 1 + place)  # of the batch's source tokens
        words = np.searchsorted(found.starts, tokens.starts, "right") - 1
        order.append(rows)
        ids.append(word_ids(COMPILED, phrase_model.target, tokens)[1:].astype(np.int32))
        origins.append(places[found.origins[words]][1:].astype(np.int32))
        done += len(place)
        progress(done / len(source.ids))
    text, rows = np.concatenate(ids), np.argsort(np.concatenate(order))
    firsts, sizes = edges_of(text)[rows] + 1, np.diff(edges_of(text))[rows]
    text, places = (
        np.append(EMPTY, stretches(each, firsts, sizes)) for each in (text, np.concatenate(origins))
    )
    return Translated(Text(lines, text), places)
