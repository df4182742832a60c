"""What holds for every format."""

import re
from collections import Counter

import pytest

from tests.documents.translators import SAMPLES, document, mangler, mirror, same, shout, translated
from tf_mumt.documents import limits, source
from tf_mumt.documents.opening import (
    format_of,
    html_document,
    is_for_readers,
    open_document,
    refuse_unsupported,
)
from tf_mumt.errors import DocumentError

PROSE = ["page.md", "page.html", "book.usfm", "film.srt", "film.vtt"]
CATALOGUES = ["messages.pot", "app.xliff", "app.xlf"]


def sample(name):
    return format_of(SAMPLES / name), (SAMPLES / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", PROSE)
def test_a_translator_that_returns_its_input_gives_the_same_file(name):
    kind, text = sample(name)
    assert translated(kind, text, same) == text


@pytest.mark.parametrize("name", PROSE + CATALOGUES)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\r\n"), ("utf-16-be", "\n"), ("utf-8", "\r")])
def test_line_ends_and_byte_order_marks_are_kept(name, encoding, line_end):
    def saved(text):
        return ("\ufeff" + text.replace("\n", line_end)).encode(encoding)

    kind, text = sample(name)
    assert translated(kind, saved(text), mirror) == saved(translated(kind, text, mirror))


@pytest.mark.parametrize("name", ["page.html", "book.usfm", *CATALOGUES])
def test_mangled_tags_lose_no_markup_and_no_text(name):
    def signs(text):
        return Counter(re.sub(r'[\s"]', "", text))

    kind, text = sample(name)
    for seed in range(8):
        assert signs(translated(kind, text, mangler(seed))) == signs(translated(kind, text, shout))


def test_a_format_is_known_by_its_extension_in_any_case(tmp_path):
    (tmp_path / "ruth.SFM").write_text("\ufeff\\id RUT\n", encoding="utf-16-le")
    (tmp_path / "words.sfm").write_text("\\lx dog\n")
    names = ["A.PoT", "ruth.SFM", "words.sfm", "book.en"]
    assert [format_of(tmp_path / name) for name in names] == ["po", "usfm", None, None]


@pytest.mark.parametrize(
    "name", ["a.YAML", "a.csv", "a.tsv.gz", "a.xlsx", "a.xml", "a.jsonl", "a.ts", "a.tmx.xz"]
)
def test_a_structured_file_with_no_reader_is_refused(name, tmp_path):
    with pytest.raises(DocumentError, match="not supported.*--format text"):
        refuse_unsupported(tmp_path / name, ["en"])


def test_lines_may_be_compressed_but_a_document_may_not(tmp_path):
    for name in ("book.ts", "book.en.gz", "book.gz"):
        refuse_unsupported(tmp_path / name, ["en", "ts"])
    with pytest.raises(DocumentError, match=".po.gz files are not supported. Unpack it"):
        refuse_unsupported(tmp_path / "a.po.gz")


def test_json_in_a_folder_is_a_document_only_where_programs_keep_messages(tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/package.json").touch()
    messages = ["en.json", "a.en-US.json", "app_en.json", "en_GB/a.json", "i18n/a.json", "a.arb", "a.md"]
    others = ["package.json", "tsconfig.json", "data/a.json", "en/tsconfig.json", "locales/fr.json", "a.css"]
    others += ["_locales/fr/messages.json"]
    assert [name for name in messages + others if is_for_readers(tmp_path / name, ["en"])] == messages


def read_paragraphs(path):
    return [(segment.line, segment.plain) for segment in open_document(path, "de").segments]


def test_paragraphs_are_plain_and_have_their_line():
    assert read_paragraphs(SAMPLES / "page.html")[3] == (
        7,
        "A little girl sits in a café with her old dog & a cat.",
    )
    assert read_paragraphs(SAMPLES / "page.md")[2] == (
        11,
        "A woman reads a book and a letter near the quiet river.",
    )


def test_html_in_a_string_ignores_its_declared_encoding():
    page = html_document('<meta charset="latin1"><p>Café <b>open</b>')
    assert page.write(["Łódź <g1>a</g1>"]).decode() == '<meta charset="latin1"><p>Łódź <b>a</b>'


XLIFF = "<xliff><file><trans-unit><source>{}</source></trans-unit></file></xliff>"


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("markdown", b"ok\ncaf\xe9", "line 2 is not UTF-8"),
        ("markdown", "a\n".encode("utf-16-le"), "line 1 is not UTF-8"),
        ("markdown", ">" * 200 + " a", "deeper than the limit of 100"),
        ("html", '<meta charset="rot13">', "unknown encoding 'rot13'"),
        ("html", "<b>a" * 200, "deeper than the limit of 100"),
        ("html", "<div>" * 600, "deeper than the limit of 500"),
        ("po", 'msgid "a"\nmsgstr "b', "line 2: this is not valid PO"),
        ("po", 'msgid "a"\nmsgstr ""\n\nmsgid "b"\n', "line 4: this is not valid PO"),
        ("po", 'msgid "a"\nmsgid "b"\nmsgstr ""', "line 2: this is not valid PO"),
        ("xliff", "", "not well-formed XML"),
        ("xliff", XLIFF.format("a & b"), "line 1: not well-formed XML"),
        ("xliff", "<tmx/>", "not XLIFF"),
        ("xliff", '<!DOCTYPE x [<!ENTITY e "a">]>' + XLIFF.format("&e;"), "entities are not supported"),
        ("xliff", '<!DOCTYPE x SYSTEM "absent.dtd">' + XLIFF.format("&e;"), "entities are not supported"),
        ("xliff", XLIFF.format("<g>" * 150 + "</g>" * 150), "deeper than the limit of 100"),
        ("xliff", XLIFF.format("<g>" * 999 + "</g>" * 999), "deeper than the limit of 100"),
        ("usfm", "In the beginning", "not USFM"),
        ("usfm", "\\c 1\n\\v 1 A\\f + \\ft b\n\\v 2 C\\f + d\\f*", r"line 2: a \\f note is not closed"),
        ("usfm", "\\c 1\n\\v A dog", r"line 2: \\v has no number"),
        ("subtitles", "A dog runs.", "not subtitles"),
        ("subtitles", "1\n00:00:01,000 -> 00:00:02,000\nA dog", "line 2: this timing cannot be read"),
        ("docx", b"PK\x03\x04", "damaged, or not a Word file"),
        ("docx", b"\xd0\xcf\x11\xe0", "has a password"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_damaged_document_gets_a_message(kind, content, message):
    with pytest.raises(DocumentError, match=message):
        document(kind, content)


@pytest.mark.parametrize("name", PROSE + CATALOGUES)
@pytest.mark.parametrize(("limit", "parts"), [("MOST_SEGMENTS", "paragraphs"), ("MOST_MARKS", "lines, tags")])
def test_a_document_of_too_many_parts_is_refused(name, limit, parts, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(DocumentError, match=f"{name}: it has more than the limit of 1 {parts}"):
        open_document(SAMPLES / name, "de")


def test_the_limit_is_for_each_document(monkeypatch):
    monkeypatch.setattr(limits, "MOST_SEGMENTS", 2)
    assert [len(document("json", '["a", "b"]').segments) for _ in range(2)] == [2, 2]


def test_a_file_past_the_limit_is_not_read(monkeypatch):
    monkeypatch.setattr(source, "LARGEST_TEXT", 100)
    with pytest.raises(DocumentError, match="the limit is 100"):
        open_document(SAMPLES / "page.md", "de")


@pytest.mark.parametrize("name", ["web-romans.usfm", "course-welcome.en.srt", "focus-ios.dsb.xliff"])
def test_real_files_come_back_unchanged(name, shared_data):
    data = (path := shared_data / "formats" / name).read_bytes()
    assert translated(format_of(path), data, same, "dsb") == data
