"""The samples are model-written."""

import io

import docx
import pytest

SRT = "1\n00:00:01,000 --> 00:00:02,000\nA <i>café</i> opens\n\n"
SRT += "2\n00:00:02,000 --> 00:00:03,000\nby the sea. Come in!\n"
HTML = "<!DOCTYPE html><html><script>let a;</script><p>A <b>caf&eacute;</b> opens\nby the sea. Come in!</p></html>"


def word_file():
    document = docx.Document()
    paragraph = document.add_paragraph("A café ")
    paragraph.add_run("opens by the sea. Come in!").bold = True
    document.save(content := io.BytesIO())
    return content.getvalue()


FORMS = {
    "srt": ("a.srt", SRT, {}),
    "srt named as text": ("a.txt", "\ufeff" + SRT.replace("\n", "\r\n"), {}),
    "srt from Windows": ("a.srt", SRT.encode("cp1252"), {"encoding": "cp1252"}),
    "vtt named as text": ("a", "WEBVTT\n\n" + SRT.replace(",000", ".000"), {}),
    "markdown": ("a.md", "A **café** opens\nby [the sea](sea.html). Come in!\n\n```\nlet a;\n```\n", {}),
    "html": ("a.htm", HTML, {}),
    "html named as text": ("a.txt", HTML, {}),
    "docx": ("a.docx", word_file(), {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_document_gives_its_sentences_without_markup(english, form):
    name, content, options = FORMS[form]
    corpus = english({name: content}, {"path": name, **options})
    assert corpus.sample == [("A café opens by the sea.",), ("Come in!",)]


def test_the_report_says_what_a_file_was_taken_for_and_format_overrules_it(inspect):
    files = {"a.txt": SRT, "b": "Un."}
    found = inspect(files, monolingual={"en": "a.txt", "fr": "b"})
    assert "data.monolingual.en: a.txt, read as SRT subtitles" in found.describe()
    assert [file["format"] for file in found.to_json()["files"]] == ["srt", "text"]
    found = inspect(files, monolingual={"en": {"path": "a.txt", "format": "text"}, "fr": "b"})
    assert any("timings of subtitles" in warning for warning in found.warnings)


def test_a_suffix_that_is_the_language_s_code_is_no_format(inspect):
    found = inspect(
        {"a.en": "One.", "a.pot": "Ngot."}, ["en", "pot"], parallel={"en": "a.en", "pot": "a.pot"}
    )
    assert found.parallel["en", "pot"].kept == 1
