"""One evaluation of all directions, and the single score that chooses the best checkpoint."""

from collections.abc import Callable, Iterable
from statistics import fmean
from typing import NamedTuple

from tf_mumt.evaluation.health import Health
from tf_mumt.runs.engines import Engine, EngineChoice, Weights
from tf_mumt.runs.events import DirectionScores, EvaluationEvent, HeldOutScores

MOST_LISTED = 6
HELD_OUT = {"copy": "copying", "phrases": "phrases", "network": "network", "both": "both"}
PHRASES_REMEDY = "Check that each corpus holds only its own language, and add pairs, a word list or text"


class DirectionResult(NamedTuple):
    source: str
    target: str
    health: Health
    bleu: float | None = None
    chrf: float | None = None
    engine: Engine | None = None
    held_out: HeldOutScores | None = None
    phrases_health: Health | None = None  # where the rest is the network's
    doubtful: bool = False  # it rests on a matching of words that seems to have failed
    weights: Weights | None = None  # of `both`, unless it is rescoring with its defaults
    # chrF from both engines' back-translations. A lexicon makes a network's own round trips good from the start.
    back_translated: float | None = None

    def warnings(self) -> list[str]:
        """Of the engine that translates. More training is no remedy for the phrases."""
        if self.engine in (None, "network"):
            return self.health.warnings()
        found = (self.phrases_health or self.health).warnings()
        return [f"{each.partition('. ')[0]}. {PHRASES_REMEDY}" for each in found]

    @property
    def name(self) -> str:
        return f"{self.source}→{self.target}"

    @property
    def has_failed(self) -> bool:
        """Beside phrases, looping costs only its chrF: else a later, better judge could never be the best."""
        return not self.health.can_rescore() if self.phrases_health else bool(self.health.failures())

    @property
    def score(self) -> float:
        if self.has_failed:
            return 0.0
        if self.real_chrf is not None:
            return self.real_chrf
        return self.health.round_trip if self.back_translated is None else self.back_translated

    @property
    def real_chrf(self) -> float | None:
        """On validation pairs, or else the network's on held-out ones."""
        is_held_out = self.chrf is None and self.held_out and self.held_out.kind == "pairs"
        return self.held_out.network if self.held_out and is_held_out else self.chrf


class Evaluation(NamedTuple):
    directions: list[DirectionResult]

    @property
    def score(self) -> float:
        return round(fmean(direction.score for direction in self.directions), 3)

    @property
    def metric(self) -> str:
        referenced = {direction.real_chrf is not None for direction in self.directions}
        if len(referenced) > 1:
            return "chrF or round trip"
        return "chrF" if True in referenced else "round-trip chrF"

    @property
    def choice(self) -> EngineChoice:
        network, both = (
            frozenset(each[:2] for each in self.directions if each.engine == name)
            for name in ("network", "both")
        )
        return EngineChoice(
            network, both, {each[:2]: each.weights for each in self.directions if each.weights}
        )

    def following(self, choice: EngineChoice) -> "Evaluation":
        return Evaluation([each._replace(engine=choice.engine(each[:2])) for each in self.directions])

    def describe(self) -> str:
        scored = [f"{each.name} {each.bleu:.1f}" for each in self.directions if each.bleu is not None]
        listed = f"; BLEU {', '.join(scored)}" if 0 < len(scored) <= MOST_LISTED else ""
        failing = sum(each.has_failed for each in self.directions)
        failed = (
            f"; the network fails a check in {failing} of {len(self.directions)} directions, which count as 0"
        )
        return f"{self.metric} {self.score:.1f}{listed}{failed * (failing > 0)}"

    def describe_engines(self) -> str:
        """A line for each direction that real pairs could score, with the engine that translates it."""
        lines = []
        for each in self.directions:
            if (scores := each.held_out) and scores.kind != "synthetic":
                listed = ", ".join(
                    f"{name} {value:.1f}{' (used)' * (name == each.engine)}"
                    for key, name in HELD_OUT.items()
                    if (value := getattr(scores, key)) is not None
                )
                lines.append(f"  {each.name}: {listed}")
        return "\n".join(["chrF on held-out pairs:", *lines]) if lines else ""

    def warnings(self) -> list[str]:
        return self.by_fault(lambda direction: (f"the model {each}" for each in direction.warnings()))

    def by_fault(self, faults: Callable[[DirectionResult], Iterable[str]]) -> list[str]:
        """Directions with the same fault share a line."""
        names: dict[str, list[str]] = {}
        for direction in self.directions:
            for fault in faults(direction):
                names.setdefault(fault, []).append(direction.name)
        return [f"{', '.join(directions)}: {fault}." for fault, directions in names.items()]

    def scalars(self) -> dict[str, float]:
        scalars = {"score": self.score}
        for each in self.directions:
            measures = {"bleu": each.bleu, "chrf": each.chrf, "round_trip": each.health.round_trip}
            scalars |= {f"{k}/{each.source}:{each.target}": v for k, v in measures.items() if v is not None}
        return scalars

    def to_event(self, step: int, best: bool) -> EvaluationEvent:
        directions = tuple(
            DirectionScores(
                source=each.source,
                target=each.target,
                bleu=None if each.bleu is None else round(each.bleu, 3),
                chrf=None if each.chrf is None else round(each.chrf, 3),
                **{name: round(value, 3) for name, value in each.health._asdict().items()}
                | ({"round_trip": 0.0} if each.has_failed else {}),  # a copy's is perfect
                warnings=tuple(f"The model {warning}." for warning in each.warnings()),
                engine=each.engine,
                held_out=each.held_out,
            )
            for each in self.directions
        )
        return EvaluationEvent(
            step=step, best=best, metric=self.metric, score=self.score, directions=directions
        )
