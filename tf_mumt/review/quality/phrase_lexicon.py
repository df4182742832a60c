"""What the phrase tables and language models know of single words."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tf_mumt.review.quality.lexicon import NOTHING, Word, stem
from tf_mumt.review.quality.number_words import number_words
from tf_mumt.smt.decoder.ngrams import extended, look_up
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.phrase_model import read_source
from tf_mumt.smt.decoder.tables import LOG_STEPS, ORDER, UNKNOWN, WEIGHT_STEPS, NGrams, PhraseTable
from tf_mumt.smt.decoder.tokenizer import LINE_FEED, WORDS, to_codes, to_text, tokenize, word_ids
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.pieces import NUMBER_MARKS, PLACEHOLDERS

CACHED_WORDS = 8_000  # the caches then take about 20 MB
LEAST_IN_PHRASE = 0.05
# A word is unsure if it translates no better than the worst share of the commonest.
COMMON_WORDS, UNSURE_SHARE = 300, 0.25


class Entry(NamedTuple):
    words: list[int]
    links: list[int]  # each word's place in the source phrase
    probability: float
    score: int = 0  # on a scale that only its own table shares


class PhraseLexicon:
    def __init__(self, phrases: PhraseTranslator) -> None:
        self._phrases, self.identifier = phrases, phrases.identifier
        self._translations = lru_cache(CACHED_WORDS)(self._find_translations)
        self._in_phrase = lru_cache(CACHED_WORDS)(self._find_in_phrase)
        self._stem = lru_cache(CACHED_WORDS)(self._find_stem)
        self._best_score = lru_cache(CACHED_WORDS)(self._find_best_score)
        self._least_sure = cache(self._find_least_sure)
        self._number_words = cache(self._find_number_words)

    def words(self, texts: Sequence[str], language: str, other: str) -> list[list[Word]]:
        route = tuple(self._phrases.routes[language, other])
        phrase_model, codes = self._phrases.phrase_model(*route[:2]), to_codes(texts)
        table, (tokens, ids, known) = phrase_model.table, read_source(NUMPY, phrase_model, codes)
        read_as = defaultdict(list)  # an unseen word may be a form of a known one, or a compound of two
        for token, word in zip(known.tokens.tolist(), known.words.tolist(), strict=True):
            read_as[token].append(word)

        whole, numbers, least_sure = to_text(codes), self._number_words(language), self._least_sure(route[:2])
        first_rare = self._phrases.first_rare.get((language, other), math.inf)
        fluency = _gains(self._phrases.models[language].words, ids)
        bigrams = [self._in_phrase(*each, route) for each in pairwise(ids.tolist())]
        columns = tokens.starts, tokens.ends, tokens.kinds, ids, table.identical[ids] < 0, fluency
        found: list[list[Word]] = []
        for token, row in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
            start, end, kind, word, unseen, gain = row
            text = whole[start:end]
            if kind == LINE_FEED:
                found.append([])
            elif kind in WORDS and not text.isdigit():
                translations = self._translations(tuple(read_as[token]), route)
                in_phrases = bigrams[token - 1][1] | bigrams[token][0]
                unsure = self._best_score(word, route[:2]) < least_sure
                facts = unseen, unsure, word in numbers, gain, in_phrases, word >= first_rare
                found[-1].append(Word(text, stem(text), translations, *facts))
        return found[:-1]

    def _find_translations(self, parts: tuple[int, ...], route: tuple[str, ...]) -> dict[str, float]:
        found: dict[str, float] = defaultdict(float)
        for part in parts:
            for words, _, probability, _ in self._options(part, route):
                for each in dict.fromkeys(self._stem(word, route[-1]) for word in words) or [NOTHING]:
                    found[each] = min(found[each] + probability, 1)
        return dict(found)

    def _options(self, word: int, route: tuple[str, ...]) -> list[Entry]:
        """A pivot passes on its likeliest translation alone."""
        entries = _entries(self._phrases.tables[route[0], route[1]], [word])
        if len(route) == 2 or not entries:
            return entries
        best = entries[0]
        onward = [entry for each in best.words for entry in self._options(each, route[1:])]
        return [
            *(entry._replace(probability=entry.probability * best.probability) for entry in onward),
            Entry([], [], 1 - best.probability if best.words else 1),
        ]

    def _find_in_phrase(self, first: int, second: int, route: tuple[str, ...]) -> tuple[frozenset[str], ...]:
        """The stems that each of two neighbours gives, where the table has them as a phrase."""
        entries = (
            _entries(self._phrases.tables[route[0], route[1]], [first, second]) if len(route) == 2 else []
        )
        linked = [
            (link, self._stem(word, route[1]))
            for entry in entries
            if entry.probability >= LEAST_IN_PHRASE
            for word, link in zip(entry.words, entry.links, strict=True)
        ]
        return tuple(frozenset(each for link, each in linked if link == place) for place in (0, 1))

    def _find_best_score(self, word: int, direction: tuple[str, ...]) -> float:
        """Of its translations into one word."""
        return max(
            (each.score for each in self._options(word, direction) if len(each.words) == 1), default=math.inf
        )

    def _find_least_sure(self, direction: tuple[str, ...]) -> float:
        words = range(UNKNOWN + 1, min(COMMON_WORDS, len(self._phrases.vocabularies[direction[0]].joins)))
        scores = sorted(score for word in words if (score := self._best_score(word, direction)) < math.inf)
        return scores[int(UNSURE_SHARE * len(scores))] if scores else -math.inf

    def _find_stem(self, word: int, language: str) -> str:
        vocabulary = self._phrases.vocabularies[language]
        return stem(to_text(vocabulary.letters[vocabulary.offsets[word] : vocabulary.offsets[word + 1]]))

    def _find_number_words(self, language: str) -> frozenset[int]:
        several = [f"{number} {PLACEHOLDERS[0]}{NUMBER_MARKS[number]}" for number in "234"]
        tokens = tokenize(NUMPY, self._phrases.letters, to_codes([" ".join([PLACEHOLDERS[0], *several])]))
        figures = word_ids(NUMPY, self._phrases.vocabularies[language], tokens)[1:-1]
        return number_words(self._phrases.models[language].words, figures)


def _entries(table: PhraseTable, phrase: Sequence[int]) -> list[Entry]:
    """Likeliest first. Their probabilities are the softmax of their scores."""
    key = reduce(extended, phrase, np.zeros(1, np.int64))[0]
    row = np.searchsorted(table.keys, key)
    if UNKNOWN in phrase or table.keys[row] != key:
        return []
    first, last = table.firsts[row : row + 2].tolist()
    logits = table.estimates[first:last] / WEIGHT_STEPS
    odds, spans = np.exp(logits - logits.max()), pairwise(table.offsets[first : last + 1].tolist())
    columns = (odds / odds.sum()).tolist(), table.scores[first:last].tolist()
    return [
        Entry(table.words[start:end].tolist(), table.links[start:end].tolist(), *values)
        for (start, end), *values in zip(spans, *columns, strict=True)
    ]


def _gains(model: NGrams, ids: np.ndarray) -> np.ndarray:
    """For each word, the summed gains of the n-grams that end in it. None of those seen crosses a line's edge."""
    keys, total = extended(0, ids), np.zeros(len(ids))
    for _ in range(ORDER - 1):
        keys = extended(NUMPY.before(keys), ids)
        total += look_up(NUMPY, model, keys)[0]
    return total / LOG_STEPS
