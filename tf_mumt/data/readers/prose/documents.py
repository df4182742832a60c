"""The running text of subtitles, Word files, Markdown and HTML, without markup or program code."""

from collections.abc import Iterator

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.rows import Record
from tf_mumt.data.readers.whole_files import as_document
from tf_mumt.documents.opening import read_document


def read_paragraphs(file: CorpusFile, language: str) -> Iterator[Record]:
    with as_document(file) as source:
        document = read_document(source, "subtitles" if file.format in ("srt", "vtt") else file.format)
    return ((segment.line, {language: segment.plain}) for segment in document.segments)
