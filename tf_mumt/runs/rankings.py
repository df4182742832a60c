"""For each target language, the languages to translate it from, the best first."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from tf_mumt.errors import ModelError, refuse_later_format
from tf_mumt.files.atomic import write_json
from tf_mumt.runs.folder import RunFolder

RANKINGS_FORMAT = 1


class SourceScores(BaseModel):
    source: str
    bleu: float
    chrf: float


class Ranking(BaseModel):
    target: str
    lines: int  # held out, and the same for every source
    sources: list[SourceScores]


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
