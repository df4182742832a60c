"""Corpora with a fault, which must not be trained on in silence."""

import bz2
import lzma
import textwrap

import pytest

from tf_mumt.data.checks.wrapping import wrapping_width
from tf_mumt.errors import CorpusError

ROWS = [f"Line {number},Ligne {number}" for number in range(80)]
SENTENCES = [f"A {'very ' * (size % 9)}old dog walks {size} miles to the sea." for size in range(80)]
PARAGRAPHS = [" ".join(SENTENCES[at : at + 8]) for at in range(0, 80, 8)]
SUBTITLES = "1\n00:00:01,000 --> 00:00:02,000\nA dog runs\n\n2\n00:00:02,000 --> 00:00:03,000\nto the sea.\n"


def stray_quote(rows, last):
    return "\n".join(["en,fr", *rows[:9], '"' + rows[9], *rows[10:65], last, *rows[66:]])


def damaged_after_one_stream(module):
    second = module.compress(b"Three.\n")
    return module.compress(b"One.\nTwo.\n") + second[:1] + b"?" + second[2:]


@pytest.mark.parametrize("last", ['A screen of 15",Un écran', 'Say "no",Dis non', "No mark,Aucun signe"])
@pytest.mark.parametrize("separator", [",", ", "])
def test_a_stray_quote_is_refused_with_its_line(refused, separator, last):
    rows = [row.replace(",", separator) for row in ROWS]
    assert "line 11: a " in refused("a.csv", stray_quote(rows, last))


@pytest.mark.parametrize(
    "row",
    [
        '"One, two,\nthree, four,\nfive.","Un, deux,\ntrois, quatre,\ncinq."',
        '"Dear Sir, or Madam\nof Paris","Cher monsieur de Paris"',
        '"One\ntwo\nthree\nfour\nfive\nsix",Un deux trois quatre cinq six',
    ],
)
def test_a_cell_may_still_have_several_lines(inspect, row):
    assert inspect({"a.csv": f"en,fr\n{row}\n"}, parallel="a.csv").parallel["en", "fr"].kept == 1


@pytest.mark.parametrize(("name", "module"), [("a.bz2", bz2), ("a.xz", lzma)])
def test_every_stream_of_a_compressed_file_is_read_or_it_is_refused(english, name, module):
    assert english({name: module.compress(b"One.\n") + bytes(4) + module.compress(b"Two.\n")}, name).kept == 2
    with pytest.raises(CorpusError, match="is damaged"):
        english({name: damaged_after_one_stream(module)}, name)


def test_rich_text_is_named_whatever_the_file_is_called(english):
    with pytest.raises(CorpusError, match="RTF document.*Save it as .docx"):
        english({"a.txt": r"{\rtf1\ansi A dog runs.\par}"}, "a.txt")


def test_subtitles_are_not_taken_for_aligned_lines(inspect):
    with pytest.raises(CorpusError, match="a.en is SRT subtitles"):
        inspect({"a.en": SUBTITLES, "a.fr": SUBTITLES}, parallel={"en": "a.en", "fr": "a.fr"})


def test_hard_wrapped_text_is_named_and_can_be_joined(inspect):
    paragraphs = (textwrap.fill(text, 70) for text in PARAGRAPHS)
    files = {"a": "\n\n".join(paragraphs), "b": "\n".join(SENTENCES)}
    found = inspect(files, monolingual={"en": "a", "fr": "b"})
    [warning] = [warning for warning in found.warnings if "hard-wrapped" in warning]
    assert "a looks hard-wrapped at about 70 columns" in warning
    found = inspect(files, monolingual={"en": {"path": "a", "format": "wrapped"}, "fr": "b"})
    assert [text for (text,) in found.monolingual["en"].sample] == SENTENCES
    assert "hard-wrapped at" not in found.describe()


@pytest.mark.parametrize(
    ("lines", "width"),
    [
        ([line for text in PARAGRAPHS for line in textwrap.wrap(text, 35)], 35),
        ([*PARAGRAPHS[:4], *(line for text in PARAGRAPHS[4:] for line in textwrap.wrap(text, 70))], 70),
        (textwrap.wrap("一只老狗慢慢地走到海边。" * 30, 40), 40),
        (["Titles.", *(text[:-1] for text in SENTENCES if len(text) < 55)], None),
    ],
)
def test_wrapping_is_found_if_narrow_partial_or_spaceless_and_not_in_short_titles(lines, width):
    assert wrapping_width(lines) == (width and pytest.approx(width, abs=2))


def test_a_terminal_s_colour_codes_are_never_learnt(english):
    files = {"a": "A \x1b[32mgreen\x1b[0m dog. It runs.\nA cat."}
    assert english(files, "a").sample == [("A cat.",)]
    split = english(files, {"path": "a", "split_sentences": True})
    assert split.sample == [("A green dog.",), ("It runs.",), ("A cat.",)]


def test_columns_that_give_each_row_s_languages_are_not_taken_for_a_header(refused):
    table = "\n".join(["from,into,text,translation", *(f"en,fr,{row}" for row in ROWS)])
    assert "has no header with two of the run's languages (en, fr); line 1 has 'from'" in refused(
        "a.csv", table
    )


@pytest.mark.parametrize("error", ["#N/A", "#VALUE!", "#DIV/0!", "#NAME?", "#NV", "#¡REF!", "Err:502"])
def test_a_row_with_a_formula_s_error_is_dropped_and_counted(inspect, error):
    found = inspect({"a.csv": f"English,French\nCat,{error}\n#1 dog,#1 chien\n"}, parallel="a.csv")
    corpus = found.parallel["en", "fr"]
    assert (corpus.sample, corpus.dropped["empty"].count) == ([("#1 dog", "#1 chien")], 1)


def test_validation_text_is_found_lower_cased_or_tokenised(english):
    lines = [
        "it's “élan”, 2 dogs.",
        "It &apos;s &quot; Élan &quot; , 2 do@@ gs .",
        "It's Élan, 3 dogs.",
        "?!",
    ]
    files = {"a": "\n".join(lines), "v.tsv": "en\tfr\nIt’s “Élan”, 2 dogs.\tOui.\n...\tNon."}
    corpus = english(files, "a", validation="v.tsv")
    assert (corpus.sample, corpus.dropped["validation_overlap"].count) == ([(lines[2],), ("?!",)], 2)
