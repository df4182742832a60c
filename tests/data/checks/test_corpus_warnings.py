import random
import re

import pytest

from tf_mumt.errors import CorpusError


def warned(found, words):
    return [warning for warning in found.warnings if words in warning]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Привет.\n", "Cyrillic script, but most en text is in Latin"),
        ("Bonjour.\r\n", "under two languages"),
        ("1\tHello.\n", "has tabs"),
        ('{"text": "Hello."}\n', "JSON or markup"),
        ("A cafÃ©.\n", "another encoding"),
        ("", "holds no text"),
    ],
)
def test_a_file_that_does_not_belong_is_pointed_out(inspect, content, words):
    files = {"good": "One.\nTwo.\nThree.\n", "odd": content, "french": "Bonjour.\n"}
    assert not warned(inspect(files, monolingual={"en": "good", "fr": "french"}), words)
    [warning] = warned(inspect(files, monolingual={"en": ["good", "odd"], "fr": "french"}), words)
    assert "odd" in warning


def test_a_column_of_credits_is_not_silently_taken_for_text(inspect):
    files = {"a.txt": "".join(f"Line {number}.\tCC-BY\tLigne {number}.\n" for number in range(9))}
    assert warned(
        inspect(files, parallel={"path": "a.txt", "columns": ["en", "fr"]}), "fr lines start with the same"
    )
    assert not warned(inspect(files, parallel={"path": "a.txt", "columns": {"en": 1, "fr": 3}}), "the same")


def test_a_folder_of_faulty_files_does_not_flood_the_report(inspect):
    files = {f"en/{number}": f"{number}\tLine." for number in range(30)} | {"fr": "Un."}
    found = inspect(files, monolingual={"en": "en", "fr": "fr"})
    assert len(warned(found, "has tabs")) == 10
    assert warned(found, "20 more warnings")


def test_only_a_small_corpus_is_called_small(inspect):
    found = inspect({"a": "\n".join(map(str, range(6000))), "b": "Un."}, monolingual={"en": "a", "fr": "b"})
    assert [warning[:2] for warning in warned(found, "too small")] == ["fr"]


def aligned(rows, *gaps):
    """Two sides whose lengths agree. Each gap takes lines out of the second, or out of the first if negative."""
    rng = random.Random(1)
    sizes = [rng.randint(3, 30) for _ in range(rows)]
    sides = [["word " * size for size in sizes], ["mot " * (size + rng.randint(-2, 2)) for size in sizes]]
    for at, count in reversed(gaps):
        del sides[count > 0][at : at + abs(count)]
    return sides


@pytest.mark.parametrize(
    ("rows", "gaps", "slips"),
    [
        (600, [], []),
        (60, [(0, 1)], [("a line", 1, "earlier")]),
        (2000, [(1000, 1)], [("a line", 1001, "earlier")]),
        (2000, [(1000, 80)], [("80 lines", 1001, "earlier")]),
        (12_000, [(9000, -80)], [("80 lines", 9001, "later")]),
        (3000, [(1000, 1), (2000, 80)], [("a line", 1001, "earlier"), ("81 lines", 2001, "earlier")]),
        (2000, [(500, 2), (1000, -2)], [("2 lines", 501, "earlier")]),
    ],
)
def test_each_slip_is_found_with_the_line_where_it_starts(inspect, rows, gaps, slips):
    sides = aligned(rows, *gaps)
    english, french = ("\n".join(side[: min(map(len, sides))]) for side in sides)
    found = inspect({"a.en": english, "a.fr": french}, parallel={"en": "a.en", "fr": "a.fr"})
    told = re.findall(r"misaligned by (.+?) near line (\d+): from there, fr comes (\w+)", found.describe())
    assert [(by, int(line), direction) for by, line, direction in told] == [
        (by, pytest.approx(line, abs=2), direction) for by, line, direction in slips
    ]


def test_files_of_unequal_length_are_refused_with_the_place_of_the_gap(inspect):
    english, french = map("\n".join, aligned(2000, (1000, 80)))
    with pytest.raises(CorpusError, match=r"2,000 lines but \S+ has 1,920.*by 80 lines near line 100\d"):
        inspect({"a.en": english, "a.fr": french}, parallel={"en": "a.en", "fr": "a.fr"})


def test_text_in_seven_scripts_raises_no_false_alarm(inspect, fourteen_languages):
    files = fourteen_languages
    lines = files["en"].read_bytes().count(b"\n")
    found = inspect(
        {}, list(files), parallel=[{"en": files["en"], tag: files[tag]} for tag in files if tag != "en"]
    )
    assert len(found.parallel) == 13
    assert all(corpus.read == lines and corpus.kept > 0.977 * lines for corpus in found.parallel.values())
    assert found.warnings == warned(found, "too small")
