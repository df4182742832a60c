"""A benchmark's folder: it has references as SPLIT.L or SPLIT.A-B.L."""

from itertools import permutations
from pathlib import Path

from tf_mumt.files.lines import read_lines
from tf_mumt.languages import Direction


def references(
    folder: Path, split: str, languages: list[str]
) -> dict[Direction, tuple[list[str], list[str]]]:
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
