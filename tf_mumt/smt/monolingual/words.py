"""One language's words, each in its usual case, as its text shows them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import UNKNOWN, Vocabulary
from tf_mumt.smt.decoder.tokenizer import (
    LETTER,
    UNSPACED,
    Hashes,
    Tokens,
    alphabet,
    characters,
    kinds_of,
    to_codes,
    to_text,
    token_keys,
    tokenize,
    word_ids,
    word_table,
)
from tf_mumt.smt.monolingual.compiled_operations import COMPILED
from tf_mumt.smt.monolingual.key_index import KeyCounts, KeyIndex
from tf_mumt.smt.monolingual.texts import blocks, joined, stretches
from tf_mumt.text.stand_ins import STAND_INS

BLOCK_CHARACTERS = 200_000  # small enough for the processor's cache
LEAST_CASE_SHARE = 0.1  # a rarer way of casing a word is a headline or a mistake
SPECIAL = ("\n", "\ufffd")  # EDGE and UNKNOWN


def _tokenized(lines: Sequence[str]) -> Iterator[tuple[np.ndarray, Tokens]]:
    for block in blocks([len(line) + 1 for line in lines], BLOCK_CHARACTERS):
        codes = to_codes(lines[block])
        yield codes, tokenize(COMPILED, alphabet(), codes)


class Words:
    """Ids count up from the commonest word, after EDGE and UNKNOWN."""

    def __init__(
        self, spellings: list[str], joins: np.ndarray, counts: np.ndarray, capitalises: bool
    ) -> None:
        self.spellings, self.joins, self.counts, self.capitalises = spellings, joins, counts, capitalises

    def __len__(self) -> int:
        return len(self.spellings)

    @classmethod
    def of(cls, lines: Sequence[str], listed: Sequence[str] = ()) -> "Words":
        """`listed` are the entries of word lists, which say nothing of how often a word is used."""
        spellings: list[str] = []
        forms, columns = KeyCounts(), [np.zeros((2, 0), np.int64)]
        inside = KeyCounts()  # only a word that follows another shows how it is usually written
        capitals = openers = 0
        for codes, tokens in _tokenized(lines):
            numbers = forms.count(tokens.keys, np.ones(len(tokens.keys)))
            new = np.unique(numbers, return_index=True)[1]
            new = new[numbers[new] >= len(spellings)]
            sizes = tokens.ends[new] - tokens.starts[new]
            letters, ends = to_text(stretches(codes, tokens.starts[new], sizes)), np.cumsum(sizes).tolist()
            spellings += [letters[end - size : end] for end, size in zip(ends, sizes.tolist(), strict=True)]
            columns.append(np.stack([tokens.lower_keys[new], tokens.joins[new]]))
            telling = np.where(NUMPY.before(tokens.kinds) == LETTER, 1, 0.1)
            inside.count(tokens.keys, telling * ~tokens.opens_sentence)
            initials = codes[tokens.starts[tokens.opens_sentence & (tokens.kinds == LETTER)]]
            capitals += int((characters(NUMPY, alphabet().lower, initials) != initials).sum())
            openers += len(initials)
        lower_keys, joins = np.hstack(columns)
        counts, spellings = _by_usual_case(spellings, lower_keys, forms.sums, inside.sums)
        # Equally common words go by their hashes: in order of first sight, the rare ones would retell the text.
        order = [
            form
            for form in np.lexsort((lower_keys, -counts)).tolist()
            if counts[form] and spellings[form] != "\n"
        ]
        words = cls(
            [*SPECIAL, *(spellings[form] for form in order)],
            np.append([0, 0], joins[order]),
            np.append([len(lines), 0], np.rint(counts[order])).astype(np.int64),
            2 * capitals > openers,
        )
        for codes, tokens in _tokenized(listed):
            new = np.flatnonzero(words.find(tokens.lower_keys) == UNKNOWN)
            spelt = [
                to_text(codes[start:end])
                for start, end in zip(tokens.starts[new], tokens.ends[new], strict=True)
            ]
            words = words.with_more(spelt, tokens.joins[new])[0]
        return words

    def with_more(self, spellings: Sequence[str], joins: np.ndarray) -> tuple["Words", np.ndarray]:
        """These words and more, with the ids of those given. A known word keeps its own case."""
        more = Words(list(spellings), joins, joins, False)
        ids = self.find(more.lower_keys)
        _, first, repeat = np.unique(more.lower_keys[ids == UNKNOWN], return_index=True, return_inverse=True)
        new = np.flatnonzero(ids == UNKNOWN)[first]
        ids[ids == UNKNOWN] = len(self) + repeat
        spelt, counts = (
            [*self.spellings, *(spellings[row] for row in new.tolist())],
            np.append(self.counts, 0 * new),
        )
        return Words(spelt, np.append(self.joins, joins[new]), counts, self.capitalises), ids

    @cached_property
    def codes(self) -> tuple[np.ndarray, np.ndarray]:
        """All spellings end to end, and where each starts."""
        return to_codes(["".join(self.spellings)])[1:-1], NUMPY.totals(list(map(len, self.spellings)))

    @cached_property
    def lower(self) -> list[str]:
        codes, offsets = self.codes
        letters, offsets = to_text(characters(NUMPY, alphabet().lower, codes)), offsets.tolist()
        return [letters[start:end] for start, end in pairwise(offsets)]

    @cached_property
    def lower_hashes(self) -> Hashes:
        return Hashes.of(NUMPY, characters(NUMPY, alphabet().lower, self.codes[0]))[0]

    @cached_property
    def lower_keys(self) -> np.ndarray:
        offsets = self.codes[1]
        return token_keys(self.lower_hashes.between(NUMPY, offsets[:-1], offsets[1:]), self.joins, True)

    @cached_property
    def kinds(self) -> np.ndarray:
        codes, offsets = self.codes
        return kinds_of(NUMPY, alphabet(), codes[offsets[:-1]])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        codes, offsets = self.codes
        dotless = np.searchsorted(offsets, np.flatnonzero(codes == ord("ı")), "right") - 1
        return Vocabulary(
            *word_table(alphabet(), codes, offsets, self.joins),
            codes.astype(np.int32),
            offsets.astype(np.int32),
            self.joins.astype(np.int8),
            np.array(
                self.capitalises * ord("İ" if self.counts[dotless].sum() > self.counts.sum() / 50 else "I"),
                np.int64,
            ),
        )

    def find(self, keys: np.ndarray) -> np.ndarray:
        return NUMPY.find(self.vocabulary.keys, self.vocabulary.ids, keys, UNKNOWN)

    def encode(self, lines: Sequence[str]) -> np.ndarray:
        return joined(word_ids(COMPILED, self.vocabulary, tokens) for _, tokens in _tokenized(lines))

    def spell(self, words: Sequence[int]) -> str:
        """Of words that join nothing."""
        gap = "" if (self.kinds[words] == UNSPACED).all() else " "
        return gap.join(self.spellings[word] for word in words)

    def affixes(self, first: int = 0, last: int = 0) -> np.ndarray:
        """A number for each word, shared by those with the same first letters, or last; else by case variants."""
        return np.unique(self.affix_hashes(first, last), return_inverse=True)[1].astype(np.int32)

    def affix_hashes(self, first: int = 0, last: int = 0) -> np.ndarray:
        hashes, offsets = self._without_tones if first or last else (self.lower_hashes, self.codes[1])
        starts, ends = offsets[:-1], offsets[1:]
        starts, ends = (
            np.maximum(starts, ends - last) if last else starts,
            np.minimum(ends, starts + first) if first else ends,
        )
        return hashes.between(NUMPY, starts, ends)

    @cached_property
    def _without_tones(self) -> tuple[Hashes, np.ndarray]:
        """A mark that opens no word, as one of tone or length, is like an accent: it adds no letter to an affix."""
        codes, offsets = self.codes
        initials = codes[offsets[:-1]][self.counts > 1]
        kept = ~np.isin(codes, np.setdiff1d(list(map(ord, STAND_INS.values())), initials))
        return Hashes.of(NUMPY, characters(NUMPY, alphabet().lower, codes[kept]))[0], NUMPY.totals(kept)[
            offsets
        ]

    def seen(self, times: int) -> int:
        """How many words occur at least so often, EDGE and UNKNOWN included."""
        return 2 + int((self.counts[2:] >= times).sum())


def _by_usual_case(
    spellings: list[str], lower_keys: np.ndarray, totals: np.ndarray, inside: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """Each form's count once rare casings and sentence openers have gone to the usual form."""
    word = KeyIndex().add(lower_keys)
    order = np.lexsort((-totals, -inside, word))
    usual = order[np.searchsorted(word[order], word)]
    evidence = np.bincount(word, inside)[word]
    counts = np.where(
        (inside >= np.maximum(LEAST_CASE_SHARE * evidence, 2)) & (usual != np.arange(len(word))), inside, 0
    )
    counts[usual] = (np.bincount(word, totals) - np.bincount(word, counts))[word]

    # A word that only ever opens a sentence is cased like other rare words with its ending.
    votes: Counter[str] = Counter()
    for form in np.flatnonzero((inside >= 1) & (totals <= 2)).tolist():
        votes[spellings[form][-3:]] += 1 if spellings[form][0].isupper() else -1
    spellings = list(spellings)
    for form in np.flatnonzero((evidence == 0) & (counts > 0)).tolist():
        text = spellings[form]
        if text.istitle() and votes[text[-3:]] <= 0 and len(text.lower()) == len(text):
            spellings[form] = text.lower()
    return counts, spellings
