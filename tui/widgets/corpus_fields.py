"""The form's rows for text files, which follow its list of languages."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Button, Input, Static

from tui.backend import MumtError, Settings
from tui.labels import MUTED, plain, short_path
from tui.widgets.field import Field
from tui.widgets.text_entry import SEPARATOR, PathInput

ONE_FILE = "one file"
PARTS = {
    "monolingual": (
        "Text in each language",
        "One sentence a line. Put commas between several paths.",
    ),
    "parallel": ("Parallel text (optional)", "Two or more files whose lines translate each other."),
    "validation": ("Validation text (optional)", "Held-out translations, for BLEU. Fill in two or more."),
}


class CorpusFields(VerticalGroup):
    """One part of `data`. What is typed for a language is kept while the language is out of the list."""

    def __init__(self, part: str) -> None:
        super().__init__(classes="panel", id=part)
        self.border_title, self._hint = PARTS[part]
        self._part = part
        self._languages: list[str] = []
        self._sets = 1  # of aligned files
        self._typed: dict[str, str] = {}  # by field key
        self._options: dict[str, dict[str, Any]] = {}  # by path: what a loaded config said beside it
        self._synthetic: dict[int, str | None] = {}  # by set: the side that a machine made

    def load(self, data: Settings, languages: list[str]) -> None:
        self._typed, self._options, self._synthetic, self._languages = {}, {}, {}, languages
        if self._part == "monolingual":
            for language, entries in data.get(self._part, {}).items():
                self._typed[self._key(0, language)] = self._text(entries)
            return
        entries = data.get(self._part, [])
        aligned = [entry for entry in entries if isinstance(entry, dict) and "path" not in entry]
        self._sets = max(1, len(aligned))
        self._typed[self._key(0, ONE_FILE)] = self._text([entry for entry in entries if entry not in aligned])
        for number, files in enumerate(aligned):
            self._synthetic[number] = files.get("synthetic")
            tags = files.keys() - {"synthetic"}
            self._typed |= {self._key(number, tag): self._text([files[tag]]) for tag in tags}

    async def follow(self, languages: list[str]) -> None:
        if languages != self._languages:
            self._languages = languages
            await self.recompose()

    def compose(self) -> ComposeResult:
        if not self._languages:
            self.display = self._part == "monolingual"
            yield Static(plain("Name the languages, and each gets a row for its files here.", MUTED))
            return
        self.display = True
        placeholder = "a file, a folder or a glob" if self._part == "monolingual" else ""
        for number in range(self._sets):
            for language in self._languages:
                label = f"{language} (set {number + 1})" if self._sets > 1 else language
                yield self._field(label, self._key(number, language), self._hint, placeholder)
        if self._part != "monolingual":
            hint = "Files that name their own languages."
            yield self._field("or one file", self._key(0, ONE_FILE), hint, "TSV, CSV, JSON Lines or TMX")
            if len(self._languages) > 2:
                yield Button("+ another set of aligned files", compact=True, classes="link")

    def settings(self) -> Any:
        if self._part == "monolingual":
            entries = {tag: self._entries(self._key(0, tag)) for tag in self._languages}
            return {tag: files for tag, files in entries.items() if files}
        return [*filter(None, self._aligned_sets()), *self._entries(self._key(0, ONE_FILE))]

    def mistakes(self) -> Iterator[tuple[str, str]]:
        """Field keys, each with its fault."""
        for number in range(self._sets):
            keys = [self._key(number, tag) for tag in (*self._languages, ONE_FILE)]
            for key in keys:
                for path in self._paths(key):
                    if not set(path) & set("*?[") and not _exists(path):
                        yield key, f"{path} does not exist."
            filled = [key for key in keys[:-1] if self._paths(key)]
            if self._part != "monolingual" and len(filled) == 1:
                yield filled[0], "Give its translation in another language too, or clear it."

    def key_of(self, error: MumtError) -> str | None:
        """The field that holds an error's setting; of a set of aligned files, the one with its file."""
        names = (error.setting or "").split(".")
        if names[:2] != ["data", self._part] or len(names) < 3:
            return None
        if self._part == "monolingual":
            return self._key(0, names[2])
        sets = [(number, files) for number, files in enumerate(self._aligned_sets()) if files]
        if not names[2].isdecimal() or int(names[2]) >= len(sets):
            return self._key(0, ONE_FILE)
        number, files = sets[int(names[2])]
        tags = [tag for tag in self._languages if tag in files]
        named = [tag for tag in tags if tag in names[3:4] or _covers(files[tag]["path"], error.file)]
        return self._key(number, (named or tags)[0])

    def _aligned_sets(self) -> Iterator[dict[str, Any]]:
        for number in range(self._sets):
            typed = {tag: self._typed.get(self._key(number, tag), "") for tag in self._languages}
            files = {tag: self._entry(path) for tag, path in typed.items() if path}
            side = self._synthetic.get(number)
            yield {**files, "synthetic": side} if side in files else files

    def _key(self, number: int, language: str) -> str:
        return f"{self._part}.{number}.{language}"

    def _field(self, label: str, key: str, hint: str, placeholder: str) -> Field:
        return Field(label, PathInput(self._typed.get(key, ""), placeholder), key, hint)

    def _text(self, entries: list[Any]) -> str:
        files = [entry if isinstance(entry, dict) else {"path": entry} for entry in entries]
        paths = [short_path(Path(file["path"])) for file in files]
        self._options |= dict(zip(paths, files, strict=True))
        return SEPARATOR.join(paths)

    def _paths(self, key: str) -> list[str]:
        typed = self._typed.get(key, "")
        return [typed] if typed and _exists(typed) else [p.strip() for p in typed.split(",") if p.strip()]

    def _entry(self, path: str) -> dict[str, Any]:
        return self._options.get(path, {"path": path})

    def _entries(self, key: str) -> list[dict[str, Any]]:
        return [self._entry(path) for path in self._paths(key)]

    @on(Input.Changed)
    def remember(self) -> None:
        self._typed |= {field.key: field.value for field in self.query(Field)}

    @on(Button.Pressed)
    async def add_set(self) -> None:
        self._sets += 1
        await self.recompose()
        self.query(Field)[(self._sets - 1) * len(self._languages)].control.focus()


def _covers(typed: str, file: Path | None) -> bool:
    """Whether a file, a folder or a glob stands for this file."""
    pattern = Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111 (Path's own fails on ~draft)
    return file is not None and (file.is_relative_to(pattern) or fnmatchcase(str(file), str(pattern)))


def _exists(path: str) -> bool:
    try:
        return Path(path).expanduser().exists()
    except (OSError, RuntimeError):  # too long a name; ~nobody
        return False
