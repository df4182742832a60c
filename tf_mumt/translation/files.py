"""Translating a file or a folder: a document by its segments, and any other file by its lines."""

import os
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tf_mumt.documents.opening import FORMATS, UNSUPPORTED, format_of, open_document, refuse_unsupported
from tf_mumt.documents.segments import Document
from tf_mumt.errors import DocumentError, MumtError
from tf_mumt.files.atomic import atomic_file
from tf_mumt.languages import canonical
from tf_mumt.translation.limits import TEXT_BYTES
from tf_mumt.translation.line_input import CHUNK_LINES, count_lines, open_lines

Translate = Callable[[list[str]], list[str]]
_BILINGUAL = ("po", "xliff")  # these keep their source, so they can be filled in place
_LISTED = 5  # places or files that a notice names


def translate_document(document: Document, translate: Translate) -> tuple[bytes, list[str]]:
    """The translated file, and notices about it. `translate` gets each distinct text once, in chunks."""
    texts = _texts(document)
    drafts: dict[str, str] = {}
    for start in range(0, len(texts), CHUNK_LINES):
        chunk = texts[start : start + CHUNK_LINES]
        drafts.update(zip(chunk, translate(chunk), strict=True))
    notices = list(document.notices)
    if doubtful := [segment for segment in document.segments if not segment.accepts(drafts[segment.text])]:
        openings = [repr(segment.plain[:30]) for segment in doubtful]
        notices.append(
            f"{len(doubtful):,} of {len(document.segments):,} segments came back empty or with their codes out of "
            f"place, and were mended by guess. Check those that start {_listed(openings)}"
        )
    return document.write([drafts[segment.text] for segment in document.segments]), notices


class InputFile:
    """One that has been checked whole. `total` is the number of texts that it will ask for."""

    def __init__(self, path: Path, to: str, as_lines: bool = False) -> None:
        self.path = path
        if not as_lines:
            refuse_unsupported(path)
        self.document = None if as_lines or format_of(path) is None else open_document(path, to)
        for segment in self.document.segments if self.document else ():
            if (size := len(segment.text.encode())) > TEXT_BYTES:
                raise DocumentError(
                    f"{path}: the paragraph that starts {segment.plain[:30]!r} has {size:,} bytes; the limit is "
                    f"{TEXT_BYTES:,}. Break it up.",
                    file=path,
                )
        self.total = len(_texts(self.document)) if self.document else count_lines(path)

    def refuse_unfit_output(self, output: Path) -> None:
        """A document's translation must neither replace it, nor bear the extension of another format."""
        if self.document is None:
            return
        own, named = (each.suffix.lower() for each in (self.path, output))
        kind = FORMATS[own]
        if kind not in _BILINGUAL and output.exists() and output.samefile(self.path):
            raise MumtError(f"{output} is the original, which would be lost. Name another file.", file=output)
        is_alias = FORMATS.get(named) == kind and kind != "subtitles"  # SRT and WebVTT only share a reader
        names_a_format = named in FORMATS or named in UNSUPPORTED or (kind, named) == ("docx", ".txt")
        if named != own and names_a_format and not is_alias:
            raise MumtError(
                f"The translation of {self.path} keeps its format. Name a {own} file, not {output}.",
                file=output,
            )

    def translate(self, translate: Translate, output: BinaryIO) -> list[str]:
        """Returns notices for the user."""
        if self.document is None:
            for chunk in open_lines(self.path).chunks:
                output.write("".join(f"{line}\n" for line in translate(chunk)).encode())
            return []
        data, notices = translate_document(self.document, translate)
        output.write(data)
        return [f"{self.path}: {notice}." for notice in notices]


class _Member(NamedTuple):
    path: Path
    translated: bool


class InputFolder:
    """Documents and plain text are translated. Other files are copied, so that a page keeps its pictures."""

    def __init__(
        self, path: Path, output: Path, to: str, languages: Collection[str], as_lines: bool = False
    ) -> None:
        """Every file is checked here. Plain text ends in .txt, or in one of `languages`, as book.en does."""
        if output.exists() and not output.is_dir():
            raise MumtError(
                f"{path} is a folder, but {output} is a file. Name a folder for the translations."
            )
        if path.resolve().is_relative_to(output.resolve()):
            raise MumtError(
                f"Translations in {output} could replace the files of {path}. Name another folder."
            )
        self._path, self._output, self._to, self._as_lines = path, output, to, as_lines
        self._members = [
            _Member(
                file, as_lines or bool(format_of(file)) or canonical(file.suffix[1:]) in ("txt", *languages)
            )
            for file in _visible_files(path, output.resolve())
        ]
        if not any(member.translated for member in self._members):
            raise MumtError(
                f"{path} holds no document and no .txt file. `--format text` reads every file as lines."
            )
        self.total = sum(
            InputFile(file, to, as_lines).total for file, translated in self._members if translated
        )

    def translate(self, translate: Translate) -> list[str]:
        """Each file appears whole. They are read again, so that only one is held in memory."""
        notices = []
        for file, translated in self._members:
            target = self._output / file.relative_to(self._path)
            target.parent.mkdir(parents=True, exist_ok=True)
            with atomic_file(target) as output:
                if translated:
                    notices += InputFile(file, self._to, self._as_lines).translate(translate, output)
                else:
                    with file.open("rb") as original:
                        shutil.copyfileobj(original, output)
        copied = [file for file, translated in self._members if not translated]
        if copied:
            copied.sort(key=lambda file: file.suffix.lower() not in UNSUPPORTED)
            names = [str(file.relative_to(self._path)) for file in copied]
            notices.append(f"{self._path}: copied without translation, as no known format: {_listed(names)}.")
        return notices


def translate_path(
    path: Path,
    output: Path,
    to: str,
    languages: Collection[str],
    translate: Translate,
    as_lines: bool = False,
) -> list[str]:
    """A file to a file, or a folder to a folder. Returns notices for the user."""
    if path.is_dir():
        return InputFolder(path, output, to, languages, as_lines).translate(translate)
    if output.is_dir() or not output.parent.is_dir():
        cause = "it is a folder" if output.is_dir() else f"there is no folder {output.parent}"
        raise MumtError(f"{output} cannot be written: {cause}.")
    file = InputFile(path, to, as_lines)
    file.refuse_unfit_output(output)
    with atomic_file(output.resolve()) as written:
        return file.translate(translate, written)


def _texts(document: Document) -> list[str]:
    return list(dict.fromkeys(segment.text for segment in document.segments))


def _visible_files(folder: Path, output: Path) -> list[Path]:
    """Without hidden ones, Word's lock files, and the output where that lies within the folder."""

    def refuse(error: OSError) -> None:
        raise error

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if name[0] != "." and Path(parent, name).resolve() != output]
        files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(filter(Path.is_file, files))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (
        f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    )
