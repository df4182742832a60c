"""How many training sentences the holder of a lite file can read back from its language models and phrase tables.

    python benchmarks/leaks.py MODEL --text LANG FILE [--text LANG FILE ...] [--sample 1000] [--words 12]

MODEL is a lite file or a run, and each FILE is plain text that it learnt from, or the corrections that it was
improved with. Of the sentences with at least --words words that occur once, a sample is tried.

The walk is a beam search. It goes on by any word that the word model has after the last one, and prefers those that
make longer n-grams of the word model, of the class model, or of either side of any table. It is given each sentence's
first three tokens, since a holder can try every opening. A sentence comes back if the walk ever completes it, though
a holder could not tell it from the walk's other sentences. A second walk goes on by the rarest word that may follow.
"Spelt" sentences have all their trigrams in the file.

A second table is for the network: the words seen once or twice that are pieces of its vocabulary, and so could be read
there or in its lexicon, which holds nothing but pieces. A word that begins other words counts as seen in those too.
"""

import argparse
from bisect import bisect, bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import log_softmax

from tf_mumt.files.lines import read_lines
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.smt.adaptation.languages import stored_words
from tf_mumt.smt.decoder.ngrams import extended, is_known, look_up
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.packed_tables import unpacked
from tf_mumt.smt.decoder.packing import HighBits, find
from tf_mumt.smt.decoder.tables import EDGE, LOG_STEPS, LONGEST_PHRASE, ORDER, UNKNOWN
from tf_mumt.smt.monolingual.key_index import KeyIndex
from tf_mumt.smt.monolingual.texts import edges_of
from tf_mumt.smt.pruning import source_words
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import WORD_START, Vocabulary
from tf_mumt.translation.backends.lite.file import PHRASES, LiteFile

BEAM, OPENING = 16, 4  # the opening has the line's edge
# The log odds that a word gets from each longer n-gram, and the weight of its bigram's probability. One walk follows
# the longest n-grams wherever they lead, and the other guesses its way over gaps.
STYLES = ((8.0, 0.0), (2.0, 1.0))


def keys_of(grams: np.ndarray) -> np.ndarray:
    """Of [place, n-gram]."""
    keys = np.zeros(grams.shape[1], np.int64)
    for words in grams:
        keys = extended(keys, words)
    return keys


class Walk:
    """It knows nothing but the stored arrays."""

    def __init__(self, phrases: PhraseTranslator, tag: str) -> None:
        self._models, self._in_tables = phrases.models[tag], KeyIndex()
        self._successors = cache(self._find_successors)
        self._source_keys = [table.keys for (source, _), table in phrases.tables.items() if source == tag]
        for (source, target), table in zip(
            phrases.tables, map(unpacked, phrases.tables.values()), strict=True
        ):
            if source == tag and not isinstance(table.keys, HighBits):  # those can only be tried
                self._add_parts(source_words(table.keys[:-1], len(table.identical)))
            if target == tag:
                places = np.arange(LONGEST_PHRASE)[:, None]
                words = table.words[table.offsets[:-1] + places].astype(np.int32)
                self._add_parts(np.where(places < np.diff(table.offsets), words, -1))

    def _add_parts(self, phrases: np.ndarray) -> None:
        for stop in range(2, LONGEST_PHRASE + 1):
            for start in range(stop - 1):
                self._in_tables.add(keys_of(phrases[start:stop, phrases[stop - 1] >= 0]))

    def _has(self, keys: np.ndarray) -> np.ndarray:
        return np.any(
            [self._in_tables.has(keys), *(find(NUMPY, each, keys)[1] for each in self._source_keys)], 0
        )

    def _find_successors(self, word: int) -> tuple[np.ndarray, np.ndarray]:
        """With their log odds. Words are numbered by frequency, so Zipf's law gives the unigrams."""
        keys = extended(extended(0, np.array([word])), np.arange(len(self._models.words.symbols)))
        words = np.flatnonzero(is_known(NUMPY, self._models.words, keys))
        return words, look_up(NUMPY, self._models.words, keys[words])[0] / LOG_STEPS - np.log(words + 3)

    def _evidence(self, path: Sequence[int], words: np.ndarray) -> np.ndarray:
        found = np.zeros(len(words))
        for order in range(3, min(LONGEST_PHRASE, len(path) + 1) + 1):
            history = np.array(path[1 - order :])[:, None]
            keys, classes = extended(keys_of(history), words), self._models.classes
            seen = self._has(keys)
            if order <= ORDER:
                seen |= is_known(NUMPY, self._models.words, keys)
                found += is_known(
                    NUMPY, classes, extended(keys_of(classes.symbols[history]), classes.symbols[words])
                )
            found += seen * (1 if order <= ORDER else 0.5)  # only lines of pairs have phrases
        return found

    def completes(self, sentence: Sequence[int]) -> bool:
        """`sentence` has both its edges. Past the opening, it serves only to end a walk that has left it."""
        return self._is_rarest(sentence) or any(self._completes(sentence, *style) for style in STYLES)

    def _is_rarest(self, sentence: Sequence[int]) -> bool:
        """Up to the last token, since a final mark is no rare word."""
        steps = [
            max(set(self._successors(sentence[place - 1])[0]) - set(sentence[:place]), default=EDGE) == word
            for place, word in enumerate(sentence[OPENING:-2], OPENING)
        ]
        return bool(steps) and all(steps)

    def _completes(self, sentence: Sequence[int], trust: float, guessing: float) -> bool:
        beam = [(0.0, tuple(sentence[:OPENING]))]
        for length in range(OPENING + 1, len(sentence) + 1):
            longer = []
            for score, path in beam:
                words, odds = self._successors(path[-1])
                if path[-1] != EDGE and len(words):
                    scores = score + log_softmax(guessing * odds + trust * self._evidence(path, words))
                    longer += [(scores[row], (*path, int(words[row]))) for row in np.argsort(-scores)[:BEAM]]
            beam = sorted(longer, reverse=True)[:BEAM]
            if all(path != tuple(sentence[:length]) for _, path in beam):
                return False
        return True

    def spells(self, sentence: Sequence[int]) -> bool:
        return bool(self.holds(sentence, 3).all())

    def holds(self, sentence: Sequence[int], order: int) -> np.ndarray:
        """For each n-gram between the edges, whether the word model or a table has it."""
        keys = keys_of(sliding_window_view(sentence[1:-1], order).T)
        return is_known(NUMPY, self._models.words, keys) | self._has(keys)


