"""A whole file, line for line."""

import asyncio
import os
from itertools import islice
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Select, Static

from tui import backend
from tui.backend import MumtError, error_text
from tui.children import TranslationProcess
from tui.dialogs import CANCEL, buttons, dialog
from tui.labels import bar, plain, short_path
from tui.widgets.field import Field
from tui.widgets.text_entry import PathInput

LINES_A_CALL = 512


class TranslateFile(ModalScreen[None]):
    """Closing it cancels the work. The output appears whole or not at all."""

    BINDINGS = [CANCEL]

    def __init__(
        self,
        translator: TranslationProcess,
        model: Path,
        languages: list[str],
        to: str,
        beam: int,
        engine: str,
    ) -> None:
        super().__init__()
        self._translator, self._model, self._beam, self._engine = translator, model, beam, engine
        self._source = Field("File", PathInput("", "UTF-8 text, one sentence or paragraph a line"))
        options = [(plain(tag), tag) for tag in languages]
        self._to = Field("Into", Select(options, value=to, allow_blank=False, compact=True))
        self._output_path = PathInput()
        self._output = Field("Write to", self._output_path)
        self._progress = Static(id="file-progress")

    def compose(self) -> ComposeResult:
        with dialog("Translate a file"):
            yield from (self._source, self._to, self._output, self._progress)
            yield buttons("Translate", "Close")

    @on(Input.Changed)
    @on(Select.Changed)
    def suggest_output(self) -> None:
        self._output_path.placeholder = self._source.value and f"{self._source.value}.{self._to.value}"

    @on(Input.Submitted)
    def action_accept(self) -> None:
        source = os.path.expanduser(self._source.value)  # noqa: PTH111 (Path's own fails on ~draft)
        output = os.path.expanduser(self._output.value or self._output_path.placeholder)  # noqa: PTH111
        if not source:
            self._source.complain("Name the file to translate.")
        elif os.path.lexists(output):
            self._output.complain(f"{output} exists. Choose another name.")
        elif not self.query_one("#accept", Button).disabled:
            self.query_one("#accept").disabled = True
            self.translate(Path(source), Path(output), self._to.value)

    @work
    async def translate(self, source: Path, output: Path, to: str) -> None:
        to_blame = self._source
        try:
            total = await asyncio.to_thread(backend.count_lines, source)
            to_blame, lines, done = self._output, backend.read_lines(source), 0
            with backend.atomic_file(output, overwrite=False) as file:
                while texts := list(islice(lines, LINES_A_CALL)):
                    self._progress.update(bar(done / max(1, total), 40) + f"  {done:,} of {total:,} lines")
                    call = self._translator.call(
                        "translate", self._model, texts=texts, to=to, beam=self._beam, engine=self._engine
                    )
                    file.write("".join(f"{line}\n" for line in await call).encode())
                    done += len(texts)
        except FileExistsError:
            self._progress.update("")
            self._output.complain(f"{output} has appeared meanwhile, and was kept. Choose another name.")
        except (MumtError, OSError) as error:
            self._progress.update("")
            to_blame.complain(
                f"{output}: {error.strerror}." if isinstance(error, OSError) else error_text(error)
            )
        else:
            self._progress.update(plain(f"✓ Wrote {done:,} lines to {short_path(output)}", "$text-success"))
        self.query_one("#accept").disabled = False
