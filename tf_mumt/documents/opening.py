"""Which format a file has, by its extension. A format's module and library are imported when needed."""

import importlib
import re
from collections.abc import Collection
from pathlib import Path

from tf_mumt.documents.finished import Finished
from tf_mumt.documents.formats.plurals import plural_forms_of
from tf_mumt.documents.formats.verse_lines import has_verse_lines
from tf_mumt.documents.formats.verse_table import books_in, find_layout
from tf_mumt.documents.limits import count_marks, within_limits
from tf_mumt.documents.segments import Document
from tf_mumt.documents.source import Source, marked_encoding
from tf_mumt.errors import DocumentError
from tf_mumt.files.blocks import COMPRESSED, read_blocks
from tf_mumt.text.language_names import same_language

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
    ".json": "json",
    ".arb": "json",
}
CATALOGUES = ("po", "xliff")  # these keep their source, so they can be filled in place
TABLES = (".csv", ".tsv")  # documents only if they hold verses
SCRIPTURE = ("usfm", "verse_table", "verse_lines")
_AS_LINES = "`--format text` translates each whole line, with its keys and markup"
# Read as lines, these would come back destroyed. Each has its way out.
UNSUPPORTED = {
    ".pdf": "Translate the file that it was made from, or save it as .docx or plain text",
    **dict.fromkeys((".doc", ".docm", ".odt", ".rtf", ".pages"), "Save it as .docx"),
    **dict.fromkeys(
        (".ppt", ".pptx", ".odp", ".idml", ".sdlxliff", ".mqxliff", ".xlz"), "Convert it to XLIFF"
    ),
    **dict.fromkeys(
        (".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers", ".parquet"),
        "Convert it to XLIFF, or save verses as .csv and other columns as text, which `--format text` reads by lines",
    ),
    **dict.fromkeys(
        TABLES,
        "Save the texts to translate in a file of their own, one a line; or, for Scripture, title the columns Book, "
        f"Chapter, Verse and Text. {_AS_LINES}",
    ),
    **dict.fromkeys(
        (".jsonl", ".ndjson", ".tmx", ".tbx", ".lift"),
        f"Save the texts to translate in a file of their own, one a line. {_AS_LINES}",
    ),
    **dict.fromkeys(
        (
            ".yaml",
            ".yml",
            ".toml",
            ".ini",
            ".cfg",
            ".conf",
            ".properties",
            ".json5",
            ".jsonc",
            ".ftl",
            ".strings",
        )
        + (".xml", ".resx", ".resw", ".ts", ".plist", ".stringsdict", ".xcstrings", ".svg", ".dita", ".ttml")
        + (".ipynb", ".geojson", ".jsonld", ".webmanifest", ".rss", ".atom", ".xsd", ".xsl", ".xaml", ".kml"),
        f"Convert it to PO, XLIFF or JSON. {_AS_LINES}",
    ),
    **dict.fromkeys((".usx", ".osis"), f"Export it as USFM. {_AS_LINES}"),
    **dict.fromkeys((".epub", ".zip", ".tar", ".tgz", ".7z"), "Unpack it, and translate the folder"),
    **dict.fromkeys((".ass", ".ssa"), "Save it as .srt or .vtt"),
    ".mo": "Translate the .po file that it was made from",
}
_STRING = r'"(?:[^"\\\n]|\\.)*+"\s*+'
# An XML declaration, an object with a key, or an array of strings.
_DATA_START = re.compile(rf'\s*+(?:<\?xml\s|[\[\s]*+\{{\s*+{_STRING}:|\[[\[\s]*+{_STRING}(?:,\s*+"|\]\s*+$))')
_MESSAGE_FOLDERS = re.compile(r"_?locales?|i18n|l10n|lang(?:uage)?s?|translations?|messages|strings", re.I)


def format_of(path: Path) -> str | None:
    """None for any other file. Dictionaries use .sfm too, so that is USFM only if it starts with \\id."""
    if path.suffix.lower() == ".sfm" and path.is_file():
        return "usfm" if _head(path).split()[:1] == ["\\id"] else None
    if path.suffix.lower() in TABLES and path.is_file():
        return "verse_table" if find_layout(_head(path, 32_768).splitlines()) else None
    if path.suffix.lower() == ".txt" and path.is_file():
        return "verse_lines" if has_verse_lines(path) else None
    return FORMATS.get(path.suffix.lower())


def book_of(path: Path) -> tuple[str, ...] | None:
    """Its format, and the codes of its books. None for a backup, or any other file."""
    if (
        not path.is_file()
        or ".backup-" in path.name
        or (name := format_of(path)) not in ("usfm", "verse_table")
    ):
        return None
    if name == "usfm":
        return name, *_head(path).upper().split()[1:2]
    return "verse_table", *books_in(Source.read(path))


