"""What the phrase tables and language models know of single words."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tf_mumt.review.quality.lexicon import NOTHING, Word, stem
from tf_mumt.review.quality.number_words import number_words
from tf_mumt.smt.decoder.ngrams import extended, look_up
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.packed_tables import excerpt
from tf_mumt.smt.decoder.packing import find
from tf_mumt.smt.decoder.phrase_model import read_source
from tf_mumt.smt.decoder.spans import following_words, phrase_keys
from tf_mumt.smt.decoder.tables import LOG_STEPS, ORDER, UNKNOWN, WEIGHT_STEPS, NGrams, PhraseTable
from tf_mumt.smt.decoder.tokenizer import LINE_FEED, WORDS, to_codes, to_text, tokenize, word_ids
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.pieces import NUMBER_MARKS, PLACEHOLDERS

CACHED_STEMS = 30_000
LEAST_IN_PHRASE = 0.05
# A word is unsure if it translates no better than the worst share of the commonest.
COMMON_WORDS, UNSURE_SHARE = 300, 0.25


class Entry(NamedTuple):
    words: list[int]
    links: list[int]  # each word's place in the source phrase
    probability: float
    score: int = 0  # on a scale that only its own table shares


Entries = defaultdict[tuple[int, ...], list[Entry]]  # by source phrase, likeliest first


class PhraseLexicon:
    def __init__(self, phrases: PhraseTranslator) -> None:
        self._phrases, self.identifier = phrases, phrases.identifier
        self._stem = lru_cache(CACHED_STEMS)(self._find_stem)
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
        entries = _entries(table, np.append(ids, known.words))
        options = self._through_pivots(entries, route[1:])
        translations = cache(lambda *parts: self._translations([options[part,] for part in parts], other))
        in_phrase = cache(lambda *pair: self._in_phrase(options[pair], other))
        best_score = cache(lambda word: _best_score(entries[word,]))
        bigrams = [in_phrase(*each) for each in pairwise(ids.tolist())]
        columns = tokens.starts, tokens.ends, tokens.kinds, ids, table.identical[ids] < 0, fluency
        found: list[list[Word]] = []
        for token, row in enumerate(zip(*(column.tolist() for column in columns), strict=True)):
            start, end, kind, word, unseen, gain = row
            text = whole[start:end]
            if kind == LINE_FEED:
                found.append([])
            elif kind in WORDS and not text.isdigit():
                in_phrases = bigrams[token - 1][1] | bigrams[token][0]
                unsure = best_score(word) < least_sure
                facts = unseen, unsure, word in numbers, gain, in_phrases, word >= first_rare
                found[-1].append(Word(text, stem(text), translations(*read_as[token]), *facts))
        return found[:-1]

    def _translations(self, parts: Sequence[list[Entry]], language: str) -> dict[str, float]:
        found: dict[str, float] = defaultdict(float)
        for entries in parts:
            for words, _, probability, _ in entries:
                for each in dict.fromkeys(self._stem(word, language) for word in words) or [NOTHING]:
                    found[each] = min(found[each] + probability, 1)
        return dict(found)

    def _through_pivots(self, entries: Entries, route: tuple[str, ...]) -> Entries:
        """On from the first language of `route`. A pivot passes on each word's likeliest translation alone."""
        if len(route) == 1:
            return entries
        bests = {phrase: own[0] for phrase, own in entries.items() if len(phrase) == 1}
        words = NUMPY.integers([word for best in bests.values() for word in best.words])
        onward = self._through_pivots(_entries(self._phrases.tables[route[0], route[1]], words), route[1:])
        found: Entries = defaultdict(list)
        for phrase, best in bests.items():
            for entry in (entry for word in best.words for entry in onward[word,]):
                found[phrase].append(entry._replace(probability=entry.probability * best.probability))
            found[phrase].append(Entry([], [], 1 - best.probability if best.words else 1))
        return found

    def _in_phrase(self, entries: list[Entry], language: str) -> tuple[frozenset[str], ...]:
        """The stems that each of two neighbours gives, where the table has them as a phrase."""
        linked = [
            (link, self._stem(word, language))
            for entry in entries
            if entry.probability >= LEAST_IN_PHRASE
            for word, link in zip(entry.words, entry.links, strict=True)
        ]
        return tuple(frozenset(each for link, each in linked if link == place) for place in (0, 1))

    def _find_least_sure(self, direction: tuple[str, str]) -> float:
        words = np.arange(UNKNOWN + 1, min(COMMON_WORDS, len(self._phrases.vocabularies[direction[0]].joins)))
        entries = _entries(self._phrases.tables[direction], words)
        scores = sorted(score for word in words.tolist() if (score := _best_score(entries[word,])) < math.inf)
        return scores[int(UNSURE_SHARE * len(scores))] if scores else -math.inf

    def _find_stem(self, word: int, language: str) -> str:
        vocabulary = self._phrases.vocabularies[language]
        return stem(to_text(vocabulary.letters[vocabulary.offsets[word] : vocabulary.offsets[word + 1]]))

    def _find_number_words(self, language: str) -> frozenset[int]:
        several = [f"{number} {PLACEHOLDERS[0]}{NUMBER_MARKS[number]}" for number in "234"]
        tokens = tokenize(NUMPY, self._phrases.letters, to_codes([" ".join([PLACEHOLDERS[0], *several])]))
        figures = word_ids(NUMPY, self._phrases.vocabularies[language], tokens)[1:-1]
        return number_words(self._phrases.models[language].words, figures)


def _entries(table: PhraseTable, text: np.ndarray) -> Entries:
    """Of the text's words and pairs of neighbours. Their probabilities are the softmax of their estimates."""
    table, following = excerpt(NUMPY, table, text), following_words(NUMPY, text)[:2]
    found: Entries = defaultdict(list)
    for length, keys in enumerate(phrase_keys(following), 1):
        rows, known = find(NUMPY, table.keys, keys)
        phrases = np.array(following[:length]).T
        known &= (phrases != UNKNOWN).all(axis=1)
        for row, phrase in dict(zip(rows[known].tolist(), phrases[known].tolist(), strict=True)).items():
            first, last = table.firsts[row : row + 2].tolist()
            odds = np.exp((table.estimates[first:last] - float(table.estimates[first])) / WEIGHT_STEPS)
            columns = (odds / odds.sum()).tolist(), table.scores[first:last].tolist()
            spans = pairwise(table.offsets[first : last + 1].tolist())
            found[tuple(phrase)] = [
                Entry(table.words[start:end].tolist(), table.links[start:end].tolist(), *values)
                for (start, end), *values in zip(spans, *columns, strict=True)
            ]
    return found


def _best_score(entries: list[Entry]) -> float:
    """Of the translations into one word."""
    return max((each.score for each in entries if len(each.words) == 1), default=math.inf)


def _gains(model: NGrams, ids: np.ndarray) -> np.ndarray:
    """For each word, the summed gains of the n-grams that end in it. None of those seen crosses a line's edge."""
    keys, total = extended(0, ids), np.zeros(len(ids))
    for _ in range(ORDER - 1):
        keys = extended(NUMPY.before(keys), ids)
        total += look_up(NUMPY, model, keys)[0]
    return total / LOG_STEPS
