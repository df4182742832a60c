"""A stored language, extended by the words and the text of a new domain."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tf_mumt.smt.decoder.ngrams import is_known
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import UNKNOWN, LanguageModels, Vocabulary
from tf_mumt.smt.decoder.tokenizer import PLACEHOLDER, to_text
from tf_mumt.smt.estimation.extraction import phrase_hashes
from tf_mumt.smt.monolingual.key_index import KeyIndex
from tf_mumt.smt.monolingual.kneser_ney import estimate
from tf_mumt.smt.monolingual.language import Language, affix_classes
from tf_mumt.smt.monolingual.recurrence import TrainingText, branches
from tf_mumt.smt.monolingual.texts import edges_of, joined, line_numbers, take_lines
from tf_mumt.smt.monolingual.words import Words
from tf_mumt.smt.translator import PhraseTranslator

FAR_COMMONER = 3
LEAST_RECOVERED = 0.9  # of the stored n-grams; a model made from less would be worse than the stored one


class Extended(NamedTuple):
    """Old words keep their ids."""

    before: Language  # the stored n-grams, with the unigrams that they lack estimated again
    after: Language
    vocabulary: Vocabulary
    old_text: np.ndarray

    @property
    def words(self) -> Words:
        return self.after.words


def stored_words(vocabulary: Vocabulary) -> Words:
    """Their counts are not stored."""
    letters = to_text(vocabulary.letters.astype(np.int32))
    spellings = [letters[start:end] for start, end in pairwise(vocabulary.offsets.tolist())]
    return Words(spellings, vocabulary.joins.astype(np.int64), np.zeros(len(spellings), np.int64), True)


def extend(
    phrases: PhraseTranslator,
    tag: str,
    candidates: Sequence[Sequence[str]],
    new_lines: Sequence[str],
    made_lines: Sequence[str],
) -> Extended:
    """`candidates` are texts that the stored models may have been made from. `made_lines` bring only words."""
    vocabulary, models = phrases.vocabularies[tag], phrases.models[tag]
    words = stored_words(vocabulary)
    old_texts = modelled(phrases, tag, words, candidates)
    old_text = joined(old_texts)

    new_lines = list(dict.fromkeys(new_lines))
    more = Words.of(list(dict.fromkeys([*new_lines, *made_lines])))
    words = _with_words_of(more, words, old_text)
    private, public = (old_texts, []) if phrases.withholds_text else ([], old_texts)
    text = TrainingText(private, joined([*public, words.encode(new_lines)]))
    words = counted_in(text.ids, words)

    symbols = np.arange(len(words), dtype=np.int32), _classes(words, models.classes.symbols)
    again = Language(words, *(estimate(TrainingText(private, joined(public)), each) for each in symbols))
    before = as_stored(again, models)
    is_whole = len(again.models.words.codes) >= LEAST_RECOVERED * len(models.words.codes)
    after = Language(words, *(estimate(text, each) for each in symbols)) if is_whole else before
    return Extended(before, after, words.vocabulary._replace(capital_i=vocabulary.capital_i), old_text)


def counted_in(text: np.ndarray, words: Words) -> Words:
    return Words(words.spellings, words.joins, np.bincount(text, minlength=len(words)), True)


def as_stored(again: Language, models: LanguageModels) -> Language:
    """The stored n-grams, with the unigrams of models that were estimated again."""
    return Language(
        again.words,
        *(
            model._replace(ngrams=stored._replace(symbols=model.ngrams.symbols))
            for model, stored in zip(again[1:], models, strict=True)
        ),
    )


def modelled(
    phrases: PhraseTranslator, tag: str, words: Words, texts: Sequence[Sequence[str]]
) -> list[np.ndarray]:
    """Of each text, the lines that the stored model was made from: it has all their n-grams that it may keep.

    A machine's translations often pass that test too, so a line must also have one that earlier texts lack.
    """
    model, order = phrases.models[tag].words, 2 if phrases.withholds_text else 3
    earlier, found = KeyIndex(), []

    def are_seen(text: np.ndarray, withheld: KeyIndex) -> np.ndarray:
        keys, lines = _ngrams(text, order)
        missing = ~is_known(NUMPY, model, keys) & ~withheld.has(keys)
        return np.bincount(lines, missing, len(edges_of(text)) - 1) == 0

    for candidates in texts:
        text = words.encode(list(dict.fromkeys(candidates)))
        withheld = KeyIndex.of(phrase_hashes(text, np.flatnonzero(~branches(text)), 2))
        seen = are_seen(text, withheld)
        # Some have placeholders that were put in for the network.
        rest = take_lines(text, np.flatnonzero(~seen))
        rest = rest[(words.kinds[rest] != PLACEHOLDER) & (rest != UNKNOWN)]
        text = joined(
            [
                take_lines(text, np.flatnonzero(seen)),
                take_lines(rest, np.flatnonzero(are_seen(rest, withheld))),
            ]
        )
        keys, lines = _ngrams(text, order)
        found.append(take_lines(text, np.unique(lines[~earlier.has(keys)])))
        earlier.add(keys)
    return found


def _ngrams(text: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray]:
    """The keys of those within a line, its edges included, and their lines."""
    lines = line_numbers(text)
    starts = np.flatnonzero(np.arange(len(lines)) + order - 1 <= edges_of(text)[lines + 1])
    return phrase_hashes(text, starts, order), lines[starts]


def _with_words_of(more: Words, words: Words, old_text: np.ndarray) -> Words:
    """A word that the old text hardly had, perhaps on a sign in capitals, takes the new text's case."""
    words, ids = words.with_more(more.spellings[2:], more.joins[2:])
    spellings, known = list(words.spellings), set(words.spellings)
    sightings = np.bincount(old_text, minlength=len(words))
    for form in np.unique(ids, return_index=True)[1].tolist():  # the commonest of each word
        spelling, word = more.spellings[2 + form], ids[form]
        if spelling not in known and more.counts[2 + form] >= FAR_COMMONER * max(sightings[word], 1):
            spellings[word] = spelling
    return Words(spellings, words.joins, words.counts, True)


def _classes(words: Words, stored: np.ndarray) -> np.ndarray:
    """A new word joins the class of old ones with its affix, from whichever end the stored classes took theirs."""
    stored = stored.astype(np.int64)
    classes = min(affix_classes(words), key=lambda each: len(np.unique(each[: len(stored)] << 32 | stored)))
    numbers = np.full(classes.max() + 1, -1)
    numbers[classes[: len(stored)]] = stored
    numbers[numbers < 0] = stored.max() + 1 + np.arange((numbers < 0).sum())
    return np.append(stored, numbers[classes[len(stored) :]]).astype(np.int32)
