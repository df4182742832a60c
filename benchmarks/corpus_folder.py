"""A benchmark's folder: mono.L.gz; perhaps pairs.en and pairs.fr; and references as SPLIT.L or SPLIT.A-B.L."""

from itertools import permutations
from pathlib import Path
from typing import Any

from tf_mumt.data.readers.lines import read_lines

Way = tuple[str, str]


def training_settings(folder: Path, languages: list[str]) -> dict[str, Any]:
    """With no validation pairs."""
    folder = folder.resolve()
    data: dict[str, Any] = {"monolingual": {tag: folder / f"mono.{tag}.gz" for tag in languages}}
    if "fr" in languages:
        data["parallel"] = [{"en": folder / "pairs.en", "fr": folder / "pairs.fr"}]
    return {"languages": languages, "data": data}


def references(folder: Path, split: str, languages: list[str]) -> dict[Way, tuple[list[str], list[str]]]:
    """The source and the reference lines of each direction that has any."""
    found = {}
    for a, b in permutations(languages, 2):
        for stem in (split, f"{split}.{a}-{b}", f"{split}.{b}-{a}"):
            if (folder / f"{stem}.{a}").exists() and (folder / f"{stem}.{b}").exists():
                found[a, b] = (
                    list(read_lines(folder / f"{stem}.{a}")),
                    list(read_lines(folder / f"{stem}.{b}")),
                )
    return found
