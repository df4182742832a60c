"""The real tasks: each is a folder of DATA, named as docs/results.md describes."""

from pathlib import Path
from typing import Any, NamedTuple

from corpus_folder import references

from tf_mumt.languages import Direction


class Task(NamedTuple):
    folder: str
    languages: list[str]
    paired: Direction | None
    monolingual: list[str]
    scored: list[Direction]

    def settings(self, data: Path) -> dict[str, Any]:
        """With no validation pairs."""
        folder = (data / self.folder).resolve()

        def found(packed: str, plain: str) -> Path:
            return folder / (packed if (folder / packed).exists() else plain)

        text: dict[str, Any] = {
            "monolingual": {tag: found(f"mono.{tag}.gz", f"mono.{tag}") for tag in self.monolingual}
        }
        if self.paired:
            stem = f"pairs.{'-'.join(self.paired)}"
            text["parallel"] = [{tag: found(f"{stem}.{tag}.gz", f"pairs.{tag}") for tag in self.paired}]
        return {"languages": self.languages, "data": text}

    def references(self, data: Path, split: str) -> dict[Direction, tuple[list[str], list[str]]]:
        found = references(data / self.folder, split, self.languages)
        return {direction: found[direction] for direction in self.scored}


def both(*directions: Direction) -> list[Direction]:
    return [each for direction in directions for each in (direction, direction[::-1])]


TASKS = {
    "sorbian": Task(
        "sorbian", ["de", "hsb", "dsb"], ("de", "hsb"), ["dsb"], both(("de", "dsb"), ("de", "hsb"))
    ),
    "portuguese": Task("portuguese", ["en", "es", "pt"], ("en", "es"), ["pt"], both(("en", "pt"))),
    "ukrainian": Task("ukrainian", ["en", "ru", "uk"], ("en", "ru"), ["uk"], both(("en", "uk"))),
    "luganda": Task("luganda", ["en", "lg"], ("en", "lg"), ["en", "lg"], both(("en", "lg"))),
    "guarani": Task("guarani", ["es", "gn"], ("es", "gn"), [], both(("es", "gn"))),
    "captions": Task("multi30k-u", ["en", "fr", "de"], ("en", "fr"), ["en", "fr", "de"], both(("en", "de"))),
}
