"""Whether the phrases still translate the old domain as well as they did."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from tf_mumt.evaluation.engines import BEAM, DECISIVE_LINES, stride
from tf_mumt.evaluation.grid import validation_directions
from tf_mumt.evaluation.scores import score
from tf_mumt.languages import Direction
from tf_mumt.runs.folder import RunFolder
from tf_mumt.translation.translator import Translator

MOST_LOSS = 0.3  # BLEU, in any direction
# Without validation pairs, the guard has only pairs that the tables have learnt, and their own back-translations.
# Both favour the tables as they were: a change that costs nothing on unseen pairs loses up to this much more there.
SELF_PREFERENCE = 0.6
CHARACTERS = 300_000  # over all directions


class _Trial(NamedTuple):
    sources: Sequence[str]
    references: Sequence[str]
    most_loss: float


class Guard:
    """On validation pairs, else on held-out ones, else on held-out lines that the phrases have back-translated."""

    def __init__(self, run: RunFolder, before: Translator) -> None:
        held_out = run.read_json(run.held_out)["pairs"]
        real = {
            tuple(key.split(":")): (each["sources"], each["references"]) for key, each in held_out.items()
        }
        validation = {(str(each[0]), each[1]): each[2:] for each in validation_directions(run)}
        real |= {
            direction: pairs for direction, pairs in validation.items() if len(pairs[0]) >= DECISIVE_LINES
        }
        samples, directions = run.read_json(run.samples), list(permutations(before.languages, 2))
        self._trials: dict[Direction, _Trial] = {}
        for source, target in directions:
            sources, references = real.get((source, target), (None, samples[target]))
            is_validated = len(validation.get((source, target), [()])[0]) >= DECISIVE_LINES
            rows = slice(None, None, stride(references, CHARACTERS // len(directions)))
            self._trials[source, target] = _Trial(
                sources[rows] if sources else before.translate(references[rows], source, BEAM, source=target),
                references[rows],
                MOST_LOSS + SELF_PREFERENCE * (not is_validated),
            )
        self._before = {direction: self._bleu(before, direction) for direction in directions}

    def changes(self, after: Translator) -> dict[Direction, float]:
        """In BLEU, as far as the first direction that loses too much."""
        found = {}
        for direction, bleu in self._before.items():
            found[direction] = self._bleu(after, direction) - bleu
            if not self.holds(found):
                break
        return found

    def holds(self, changes: dict[Direction, float]) -> bool:
        return all(change >= -self._trials[direction].most_loss for direction, change in changes.items())

    def _bleu(self, translator: Translator, direction: Direction) -> float:
        sources, references, _ = self._trials[direction]
        return score(
            translator.translate(sources, direction[1], BEAM, source=direction[0]),
            references,
            direction[1],
        ).bleu


def describe(changes: dict[Direction, float]) -> str:
    (source, target), change = min(changes.items(), key=lambda each: each[1])
    return f"On held-out lines of the old text, BLEU changes by {change:+.1f} at worst ({source}→{target})."
