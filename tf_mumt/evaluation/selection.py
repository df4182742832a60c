"""One evaluation of all directions, and the single score that chooses the best checkpoint."""

from statistics import fmean
from typing import Literal, NamedTuple

from tf_mumt.evaluation.health import Health
from tf_mumt.runs.events import DirectionScores, EvaluationEvent, HeldOutScores

MOST_LISTED = 6


class Direction(NamedTuple):
    source: str
    target: str
    health: Health
    bleu: float | None = None
    chrf: float | None = None
    engine: Literal["phrases", "network"] | None = None
    held_out: HeldOutScores | None = None

    @property
    def name(self) -> str:
        return f"{self.source}→{self.target}"

    @property
    def score(self) -> float:
        if self.health.failures():
            return 0.0
        return self.health.round_trip if self.chrf is None else self.chrf


class Evaluation(NamedTuple):
    directions: list[Direction]

    @property
    def score(self) -> float:
        return round(fmean(direction.score for direction in self.directions), 3)

    @property
    def metric(self) -> str:
        referenced = {direction.chrf is not None for direction in self.directions}
        return (
            "chrF or round trip"
            if len(referenced) > 1
            else "chrF"
            if True in referenced
            else "round-trip chrF"
        )

    def describe(self) -> str:
        scored = [f"{each.name} {each.bleu:.1f}" for each in self.directions if each.bleu is not None]
        listed = f"; BLEU {', '.join(scored)}" if 0 < len(scored) <= MOST_LISTED else ""
        return f"{self.metric} {self.score:.1f}{listed}"

    def warnings(self) -> list[str]:
        """Directions with the same fault share a line."""
        names: dict[str, list[str]] = {}
        for direction in self.directions:
            for warning in direction.health.warnings():
                names.setdefault(warning, []).append(direction.name)
        return [f"{', '.join(directions)}: the model {warning}." for warning, directions in names.items()]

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
                **{name: round(value, 3) for name, value in each.health._asdict().items()},
                warnings=tuple(f"The model {warning}." for warning in each.health.warnings()),
                engine=each.engine,
                held_out=each.held_out,
            )
            for each in self.directions
        )
        return EvaluationEvent(
            step=step, best=best, metric=self.metric, score=self.score, directions=directions
        )