def starts_as_data(path: Path) -> bool:
    """As JSON or XML does, whatever its name."""
    return path.is_file() and bool(_DATA_START.match(_head(path)))


def _head(path: Path, size: int = 1_024) -> str:
    head = next(read_blocks(path), b"")[:size]
    return head.decode(marked_encoding(head) or "utf-8", "replace").lstrip("\ufeff")


def declared_language(path: Path) -> str | None:
    """The target language of a PO or XLIFF file. Any other file has none."""
    if (name := format_of(path)) not in CATALOGUES or not path.is_file() or not path.stat().st_size:
        return None
    with within_limits(source := Source.read(path)):
        count_marks(source.data, times=3)
        return importlib.import_module(f"tf_mumt.documents.formats.{name}").declared_language(source)


def is_in_other_language(path: Path, to: str) -> bool:
    """Whether it is a catalogue that is declared so, even if it has no translations yet."""
    declared = None if path.suffix.lower() == ".pot" else declared_language(path)
    return bool(declared and same_language(declared, to) is False)


def is_for_readers(path: Path, languages: Collection[str]) -> bool:
    """Whether a file that is met in a folder is a document. Most JSON is a program's settings or data.

    A program finds its messages by their language, here one of the sources `languages`: en.json, app.en.json,
    en-US/common.json, or just locales/app.json.
    """
    if path.suffix.lower() != ".json":
        return format_of(path) is not None
    folder, stem = path.resolve().parent, path.stem
    labels = [stem.rpartition(".")[2], re.split(r"[._-]", stem)[-1]]
    if not (folder / "package.json").exists():  # a project's root may be named anything
        labels.append(folder.name)
    if any(same_language(label, tag) for label in labels for tag in languages):
        return True
    in_another_language = any(
        map(plural_forms_of, labels)
    )  # which are known wherever programs are translated
    return not in_another_language and any(map(_MESSAGE_FOLDERS.fullmatch, labels))


def refuse_unsupported(path: Path, languages: Collection[str] = ()) -> None:
    """An extension that is one of `languages`, as .ts is for Tsonga, marks a file of lines."""
    is_packed = path.suffix.lower() in COMPRESSED
    suffix = (Path(path.stem) if is_packed else path).suffix.lower()
    way_out = "Unpack it" if is_packed and suffix in FORMATS else UNSUPPORTED.get(suffix)
    if way_out and suffix[1:] not in languages and not format_of(path):
        kind = suffix + path.suffix.lower() * is_packed
        raise DocumentError(f"{path}: {kind} files are not supported. {way_out}.", file=path)


def open_document(path: Path, to: str, *, earlier: Path | None = None) -> Document:
    """Catalogues, JSON and Scripture keep the translations of `earlier`, the output that exists."""
    refuse_unsupported(path)
    if (name := format_of(path)) is None:
        raise DocumentError(f"{path} is not a document. Those end in: {', '.join(FORMATS)}.", file=path)
    source = Source.read(path)
    is_alike = earlier and earlier.is_file() and (name == "verse_lines" or format_of(earlier) == name)
    keeps = is_alike and name in (*CATALOGUES, *SCRIPTURE, "json")
    if earlier and keeps and (old := Source.read(earlier)).data not in (b"", source.data):
        with within_limits(old):
            count_marks(old.data, times=3)  # translations add their own
        return read_document(source, name, to, old)
    return read_document(source, name, to)


def html_document(html: str, to: str = "") -> Document:
    """A page or a fragment in a string. What it writes is UTF-8, whatever the page declares.

    Only a whole page is declared to be in `to`: a program expects a fragment's tags back as it sent them.
    """
    source = Source("The HTML", html.encode(errors="replace"), "utf-8")
    return read_document(source, "html", to if "<html" in html.lower() else "")


def read_document(source: Source, format_name: str, to: str = "", *earlier: Source) -> Document:
    with within_limits(source):
        if format_name != "docx":  # which counts what it unpacks
            count_marks(source.data)
        return importlib.import_module(f"tf_mumt.documents.formats.{format_name}").read(source, to, *earlier)


def read_finished(path: Path) -> list[Finished]:
    """The translated messages of a PO or XLIFF file. No other file has any."""
    if (name := format_of(path)) not in CATALOGUES or not path.is_file():
        return []
    with within_limits(source := Source.read(path)):
        return list(importlib.import_module(f"tf_mumt.documents.formats.{name}").read_finished(source))
