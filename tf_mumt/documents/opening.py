"""Which format a file has, by its extension. A format's module and library are imported when needed."""

import importlib
from pathlib import Path

from tf_mumt.documents.finished import Finished
from tf_mumt.documents.inline import TooDeep
from tf_mumt.documents.segments import Document
from tf_mumt.documents.source import Source, marked_encoding
from tf_mumt.errors import DocumentError

FORMATS = {
    ".po": "po",
    ".pot": "po",
    ".xlf": "xliff",
    ".xliff": "xliff",
    ".usfm": "usfm",
    ".sfm": "usfm",
    ".srt": "subtitles",
    ".vtt": "subtitles",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".docx": "docx",
}
# Read as lines, these would come back destroyed. Each has its way out.
UNSUPPORTED = {
    ".pdf": "Translate the file that it was made from, or save it as .docx or plain text",
    **dict.fromkeys((".doc", ".docm", ".odt", ".rtf", ".pages"), "Save it as .docx"),
    **dict.fromkeys((".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".odp", ".idml"), "Convert it to XLIFF"),
    **dict.fromkeys((".epub", ".zip"), "Unpack it, and translate the folder"),
    **dict.fromkeys((".ass", ".ssa"), "Save it as .srt or .vtt"),
    ".mo": "Translate the .po file that it was made from",
}


def format_of(path: Path) -> str | None:
    """None for any other file. Dictionaries use .sfm too, so that is USFM only if it starts with \\id."""
    if path.suffix.lower() == ".sfm" and path.is_file():
        with path.open("rb") as file:
            head = file.read(1_024)
        words = head.decode(marked_encoding(head) or "latin-1", "replace").lstrip("\ufeff").split()
        return "usfm" if words[:1] == ["\\id"] else None
    return FORMATS.get(path.suffix.lower())


def refuse_unsupported(path: Path) -> None:
    if way_out := UNSUPPORTED.get(path.suffix.lower()):
        raise DocumentError(f"{path}: {path.suffix.lower()} files are not supported. {way_out}.", file=path)


def open_document(path: Path, to: str = "", encoding: str | None = None) -> Document:
    """PO and XLIFF need the target language `to`, and their segments are only what is still untranslated."""
    refuse_unsupported(path)
    if (name := format_of(path)) is None:
        raise DocumentError(f"{path} is not a document. Those end in: {', '.join(FORMATS)}.", file=path)
    return read_document(Source.read(path, encoding), name, to)


def html_document(html: str) -> Document:
    """A page or a fragment in a string. What it writes is UTF-8, whatever the page declares."""
    return read_document(Source("The HTML", html.encode(errors="replace"), "utf-8"), "html")


def read_document(source: Source, format_name: str, to: str = "") -> Document:
    try:
        return importlib.import_module(f"tf_mumt.documents.formats.{format_name}").read(source, to)
    except TooDeep as error:
        source.refuse(str(error))


def read_finished(path: Path) -> list[Finished]:
    """The translated messages of a PO or XLIFF file. No other file has any."""
    if (name := format_of(path)) not in ("po", "xliff") or not path.is_file():
        return []
    source = Source.read(path)
    try:
        return list(importlib.import_module(f"tf_mumt.documents.formats.{name}").read_finished(source))
    except TooDeep as error:
        source.refuse(str(error))


def read_paragraphs(path: Path, encoding: str | None = None) -> list[tuple[int, str]]:
    """A document's text without markup, each paragraph with its line. PO and XLIFF have `read_pairs`."""
    return [(segment.line, segment.plain) for segment in open_document(path, encoding=encoding).segments]
