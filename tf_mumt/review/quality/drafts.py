"""Translations with what can be said of their quality. It works on whole texts, so every engine gets it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tf_mumt.formatting.texts import take_out
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.results import Hypothesis, Result
from tf_mumt.review.quality.confidence import confidence, features
from tf_mumt.review.quality.lexicon import Lexicon, bare_words
from tf_mumt.review.quality.pairs import Pair
from tf_mumt.review.quality.warnings import DraftWarning, find_warnings
from tf_mumt.text.spans import mask_spans
from tf_mumt.text.stand_ins import spelt_out

BLOCK_TEXTS = 256


class Draft(NamedTuple):
    text: str
    score: float
    confidence: float  # from 0 to 1
    warnings: list[DraftWarning]
    alternatives: list[Hypothesis]  # best first, so the first is the draft itself
    source_language: str | None = None  # if it was given, or the model can tell


def drafts_of(
    lexicon: Lexicon | None,
    texts: Sequence[str],
    results: Sequence[Result],
    to: str,
    orthographies: Orthographies,
) -> list[Draft]:
    """Each text's first hypothesis is judged."""
    return list(map(draft_of, read_pairs(lexicon, texts, results, to, orthographies), results))


def draft_of(pair: Pair | None, result: Result) -> Draft:
    text, score = result.hypotheses[0]
    if pair is None or (score == 0 and pair.source == pair.translation):  # nothing needed translating
        return Draft(text, score, 1.0, [], result.hypotheses)
    sureness = confidence(features(pair, score, result.engine))
    return Draft(text, score, sureness, find_warnings(pair), result.hypotheses, pair.source_language)


def read_pairs(
    lexicon: Lexicon | None,
    texts: Sequence[str],
    results: Sequence[Result],
    to: str,
    orthographies: Orthographies,
) -> Iterator[Pair | None]:
    """None for a text with no words, and for one that was in `to` and stayed as it was."""
    for start in range(0, len(texts), BLOCK_TEXTS):
        block = results[start : start + BLOCK_TEXTS]
        translations = orthographies.plain([each.hypotheses[0].text for each in block], to)
        tags = [each.source.language if each.source else None for each in block]
        sources = _plain(orthographies.sources(texts[start : start + BLOCK_TEXTS], tags, to))
        plain = sources, list(map(_with_copied_words, _plain(translations), sources))
        x, y = ([mask_spans(text)[0] for text in side] for side in plain)
        languages = _languages(lexicon, x, block, to)
        rows_of = defaultdict(list)
        for row, language in enumerate(languages):
            if not (language == to and x[row] == y[row]):
                rows_of[language].append(row)
        pairs: list[Pair | None] = [None] * len(x)
        for language, rows in rows_of.items():
            sides = [x[row] for row in rows], [y[row] for row in rows]
            if lexicon and language and language != to:
                words = lexicon.words(sides[0], language, to), lexicon.words(sides[1], to, language)
            else:
                words = list(map(bare_words, sides[0])), list(map(bare_words, sides[1]))
            for row, source_words, target_words in zip(rows, *words, strict=True):
                if source_words:
                    pairs[row] = Pair.of(language, plain[0][row], plain[1][row], source_words, target_words)
        yield from pairs


def _languages(
    lexicon: Lexicon | None, texts: Sequence[str], results: Sequence[Result], to: str
) -> list[str | None]:
    """A network needs no source language, so its results may lack one."""
    sources = {row: result.source for row, result in enumerate(results)}
    if (rows := [row for row, source in sources.items() if not source]) and lexicon and lexicon.identifier:
        found = lexicon.identifier.identify([[texts[row]] for row in rows], to)
        sources.update(zip(rows, found, strict=True))
    return [source.language if source else None for source in sources.values()]


def _plain(texts: Sequence[str]) -> list[str]:
    return [" ".join(text.split()) for text in take_out(texts)[0]]


def _with_copied_words(translation: str, source: str) -> str:
    """They have their source's stand-ins, whatever the target spells with."""
    for word in dict.fromkeys(re.findall(r"\w+", source)) if spelt_out(source) != source else ():
        if (written := spelt_out(word)) != word and written in translation:
            translation = re.sub(rf"(?<!\w){re.escape(written)}(?!\w)", word, translation)
    return translation