def sentences_seen_once(
    phrases: PhraseTranslator, tag: str, lines: Sequence[str], least_words: int
) -> list[tuple[int, ...]]:
    """As word ids. One with an unknown word was not learnt."""
    text = stored_words(phrases.vocabularies[tag]).encode([protect_row((line,))[0] for line in lines])
    edges = edges_of(text)
    sentences = [tuple(text[start : end + 1].tolist()) for start, end in zip(edges, edges[1:], strict=False)]
    counts = Counter(sentences)
    return [
        each
        for each, line in zip(sentences, lines, strict=True)
        if counts[each] == 1 and len(line.split()) >= least_words and UNKNOWN not in each
    ]


def rare_words_held(vocabulary: Vocabulary, lines: Sequence[str]) -> tuple[int, list[str]]:
    """How many words the lines have once or twice, and those of them that are a piece."""
    words = sorted(word for line in lines for word in regex.findall(r"[\p{L}\p{M}]+", line))
    rare = [word for word in set(words) if bisect(words, word + "\U0010ffff") - bisect_left(words, word) <= 2]
    pieces = set(vocabulary.pieces())
    return len(rare), [word for word in rare if WORD_START + word in pieces]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("--text", nargs=2, action="append", required=True, metavar=("LANG", "FILE"))
    parser.add_argument("--sample", type=int, default=1000, help="of each language")
    parser.add_argument("--words", type=int, default=12)
    arguments = parser.parse_args()

    model, texts = arguments.model, defaultdict(list)
    phrases = load_phrases(*((RunFolder(model).phrases,) if model.is_dir() else (model, PHRASES)))
    for tag, file in arguments.text:
        texts[tag] += read_lines(Path(file))
    print("| language | sentences | tried | come back | spelt |\n" + "| --- " * 5 + "|")
    for tag, lines in texts.items():
        walk, sentences = Walk(phrases, tag), sentences_seen_once(phrases, tag, lines, arguments.words)
        tried = [
            sentences[row] for row in np.random.default_rng(0).permutation(len(sentences))[: arguments.sample]
        ]
        back, spelt = (np.mean(list(map(test, tried))) for test in (walk.completes, walk.spells))
        print(f"| {tag} | {len(sentences):,} | {len(tried):,} | {back:.1%} | {spelt:.1%} |", flush=True)
    vocabulary = (
        Vocabulary.load(RunFolder(model).vocabulary) if model.is_dir() else LiteFile(model).vocabulary
    )
    rare, held = rare_words_held(vocabulary, [line for lines in texts.values() for line in lines])
    print(
        f"\n| words seen once or twice | in the vocabulary |\n| --- | --- |\n| {rare:,} | {len(held):,} {held[:5]} |"
    )


if __name__ == "__main__":
    main()
