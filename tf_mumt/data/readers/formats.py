"""Tells a file's format from its name and, where a name says too little, from how it starts."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tf_mumt.errors import CorpusError
from tf_mumt.files.blocks import COMPRESSED, read_blocks

TITLES = {
    "text": "plain text",
    "wrapped": "hard-wrapped text",
    "jsonl": "JSON Lines",
    "tsv": "a table",
    "csv": "a table",
    "spreadsheet": "a spreadsheet",
    "tmx": "a TMX memory",
    "po": "a PO catalogue",
    "xliff": "an XLIFF catalogue",
    "lift": "a LIFT dictionary",
    "toolbox": "a Toolbox dictionary",
    "usfm": "a USFM book",
    "verses": "a table of verses",
    "verse sheets": "a spreadsheet of verses",
    "vref": "a verse a line, by vref.txt",
    "srt": "SRT subtitles",
    "vtt": "WebVTT subtitles",
    "docx": "a Word document",
    "markdown": "a Markdown document",
    "html": "an HTML page",
    "rtf": "an RTF document",
}
TABLES = ("tsv", "csv", "spreadsheet")
SCRIPTURE = ("usfm", "verses", "verse sheets", "vref")
LEXICONS = ("lift", "toolbox")
CATALOGUES = ("po", "xliff")
DOCUMENTS = ("srt", "vtt", "docx", "markdown", "html")

SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".tmx", ".xml"), "tmx"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "spreadsheet"),
    **dict.fromkeys((".po", ".pot"), "po"),
    **dict.fromkeys((".xliff", ".xlf"), "xliff"),
    ".lift": "lift",
    ".usfm": "usfm",
    ".sfm": "toolbox",  # unless it starts like a book
    ".srt": "srt",
    ".vtt": "vtt",
    ".docx": "docx",
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".rtf": "rtf",
}
_HEAD = 32_768  # bytes
_PROLOGUE = r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE [^>]*>\s*)*+"
_SIGNS = {
    "rtf": re.compile(r"\{\\rtf"),
    "vtt": re.compile(r"WEBVTT\b"),
    "srt": re.compile(r"\s*\d+\s*\n\d+:\d\d:\d\d[,.]\d+ *-->"),
    "toolbox": re.compile(r"(?:\s*\\.*\n)?\s*\\lx\s|\s*\\(?s:.*)\n\\lx\s"),
    "usfm": re.compile(r"\s*\\id +[A-Za-z0-9]{3}\b|\s*\\(?s:.*)\\v +\d"),
    "po": re.compile(r'(?:[ \t\r]*+(?:#.*)?\n)*+(?:msgctxt|msgid) +"'),
    "xliff": re.compile(_PROLOGUE + r"<(?:\w+:)?xliff\b", re.S),
    "lift": re.compile(_PROLOGUE + r"<lift\b", re.S),
    "tmx": re.compile(_PROLOGUE + r"<tmx\b", re.S),
    "html": re.compile(_PROLOGUE + r"<html\b|\s*<!doctype html", re.S | re.I),
}


def format_of(path: Path, languages: Collection[str] = ()) -> str | None:
    """None where nothing marks it. A suffix that is one of the `languages`, as .pot can be, says nothing."""
    suffix = plain_name(path).suffix.lower()
    named = None if suffix[1:] in languages else SUFFIXES.get(suffix)
    if named and suffix not in (".xml", ".sfm", ".usfm"):
        return named
    head = head_of(path)
    return next((name for name, sign in _SIGNS.items() if sign.match(head)), named)


def plain_name(path: Path) -> Path:
    """Without .gz or the like."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


def head_of(path: Path) -> str:
    """Its ASCII characters, which are all that the signs need, in whatever encoding it has."""
    with suppress(CorpusError):  # its reader will say what is wrong
        return next(read_blocks(path), b"")[:_HEAD].replace(b"\0", b"").decode("ascii", "ignore")
    return ""
