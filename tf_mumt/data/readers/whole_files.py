"""Hands a file to tf_mumt.documents, whose parsers take it whole."""

from collections.abc import Iterator
from contextlib import contextmanager

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.documents.source import LARGEST_ARCHIVE, LARGEST_TEXT, Source
from tf_mumt.errors import DocumentError


@contextmanager
def as_document(file: CorpusFile) -> Iterator[Source]:
    limit = LARGEST_ARCHIVE if file.format == "docx" else LARGEST_TEXT
    try:
        yield Source(file.path, file.content(limit), file.encoding)
    except DocumentError as error:
        if isinstance(error.__context__, UnicodeDecodeError):  # a config has one more way out
            error.args = (
                f"{error} In a config, you can name its encoding beside its path, as `encoding: cp1252`.",
            )
        raise
