"""What to expect of a run on new text: the chrF of the engine that translates, on real pairs that it had not learnt."""

from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from tf_mumt.printable import listed
from tf_mumt.runs.engines import Engine
from tf_mumt.runs.events import EvaluationEvent, Figure


class Forecast(BaseModel):
    source: str
    target: str
    engine: Engine
    chrf: Figure
    books: tuple[str, ...] = ()  # held out whole; without them, the lines are like those that were learnt
    is_validation: bool = False

    @property
    def basis(self) -> str:
        if self.books:
            return f"of the next book, as on {listed(self.books)}, held out whole"
        if self.is_validation:
            return "of text like the validation pairs"
        return "of more lines like those it has learnt (a new book or subject may differ)"


def forecasts_of(evaluation: EvaluationEvent) -> Iterator[Forecast]:
    """Back-translations and round trips forecast nothing."""
    for each in evaluation.directions:
        scores, engine = each.held_out, each.engine or "network"
        is_real = scores is not None and scores.kind != "synthetic"
        if (chrf := getattr(scores, engine) if is_real else each.chrf) is not None:
            yield Forecast(
                source=each.source,
                target=each.target,
                engine=engine,
                chrf=chrf,
                books=scores.books if scores else (),
                is_validation=not scores or scores.kind == "validation",
            )


def describe_forecasts(forecasts: Sequence[Forecast]) -> str:
    """Directions with the same basis share a heading."""
    lines = []
    for basis in dict.fromkeys(each.basis for each in forecasts):
        lines.append(f"What to expect {basis}:")
        lines += [
            f"  {each.source}→{each.target}: chrF {each.chrf:.1f} ({each.engine})"
            for each in forecasts
            if each.basis == basis
        ]
    return "\n".join(lines)
