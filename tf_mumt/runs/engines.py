"""Which engine did best in each direction, on held-out text. `--engine auto` follows it."""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any, Literal, NamedTuple

from tf_mumt.errors import ModelError, refuse_later_format
from tf_mumt.files.atomic import write_json
from tf_mumt.languages import Direction
from tf_mumt.runs.folder import RunFolder

ENGINES_FORMAT = 2
Engine = Literal["phrases", "network", "both"]


class RescoringWeights(NamedTuple):
    """Beside the phrase-based score, whose weight is 1. The defaults serve where no real pairs can tune them."""

    forward: float = 0.25  # log p(target | source)
    backward: float = 0.2  # log p(source | target)
    length: float = 0.9  # the target's pieces


class GuideWeights(NamedTuple):
    """Of the phrases' n-best list in the network's search, beside the log-probability, whose weight is 1."""

    unigrams: float
    longer: float  # each n-gram of two to four pieces
    floor: float  # under the probability of a piece that goes on with them
    length: float  # each piece by which it ends sooner than they do


Weights = RescoringWeights | GuideWeights  # their kind says how `both` works


class EngineChoice(NamedTuple):
    network: frozenset[Direction] = frozenset()
    both: frozenset[Direction] = frozenset()  # the phrases take all other directions
    tuned: Mapping[Direction, Weights] = {}

    def engine(self, direction: Direction) -> Engine:
        return "network" if direction in self.network else "both" if direction in self.both else "phrases"

    def fixed(self, engine: str, languages: Sequence[str]) -> "EngineChoice":
        """With `engine` in every direction, unless that is "auto"."""
        if engine == "auto":
            return self
        directions = frozenset(permutations(languages, 2))
        network, both = (directions if engine == name else frozenset() for name in ("network", "both"))
        return EngineChoice(network, both, self.tuned)

    def guide(self, direction: Direction) -> GuideWeights | None:
        """None where `both` is rescoring."""
        weights = self.tuned.get(direction)
        return weights if isinstance(weights, GuideWeights) else None

    def rescoring(self, direction: Direction) -> RescoringWeights:
        weights = self.tuned.get(direction)
        return weights if isinstance(weights, RescoringWeights) else RescoringWeights()


def write_engines(run: RunFolder, choice: EngineChoice) -> None:
    write_json(run.engines, engines_record(choice))


def engines_record(choice: EngineChoice) -> dict[str, Any]:
    return {
        "format": ENGINES_FORMAT,
        "network": sorted(choice.network),
        "both": sorted(choice.both),
        "weights": {":".join(direction): weights._asdict() for direction, weights in choice.tuned.items()},
    }


def read_engines(run: RunFolder) -> EngineChoice:
    """The phrases take every direction until training has compared the engines."""
    if not run.engines.exists():
        return EngineChoice()
    record = run.read_json(run.engines)
    try:
        refuse_later_format(run.engines, record["format"], ENGINES_FORMAT)
        tuned = {
            _direction(key.split(":")): (GuideWeights if "floor" in each else RescoringWeights)(**each)
            for key, each in record.get("weights", {}).items()
        }
        if not all(math.isfinite(weight) for each in tuned.values() for weight in each):
            raise ValueError
        network, both = (
            frozenset(map(_direction, directions))
            for directions in (record["network"], record.get("both", ()))
        )
        return EngineChoice(network, both, tuned)
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ModelError(
            f"{run.engines} is damaged: it does not list directions. "
            "Delete it to translate with phrases in every direction.",
            file=run.engines,
        ) from None


def _direction(listed: Any) -> Direction:
    if not isinstance(listed, list):
        raise TypeError
    source, target = listed
    return source, target
