import bz2
import gzip
import io
import lzma

import pytest

from tf_mumt.errors import CorpusError
from tf_mumt.files.lines import LONGEST_LINE, arriving_lines, read_lines


class Trickle(io.BytesIO):
    def read1(self, size):
        return super().read1(1)


@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a\u2028b\nc\x85d\ne\x0cf\n", ["a\u2028b", "c\x85d", "e\x0cf"]),
        ("red\rcar\r\nblue sky\r\n", ["red\rcar", "blue sky"]),
        ("\ufeffé\n\nno end", ["é", "", "no end"]),
        ("", []),
    ],
)
def test_only_lf_or_crlf_ends_a_line_however_the_bytes_arrive(stream, text, lines):
    assert [line for chunk in arriving_lines(stream(text.encode()), "stdin") for line in chunk] == lines


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_read_whole_or_refused(tmp_path, suffix, module):
    path = tmp_path / f"text.{suffix}"
    path.write_bytes(module.compress(b"one\ntwo\n"))
    assert list(read_lines(path)) == ["one", "two"]
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(CorpusError, match="cut short"):
        list(read_lines(path))


@pytest.mark.parametrize("stream", [io.BytesIO, Trickle])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_declares_the_encoding(english, stream, encoding):
    content = "\ufeffA café.\r\n".encode(encoding)
    assert list(arriving_lines(stream(content), "stdin")) == [["A café."]]
    assert english({"a": content}, {"path": "a", "encoding": "cp1252"}).sample == [("A café.",)]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize(
    ("text", "encoding", "line"), [("Tea.\n\nCafé.", "latin-1", 3), ("Tea.\n\nCake.", "utf-16-le", 1)]
)
def test_another_encoding_is_refused_with_the_setting_that_reads_it(english, name, text, encoding, line):
    files = {name: text.encode(encoding)}
    with pytest.raises(CorpusError, match=f"{name}, line {line} is not UTF-8 text.*`encoding: cp1252`.$"):
        english(files, name)
    assert english(files, {"path": name, "encoding": encoding}).kept == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"one\rtwo\r", r"\(CR\) alone"),
        (gzip.compress(b"one"), "line 1 is not UTF-8 text"),
        (b"one\nt\0wo\n", "line 2 is not UTF-8 text. Save it as UTF-8 text.$"),
        (b"short\n" + b"x" * (LONGEST_LINE + 1), "line 2 is longer than the limit"),
    ],
    ids=["CR", "gzip", "NUL", "long"],
)
def test_what_is_not_lines_of_text_is_named(tmp_path, content, message):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(CorpusError, match=message):
        list(read_lines(tmp_path / "a"))
