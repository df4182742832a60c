"""For each target language, the languages to translate it from, the best first."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError, computed_field

from tf_mumt.errors import ModelError, refuse_later_format
from tf_mumt.files.atomic import write_json
from tf_mumt.runs.folder import RunFolder

RANKINGS_FORMAT = 1


class SourceScores(BaseModel):
    source: str
    bleu: float
    chrf: float
    copying: float  # chrF of the source as it stands


class Ranking(BaseModel):
    target: str
    lines: int  # held out, and the same for every source
    sources: list[SourceScores]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tie(self) -> str:
        """Why the first is first, if it did not score best."""
        first, best = self.sources[0], max(self.sources, key=lambda each: each.chrf)
        return (
            f"{first.source} and {best.source} are too close to tell apart. {first.source} goes first, since it "
            f"is spelt more like {self.target}, which helps with a new book's words."
        ) * (first is not best)


def write_rankings(run: RunFolder, rankings: Sequence[Ranking]) -> None:
    write_json(
        run.rankings, {"format": RANKINGS_FORMAT, "rankings": [each.model_dump() for each in rankings]}
    )


def read_rankings(run: RunFolder) -> list[Ranking]:
    """None until the phrases are ready."""
    if not run.rankings.exists():
        return []
    stored = run.read_json(run.rankings)
    try:
        refuse_later_format(run.rankings, stored["format"], RANKINGS_FORMAT)
        return list(map(Ranking.model_validate, stored["rankings"]))
    except (KeyError, TypeError, ValidationError):
        raise ModelError(
            f"{run.rankings} is damaged. Delete it to do without it.", file=run.rankings
        ) from None
