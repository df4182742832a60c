import random

import pytest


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


def test_a_misalignment_is_found_near_its_line(inspect):
    rng = random.Random(1)
    sizes = [rng.randint(3, 30) for _ in range(600)]
    french = ["mot " * (size + rng.randint(-2, 2)) for size in sizes]

    def misalignments(french):
        files = {"a.en": "\n".join("word " * size for size in sizes), "a.fr": "\n".join(french)}
        return warned(inspect(files, parallel={"en": "a.en", "fr": "a.fr"}), "misaligned")

    assert not misalignments(french)
    assert (
        "by a line near line 321: from there, fr comes earlier"
        in misalignments([*french[:320], *french[321:], "fin"])[0]
    )


def test_text_in_seven_scripts_raises_no_false_alarm(inspect, fourteen_languages):
    files = fourteen_languages
    lines = files["en"].read_bytes().count(b"\n")
    found = inspect(
        {}, list(files), parallel=[{"en": files["en"], tag: files[tag]} for tag in files if tag != "en"]
    )
    assert len(found.parallel) == 13
    assert all(corpus.read == lines and corpus.kept > 0.977 * lines for corpus in found.parallel.values())
    assert found.warnings == warned(found, "too small")
