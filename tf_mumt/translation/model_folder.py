"""What a MODEL argument names: a run, an export or one version of it, a `.keras` file or a lite file."""

import json
import os
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tf_mumt.errors import ModelError, refuse_later_format
from tf_mumt.languages import Direction, sides_of
from tf_mumt.results import ENGINES, NETWORK
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.keras_file import KerasFile, is_keras_file
from tf_mumt.runs.own_files import own_files
from tf_mumt.runs.settings import read_config
from tf_mumt.translation.backends.protocol import EXPORT_FORMAT, ExportRecord

if TYPE_CHECKING:
    from tf_mumt.translation.backends.lite.file import LiteFile

CARD = Path("assets.extra/model_card.json")
LITE_SUFFIX = ".mumt"


class ModelFolder(NamedTuple):
    """A `.keras` file is none of the three."""

    path: Path
    languages: tuple[str, ...]
    run: RunFolder | None = None
    export: ExportRecord | None = None
    lite: "LiteFile | None" = None
    directions: Sequence[Direction] = ()  # those of an export; none for all

    @property
    def sides(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The languages that it translates from, and into."""
        return sides_of(self.directions or list(permutations(self.languages, 2)), self.languages)

    def files(self) -> list[Path]:
        return own_files(self.run) if self.run else [self.path, *self.path.rglob("*")]


def find_model(path: Path | str) -> ModelFolder:
    """Of an export's versions, the latest."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails on ~draft)
    if RunFolder(path).exists():
        run = RunFolder.open(path)
        if not run.config.is_file():
            raise ModelError.at(run.config, "is missing: the run is damaged, or has not got that far.")
        return ModelFolder(path, read_config(run).languages, run)
    if is_keras_file(path) and path.is_file():
        return ModelFolder(path, KerasFile.read(path, checks_weights=False).config.languages)
    if path.suffix.lower() == LITE_SUFFIX and path.is_file():
        from tf_mumt.translation.backends.lite.file import LiteFile  # the app starts sooner without it

        lite = LiteFile(path)
        return ModelFolder(path, lite.config.languages, lite=lite, directions=lite.directions)
    if not path.is_dir():
        reason = "it is a file" if path.exists() else "there is no such folder or file"
        way_out = "Give the folder of a run or an export, or a .keras or .mumt file"
        raise ModelError.at(path, f"is not a model: {reason}. {way_out}.")
    if numbered := versions(path):
        path = numbered[max(numbered)]
    elif not (path / "saved_model.pb").exists() and not (path / CARD).exists():
        reason = "it has neither a run's run.json nor an export's saved_model.pb"
        raise ModelError.at(path, f"is not a model: {reason}.")
    return _exported(path)


def versions(export: Path) -> dict[int, Path]:
    return {int(entry.name): entry for entry in export.iterdir() if entry.name.isdecimal()}


def _exported(version: Path) -> ModelFolder:
    try:
        card = json.loads((version / CARD).read_bytes())
        refuse_later_format(version, card["format"], EXPORT_FORMAT)
        record = ExportRecord(card["format"], card.get("engine", NETWORK))
        if record.engine not in ENGINES:
            raise ValueError
        directions = [(row["source"], row["target"]) for row in card.get("directions", ())]
        return ModelFolder(version, tuple(map(str, card["languages"])), export=record, directions=directions)
    except FileNotFoundError:
        raise ModelError(
            f"{version} has no {CARD}: it is damaged, or `mumt export` did not write it.", file=version / CARD
        ) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ModelError(f"{version / CARD} is damaged. Export the run again.", file=version / CARD) from None
