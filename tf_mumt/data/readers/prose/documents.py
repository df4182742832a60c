"""The running text of subtitles, Word files, Markdown and HTML, without markup or program code."""

from collections.abc import Iterator

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.rows import Record
from tf_mumt.documents.opening import read_document


def read_paragraphs(file: CorpusFile, language: str) -> Iterator[Record]:
    document = read_document(file.document(), "subtitles" if file.format in ("srt", "vtt") else file.format)
    return ((segment.line, {language: segment.plain}) for segment in document.segments)
