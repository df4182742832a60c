"""Correcting what one file is taken for."""

from dataclasses import replace
from typing import Any

from textual import on
from textual.binding import Binding
from textual.widgets import Input, Select, Static

from tui import backend
from tui.backend import FILE_OPTIONS, Guess, MumtError
from tui.form_words import KINDS
from tui.labels import plain, short_path
from tui.screens.new_run.file_set import FileSet
from tui.screens.new_run.first_rows import first_rows, format_title
from tui.widgets.field import BETWEEN_FIELDS, Field, Form, Hint, choice
from tui.widgets.frames import Dialog, buttons
from tui.widgets.text_entry import LineInput

WIDTH = 69  # inside the dialog
NOTHING = "-"
ABOUT_KINDS = "Text is in one language. Validation pairs measure the model, and are not trained on."
ABOUT_TAGS = "A short tag, such as en, pt-BR or a name of your own."


class FileUse(Dialog[bool]):
    """Changes the set, unless it is cancelled."""

    AUTO_FOCUS = "Select"
    BINDINGS = [Binding("ctrl+s", "accept"), *BETWEEN_FIELDS]
    FRAME = Form

    def __init__(self, files: FileSet, index: int, complaint: str = "") -> None:
        self._files, self._index, self._complaint = files, index, complaint
        self._guess = guess = files.guesses[index]
        kinds = [*((label, kind) for kind, label in KINDS.items()), ("leave it out", NOTHING)]
        self._kind = Field("Use as", choice(kinds, guess.kind or NOTHING), "kind", ABOUT_KINDS)
        self._columns = self._column_fields()
        tag = LineInput(" ".join(guess.languages[:1]), "such as en")
        self._language = Field("Language", tag, "language", ABOUT_TAGS)
        others = [
            (plain(short_path(other.path)), str(at))
            for at, other in enumerate(files.guesses)
            if other.path != guess.path and not _has_columns(other)
        ]
        partner = next(
            (str(at) for at in files.set_of(index) if files.guesses[at].path != guess.path), NOTHING
        )
        hint = "The file whose lines, or verses, translate this one's."
        self._partner = Field(
            "Translation", choice([("choose…", NOTHING), *others], partner), "partner", hint
        )
        self._unnamed = files.unnamed_beside(index)
        scopes = [
            ("this file", NOTHING),
            (f"also the {len(self._unnamed)} beside it with no language", "all"),
        ]
        self._scope = Field("Apply to", choice(scopes), "scope")
        typed = LineInput(backend.options_text(guess.options), "optional, such as encoding: cp1252")
        self._options = Field("Settings", typed, "options", f"KEY: VALUE, … for {', '.join(FILE_OPTIONS)}")
        rows = [Static(shown, id="rows")] if (shown := first_rows(guess, WIDTH, 4)) else []
        fields = (
            self._kind,
            *self._columns.values(),
            self._language,
            self._partner,
            self._scope,
            self._options,
        )
        keys = " · ".join(filter(None, (format_title(guess), "tab Next field")))
        super().__init__(short_path(guess.path), *rows, *fields, Hint(), buttons("Done"), subtitle=keys)

    def _column_fields(self) -> dict[str, Field]:
        guess = self._guess
        tags = {column: tag for tag, column in guess.columns.items()}
        hint = f"This column's language. {ABOUT_TAGS}"
        return {
            name: Field(f"Column {name}", LineInput(tags.get(name, ""), "not used"), f"column.{name}", hint)
            for name in (*guess.choices, *tags)
            if _has_columns(guess)
        }

    def on_mount(self) -> None:
        self._options.complain(self._complaint)
        if self._guess.kind and not self._guess.languages:
            next(iter(self._columns.values()), self._language).control.focus()

    @on(Select.Changed)
    def show_what_applies(self) -> None:
        kind, alone = self._kind.value, not self._columns
        self._language.display = alone
        self._partner.display = alone and kind not in ("text", NOTHING)
        self._scope.display = alone and kind in ("text", NOTHING) and bool(self._unnamed)

    @on(Input.Submitted)
    def action_accept(self) -> None:
        try:
            options = backend.file_options(self._options.value)
        except MumtError as error:
            self._options.complain(str(error))
            return
        fields = self._columns or {"": self._language}
        columns: dict[str, str] = {}
        for name, field in fields.items():
            if field.value and not backend.is_tag(field.value):
                field.complain(f"That is no language tag. {ABOUT_TAGS}")
                return
            if backend.canonical(field.value) in columns:
                field.complain("Another column has that language.")
                return
            columns |= {backend.canonical(field.value): name} if field.value else {}
        self._apply(options.pop("columns", None) or columns, options)
        self.dismiss(True)

    def _apply(self, columns: dict[str, str], options: dict[str, Any]) -> None:
        old, files = self._guess, self._files
        kind: Any = None if self._kind.value == NOTHING else self._kind.value
        names_its_own = self._columns and not old.columns
        languages = tuple(columns) or (old.languages if names_its_own else ())
        named = {tag: column for tag, column in columns.items() if column}
        new = replace(old, kind=kind, languages=languages, columns=named, options=options)
        if options.get("encoding") != old.options.get("encoding"):
            new = replace(new, format="")  # to be read again
        aligned = self._partner.display and self._partner.value != NOTHING
        files.correct(self._index, new, int(self._partner.value) if aligned else None)
        for at in self._unnamed if self._scope.display and self._scope.value != NOTHING else ():
            files.correct(
                at, replace(files.guesses[at], kind=kind, languages=languages, options=dict(options))
            )


def _has_columns(guess: Guess) -> bool:
    read_whole = guess.partners or (guess.kind == "text" and guess.languages and not guess.columns)
    return bool(guess.choices or guess.columns or len(guess.languages) > 1) and not read_whole
