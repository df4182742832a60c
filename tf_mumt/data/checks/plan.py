"""How each direction will be learnt, given the stages and the parallel text."""

from collections.abc import Collection
from itertools import permutations
from typing import NamedTuple

from tf_mumt.config.settings import Config
from tf_mumt.results import PHRASES

UNTRAINED = "untrained"


class DirectionPlan(NamedTuple):
    source: str
    target: str
    method: str  # the strongest signal that it gets
    objectives: tuple[str, ...]  # all that teach it


def plan_directions(
    config: Config, pairs: Collection[tuple[str, str]], synthetic: Collection[tuple[str, str]]
) -> list[DirectionPlan]:
    weighted = config.train.objectives
    plan = []
    for source, target in permutations(config.languages, 2):
        is_paired = any({source, target} == set(pair) for pair in [*pairs, *synthetic])
        # A real pair (x, y) teaches z→x and z→y for each third language z.
        is_crossed = any(target in pair and source not in pair for pair in pairs)
        signals = (
            ("supervised", "supervised", is_paired),
            ("cross_translation", "cross-translated", is_crossed),
            ("back_translation", "back-translated", True),
            ("lexicon", "word by word", True),
        )
        methods = {name: method for name, method, has_data in signals if has_data and name in weighted}
        method = next(iter(methods.values()), UNTRAINED if config.train.stages else PHRASES)
        plan.append(DirectionPlan(source, target, method, tuple(methods)))
    return plan
