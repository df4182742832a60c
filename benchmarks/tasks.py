"""The real tasks: each is a folder of DATA, named as docs/results.md describes."""

import atexit
import random
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from corpus_folder import references

from tf_mumt.data.readers.prose.scripture import read_scripture
from tf_mumt.documents.verses import Verse
from tf_mumt.documents.versification import match_verses
from tf_mumt.files.atomic import write_text
from tf_mumt.files.lines import read_lines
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


class Cut(NamedTuple):
    """A random part of a task's pairs."""

    task: Task
    pairs: int

    def __getattr__(self, name: str) -> Any:
        return getattr(self.task, name)

    def settings(self, data: Path) -> dict[str, Any]:
        settings = self.task.settings(data)
        files = settings["data"]["parallel"][0]
        rows = random.Random(1).sample(list(zip(*map(read_lines, files.values()), strict=True)), self.pairs)
        folder = Path(tempfile.mkdtemp())
        atexit.register(shutil.rmtree, folder)
        for tag, side in zip(files, zip(*rows, strict=True), strict=True):
            files[tag] = folder / f"pairs.{tag}"
            write_text(files[tag], "\n".join(side) + "\n")
        return settings


class Books(NamedTuple):
    """Scripture, a file a book. The one that is left out is scored, whatever the split."""

    languages: list[str]
    scored: list[Direction]
    unseen: str = "JHN"

    def settings(self, data: Path) -> dict[str, Any]:
        folders = [(data / "scripture" / tag).resolve() for tag in self.languages]
        names = [path.name for path in sorted(folders[0].iterdir()) if self.unseen not in path.name]
        books = [{folder.name: folder / name for folder in folders} for name in names]
        return {"languages": self.languages, "data": {"parallel": books}}

    def references(self, data: Path, split: str) -> dict[Direction, tuple[list[str], list[str]]]:
        def verses(tag: str) -> list[Verse]:
            return read_scripture(next((data / "scripture" / tag).glob(f"*{self.unseen}*")))

        pairs = {each: match_verses(*map(verses, each)).pairs for each in self.scored}
        return {each: ([x.text for x, _ in rows], [y.text for _, y in rows]) for each, rows in pairs.items()}


def both(*directions: Direction) -> list[Direction]:
    return [each for direction in directions for each in (direction, direction[::-1])]


UPPER_SORBIAN = Task("sorbian", ["de", "hsb"], ("de", "hsb"), [], both(("de", "hsb")))
TASKS: dict[str, Task | Cut | Books] = {
    "sorbian": Task(
        "sorbian", ["de", "hsb", "dsb"], ("de", "hsb"), ["dsb"], both(("de", "dsb"), ("de", "hsb"))
    ),
    "upper-sorbian": UPPER_SORBIAN,
    "30000-pairs": Cut(UPPER_SORBIAN, 30_000),
    "kangri": Books(["hi", "xnr"], [("hi", "xnr")]),
    "portuguese": Task("portuguese", ["en", "es", "pt"], ("en", "es"), ["pt"], both(("en", "pt"))),
    "ukrainian": Task("ukrainian", ["en", "ru", "uk"], ("en", "ru"), ["uk"], both(("en", "uk"))),
    "luganda": Task("luganda", ["en", "lg"], ("en", "lg"), ["en", "lg"], both(("en", "lg"))),
    "guarani": Task("guarani", ["es", "gn"], ("es", "gn"), [], both(("es", "gn"))),
    "captions": Task("multi30k-u", ["en", "fr", "de"], ("en", "fr"), ["en", "fr", "de"], both(("en", "de"))),
}
