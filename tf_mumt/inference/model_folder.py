"""What a MODEL argument names: a run, an export, or one version of an export. Needs no TensorFlow."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from tf_mumt.config.loading import load_config
from tf_mumt.errors import ModelError
from tf_mumt.runs.folder import RunFolder

EXPORT_FORMAT = 1
CARD = Path("assets.extra/model_card.json")


class ModelFolder(NamedTuple):
    path: Path
    languages: tuple[str, ...]
    run: RunFolder | None  # None for an export


def find_model(path: Path | str) -> ModelFolder:
    """Of an export's versions, the latest."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails on ~draft)
    if RunFolder(path).exists():
        run = RunFolder.open(path)
        if not run.config.is_file():
            raise ModelError(f"{run.config} is missing: the run is damaged, or has not got that far.")
        return ModelFolder(path, load_config(run.config).languages, run)
    if not path.is_dir():
        reason = "it is a file" if path.exists() else "there is no such folder"
        raise ModelError(f"{path} is not a model: {reason}. Give the folder of a run or an export.")
    if numbered := versions(path):
        path = numbered[max(numbered)]
    elif not (path / "saved_model.pb").exists() and not (path / CARD).exists():
        raise ModelError(
            f"{path} is not a model: it has neither a run's run.json nor an export's saved_model.pb."
        )
    return ModelFolder(path, _exported_languages(path), None)


def versions(export: Path) -> dict[int, Path]:
    return {int(entry.name): entry for entry in export.iterdir() if entry.name.isdecimal()}


def _exported_languages(version: Path) -> tuple[str, ...]:
    try:
        card = json.loads((version / CARD).read_bytes())
        if card["format"] > EXPORT_FORMAT:
            raise ModelError(
                f"{version} has format {card['format']}, from a later tf-mumt. Upgrade to open it."
            )
        return tuple(map(str, card["languages"]))
    except FileNotFoundError:
        raise ModelError(
            f"{version} has no {CARD}: it is damaged, or `mumt export` did not write it."
        ) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ModelError(f"{version / CARD} is damaged. Export the run again.") from None
