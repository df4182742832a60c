"""A trigram language model (interpolated Kneser-Ney) that scores whole arrays at once."""

import numpy as np

from tf_mumt.bootstrap.words import EDGE, ID_BITS, UNKNOWN

DISCOUNT = 0.85


class _Lookup:
    """A hash table of one probe. Where two keys want the same slot, the commoner has it."""

    def __init__(self, keys: np.ndarray, values: np.ndarray, counts: np.ndarray) -> None:
        bits = max(16, (4 * len(keys)).bit_length())
        self._shift = np.uint64(64 - bits)
        self._slots = np.zeros(2**bits, [("check", np.int32), ("value", np.float32)])
        order = np.argsort(counts, kind="stable")
        slots, checks = self._hash(keys[order])
        self._slots["check"][slots], self._slots["value"][slots] = checks, values[order]

    def _hash(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mixed = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed >> self._shift).view(np.int64), mixed.astype(np.int32)

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        """0 for a missing key."""
        slots, checks = self._hash(keys)
        found = self._slots.take(slots)
        return found["value"] * (found["check"] == checks)


def last(history: np.ndarray, words: int) -> np.ndarray:
    """The last words of a run of ids that is packed into one integer."""
    return history & (2 ** (ID_BITS * words) - 1)


class LanguageModel:
    def __init__(self, text: np.ndarray) -> None:
        text = np.append(EDGE, text).astype(np.int64)
        first = np.where(text[1:-1] == EDGE, EDGE, text[:-2])  # a line starts afresh
        trigrams, counts = np.unique(
            (first << ID_BITS | text[1:-1]) << ID_BITS | text[2:], return_counts=True
        )
        bigrams, bigram_of, variety = np.unique(last(trigrams, 2), return_inverse=True, return_counts=True)
        unigram = np.bincount(last(bigrams, 1), minlength=UNKNOWN + 1) + 0.5
        unigram /= unigram.sum()

        def interpolate(grams: np.ndarray, counts: np.ndarray, lower: np.ndarray) -> tuple[np.ndarray, ...]:
            histories, of = np.unique(grams >> ID_BITS, return_inverse=True)
            totals = np.bincount(of, counts)
            spare = DISCOUNT * np.bincount(of) / totals
            probability = (counts - DISCOUNT) / totals[of] + spare[of] * lower
            return probability, np.log(probability / (spare[of] * lower)), histories, np.log(spare)

        # log p = log unigram + the log of each history's spare mass + a gain for each n-gram that was seen
        bigram, gains, histories, spare = interpolate(bigrams, variety, unigram[last(bigrams, 1)])
        self._bigram_gain = _Lookup(bigrams, gains, variety)
        self._word_spare = np.zeros(UNKNOWN + 1, np.float32)
        self._word_spare[histories] = spare
        _, gains, histories, spare = interpolate(trigrams, counts, bigram[bigram_of])
        self._trigram_gain = _Lookup(trigrams, gains, counts)
        self._pair_spare = _Lookup(histories, spare, -spare)
        self._unigram = np.log(unigram, dtype=np.float32)
        frequency = np.bincount(text, minlength=UNKNOWN + 1) + 0.5
        self.log_frequency = np.log(frequency / frequency.sum(), dtype=np.float32)

    def log_probability(self, history: np.ndarray, word: np.ndarray) -> np.ndarray:
        """`history` is the two words before, packed; 0 at the start of a line."""
        trigram = history << ID_BITS | word
        spare = self._word_spare[last(history, 1)] + self._pair_spare[history]
        return self._unigram[word] + spare + self._bigram_gain[last(trigram, 2)] + self._trigram_gain[trigram]
