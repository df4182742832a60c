"""Beam search over a phrase table and a language model, for thousands of lines at once."""

import numpy as np

from tf_mumt.bootstrap.language_model import LanguageModel, last
from tf_mumt.bootstrap.phrases import DOUBLE_OPTIONS, OPTIONS, PhraseTable
from tf_mumt.bootstrap.words import EDGE, ID_BITS, UNKNOWN

BEAM = 3
LINES_AT_ONCE = 2000
FLUENCY = 0.7  # the language model's weight
SWAP_COST = 2.0
DOUBLE_GAIN = 0.5
NOISE = 0.5


class Search:
    """A phrase scores log p(target | source), plus how much likelier its neighbours make it."""

    def __init__(self, table: PhraseTable, model: LanguageModel) -> None:
        self.table, self._model = table, model
        head, tail = table.targets >> ID_BITS, last(table.targets, 1)
        # Without this, any common pair of words would win for being fluent in itself.
        pair = model.log_frequency[head] + model.log_probability(UNKNOWN << ID_BITS | head, tail)
        alone = np.where(head > 0, pair, model.log_frequency[tail] * (tail > 0))
        with np.errstate(divide="ignore"):
            self._scores = np.log(table.probabilities) - FLUENCY * alone
        self._scores[table.sources > UNKNOWN] += DOUBLE_GAIN

    def __call__(
        self, text: np.ndarray, rng: np.random.Generator | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The translation's ids, and each one's position in `text`. UNKNOWN asks for that word to be copied."""
        edges = np.flatnonzero(text == EDGE)
        lengths = np.diff(edges) - 1
        order = np.argsort(-lengths, kind="stable")
        chosen = np.zeros(len(text), np.int64)  # the phrase that is written at each position
        for start in range(0, len(order), LINES_AT_ONCE):
            lines = order[start : start + LINES_AT_ONCE]
            trail = self._forward(text, edges[lines] + 1, lengths[lines], rng)
            slot, at = np.zeros(len(lines), np.intp), lengths[lines] - 1
            for step, (phrase, span, origin) in reversed(list(enumerate(trail))):
                live = np.flatnonzero(at == step)
                here = live, slot[live]
                chosen[edges[lines[live]] + 1 + step] = phrase[here]
                at[live] -= span[here]
                slot[live] = origin[here]
        words = np.stack([chosen >> ID_BITS, last(chosen, 1)], axis=1)
        written = words != EDGE
        written[edges, 0] = True
        return words[written].astype(np.int32), np.nonzero(written)[0]

    def _options(self, before: np.ndarray, word: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Phrases and scores, [line, option]: first for `word` alone, then for both words together."""
        table, scores = self.table, self._scores
        single, previous = table.rows(word), table.rows(before)
        double = table.rows(before << ID_BITS | word) * (before != EDGE)
        a, b = table.targets[single, :1], table.targets[previous, :1]
        swappable = (a > 0) & (a < UNKNOWN) & (b > 0) & (b < UNKNOWN)
        swap = np.where(swappable, scores[single, :1] + scores[previous, :1] - SWAP_COST, -np.inf)
        phrases = np.hstack([table.targets[single], table.targets[double, :DOUBLE_OPTIONS], a << ID_BITS | b])
        scores = np.hstack([scores[single], scores[double, :DOUBLE_OPTIONS], swap])
        phrases[single == 0, 0] = UNKNOWN
        scores[single == 0, 0] = 0
        return phrases, scores

    def _forward(
        self, text: np.ndarray, starts: np.ndarray, lengths: np.ndarray, rng: np.random.Generator | None
    ) -> list[tuple[np.ndarray, ...]]:
        """For each step, [line, beam]: the last phrase, the words it covers, the hypothesis it extends."""
        # [0]: hypotheses that cover the words so far; [1]: those that cover one word fewer.
        histories = np.zeros((2, len(starts), BEAM), np.int64)
        totals = np.full(histories.shape, -np.inf, np.float32)
        totals[0, :, 0] = 0
        trail: list[tuple[np.ndarray, ...]] = []
        for step in range(lengths[0]):
            live = int((lengths > step).sum())  # the lines are sorted, longest first
            phrases, scores = self._options(text[starts[:live] + step - 1], text[starts[:live] + step])
            line, option = np.nonzero(scores > -np.inf)
            phrase, score = phrases[line, option, None], scores[line, option, None]
            if rng is not None:
                score += NOISE * rng.gumbel(size=score.shape)
            back = (option >= OPTIONS).astype(np.intp)
            history, total = histories[back, line], totals[back, line] + score  # [option, beam]
            for word in (phrase >> ID_BITS, last(phrase, 1)):
                some = np.flatnonzero(word)
                past, word = history[some], word[some]
                total[some] += FLUENCY * self._model.log_probability(past, word)
                history[some] = last(past, 1) << ID_BITS | word
            ends = np.flatnonzero(lengths[line] == step + 1)
            total[ends] += FLUENCY * self._model.log_probability(history[ends], np.array(EDGE))

            histories[1], totals[1] = histories[0], totals[0]
            row, origin, totals[0, :live] = _best_of_each_line(total, line)
            histories[0, :live] = history[row, origin]
            trail.append((phrase[row, 0], 1 + back[row], origin))
        return trail


def _best_of_each_line(total: np.ndarray, line: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, columns and values, [line, beam], of the greatest entries among each line's rows of `total`."""
    sizes = np.bincount(line)
    first, every = np.cumsum(sizes) - sizes, np.arange(len(sizes))
    grid = np.full((len(sizes), sizes.max(), BEAM), -np.inf, np.float32)
    grid[line, np.arange(len(line)) - first[line]] = total
    flat = grid.reshape(len(sizes), -1)
    picks, values = np.empty((len(sizes), BEAM), np.intp), np.empty((len(sizes), BEAM), np.float32)
    for slot in range(BEAM):  # quicker than sorting, for so few
        picks[:, slot] = flat.argmax(axis=1)
        values[:, slot] = flat[every, picks[:, slot]]
        flat[every, picks[:, slot]] = -np.inf
    return first[:, None] + picks // BEAM, picks % BEAM, values
