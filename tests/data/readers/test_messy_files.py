"""Files that could be misread in silence, or refused for the wrong reason."""

import pytest

from tf_mumt.errors import CorpusError

IN_ORDER = {"columns": ["en", "fr"]}
UNIT = '<tmx><tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="fr"><seg>Un deux</seg></tuv></tu></tmx>'


def test_aligned_globs_are_matched_whatever_their_endings(inspect):
    files = {"news.en": "Cat", "news.fr": "Chat", "news.europe.en": "Dog", "news.europe.fr": "Chien"}
    found = inspect(files, parallel={"en": "*.en", "fr": "*.fr"})
    assert found.parallel["en", "fr"].sample == [("Cat", "Chat"), ("Dog", "Chien")]


def test_a_table_is_not_read_as_an_aligned_file(inspect):
    with pytest.raises(CorpusError, match=r"a\.csv is named like a table"):
        inspect({"a.csv": '"Yes, cat"', "b.csv": '"Oui, chat"'}, parallel={"en": "a.csv", "fr": "b.csv"})


def test_a_glob_passes_over_junk_files(english):
    files = {"d/a.txt": "One.", "d/~$a.txt": b"\xff", "d/Thumbs.db": b"\xff"}
    assert english(files, "d/*").sample == [("One.",)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '\ufeffen,fr\n\ufeff"EN",FR\nOne two,Un deux\n'),
        ("a.tmx", UNIT.format('One<ph type="lb">&lt;br/&gt;</ph>two')),
    ],
)
def test_what_is_not_text_leaves_no_trace(inspect, name, content):
    assert inspect({name: content}, parallel=name).parallel["en", "fr"].sample == [("One two", "Un deux")]


def test_row_numbers_are_not_silently_taken_for_indonesian(inspect):
    files = {"a.csv": "id,en,fr\n1,Cat,Chat\n2,Dog,Chien\n"}
    found = inspect(files, ["en", "fr", "id"], parallel="a.csv")
    [warning] = [warning for warning in found.warnings if "only a number" in warning]
    assert "most id lines" in warning


REFUSALS = {
    "line 3 repeats the header in another order": ("a.csv", "en,fr\nCat,Chat\nfr,en\nChien,Dog\n", {}),
    "commas split only some": ("a.tsv", "Yes, please.\nNo, thanks.\nHello.\n", IN_ORDER),
    "en: 1, fr: 4": ("a.txt", "Cat ||| Chat\n", IN_ORDER),
    "cut short": ("a.tmx", "", {}),
    "invalid xmlChar value 30": ("a.tmx", UNIT.format("&#x1E;"), {}),
    "starts with '```json'": ("a.jsonl", "```json\n{}\n```", {}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_the_cause(refused, message):
    name, content, options = REFUSALS[message]
    assert message in refused(name, content, **options)


def test_carriage_returns_are_named_despite_a_final_line_feed(english):
    with pytest.raises(CorpusError, match="carriage return"):
        english({"a": "One.\rTwo.\rThree.\n"}, "a")


@pytest.mark.parametrize(
    ("path", "message"),
    [("d\\a.txt", "backslash"), ("https://example.org/a", "download it"), ("\u201ca\u201d", "Curly")],
)
def test_a_missing_path_gets_the_advice_that_fits_it(english, path, message):
    with pytest.raises(CorpusError, match=message):
        english({}, path)
