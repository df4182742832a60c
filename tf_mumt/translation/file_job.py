"""Translating a file or a folder, with its review sheet: the one path of the console, Python and the app."""

import shutil
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from tf_mumt.documents.opening import SCRIPTURE
from tf_mumt.errors import MumtError
from tf_mumt.files.outputs import Input, Notify, Outputs, file_mode_from, mode_from
from tf_mumt.review.sheets.sheet import Sheet
from tf_mumt.review.sheets.writing import refuse_unfit_sheet, sheet_bytes
from tf_mumt.translation.drafter import Drafter, FileRequest
from tf_mumt.translation.input_file import InputFile, Translate, is_filled_in_place
from tf_mumt.translation.input_folder import InputFolder

STDIN = 0
OPENING_TEXTS = 16  # of each file in a folder


def destination(outputs: Outputs, path: Path | None, mode: int) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdout.buffer) if path is None else outputs.open(path, mode)


class FileJob:
    """It refuses all that it can before a model is loaded. `total` counts the texts; a stream has none."""

    def __init__(
        self, request: FileRequest, languages: Collection[str], model_files: Iterable[Path], notify: Notify
    ) -> None:
        self.request, self._languages, self._notify = request, languages, notify
        path, output = request.path, request.output
        self._sources: list[Input] = [path or STDIN, *filter(None, [request.corrections])]
        lists = [Path(request.terms)] if isinstance(request.terms, Path | str) else []
        self._folder, self._file, self._opening = None, None, list[str]()
        self._linked: set[str] = set()  # the #fragments that a folder's documents link to
        self._books: dict[Path, Path] = {}  # of a folder: the name that a book has in the output
        members = []
        if path and path.is_dir():
            if output is None:
                raise MumtError(f"{path} is a folder. Name one for the translations with -o.")
            sources = [request.source] if request.source else set(languages) - {request.to}
            self._folder = InputFolder.read(path, output, sources, request.to, request.as_lines)
            self._books = self._folder.books
            members = [path / each for each in self._folder.members]
        in_place = not request.as_lines and is_filled_in_place(path, output)
        read = self._sources[1:] if in_place else self._sources
        self._outputs = Outputs([*read, *members, *lists, *model_files], notify)
        if request.sheet:
            self._outputs.check(request.sheet)
            refuse_unfit_sheet(request.sheet, output)
        if self._folder:
            self.total: int | None = self._check_folder(self._folder)
            return
        if output:
            self._outputs.check(output)
        self._file = self._open(path, output)
        self.total = self._file.total
        if not output and self._file.kind == "docx" and sys.stdout.isatty():
            raise MumtError("A Word file cannot be shown in a terminal. Name a file for it with -o.")

    def opening(self) -> list[str]:
        """Enough of the texts to tell their language."""
        return self._file.opening() if self._file else self._opening

    def run(
        self,
        drafter: Drafter,
        advance: Callable[[int], None] = lambda done: None,
        answer: Translate | None = None,
    ) -> Sheet:
        """`advance` hears how many more texts are done. `answer` gives other lines than their translations."""

        def translate(texts: list[str]) -> list[str]:
            lines = (answer or drafter.translate)(texts)
            advance(len(texts))
            return lines

        if self._file:
            self._write(self._file, self.request.output, drafter, translate)
        elif self._folder:
            self._write_folder(self._folder, drafter, translate)
        sheet = drafter.sheet()
        if path := self.request.sheet:
            with self._outputs.open(path, file_mode_from(self._sources)) as file:
                file.write(sheet_bytes(path, sheet))
        return sheet

    def _folders_of(self, file: Path | None) -> list[Path]:
        """Those within the job: one that is closed keeps its files private."""
        top = self.request.path
        return [each for each in file.parents if each.is_relative_to(top)] if file and top else []

    def _write(self, file: InputFile, output: Path | None, drafter: Drafter, translate: Translate) -> None:
        sources: list[Input] = [file.path or STDIN, *self._folders_of(file.path)]
        mode = file_mode_from([*sources, *filter(None, [self.request.corrections])])
        with destination(self._outputs, output, mode) as written:
            for notice in file.translate(drafter, translate, written):
                self._notify(notice)

    def _ends(self, member: Path) -> tuple[Path, Path]:
        assert self.request.path and self.request.output
        return self.request.path / member, self.request.output / self._books.get(member, member)

    def _open(self, path: Path | None, output: Path | None) -> InputFile:
        request = self.request
        file = InputFile(path, output, request.to, self._languages, request.as_lines, request.redraft)
        if file.document and file.kind == "markdown":
            self._linked |= file.document.linked
            file.document.linked.update(self._linked)
        return file

    def _check_folder(self, folder: InputFolder) -> int:
        for member in folder.members:
            if (target := self._ends(member)[1]).exists():
                self._outputs.check(target)
        total = 0
        for member in folder.translated:
            source, target = self._ends(member)
            file = self._open(source, target)
            total += file.total or 0
            self._opening += file.opening()[:OPENING_TEXTS]
            self._sources += [source, *self._folders_of(source)]
        return total

    def _write_folder(self, folder: InputFolder, drafter: Drafter, translate: Translate) -> None:
        for parent in sorted({each for member in folder.members for each in member.parents}):
            source, target = self._ends(parent)
            target.mkdir(mode_from([source]), parents=True, exist_ok=True)
        for member in folder.translated:  # read anew, so that only one is in memory
            source, target = self._ends(member)
            file = self._open(source, target)
            drafter.member = "" if file.kind in SCRIPTURE else member.as_posix()  # a reference names its book
            self._write(file, target, drafter, translate)
        for source, target in map(self._ends, folder.copied):
            mode = source.stat().st_mode & mode_from(self._folders_of(source))
            with source.open("rb") as original, self._outputs.open(target, mode) as copy:
                shutil.copyfileobj(original, copy)
        for notice in folder.notices():
            self._notify(f"{self.request.path}: {notice}.")
