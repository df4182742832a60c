from dataclasses import replace

from tests.smt.tables import phrase_model, translator
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.training.preparing.unused_entries import report_unused_entries

USED = [("dog", "hund"), ("young man", "junger mann")]
SENSES = [("set", f"satz{letter}") for letter in "abcdefghijklm"]


def test_each_entry_that_the_table_lacks_is_listed_under_its_reason(tmp_path):
    path, dozen = tmp_path / "unused.txt", (f"{PLACEHOLDERS[0]} dogs", "dutzend")
    phrases = translator(phrase_model([*USED, *SENSES, dozen], as_phrases=True))
    choices = ("dog, cur, hound, mutt, pooch", "hund")
    assert report_unused_entries(path, {("a", "b"): [*USED, choices]}, phrases) == [] and not path.exists()

    listed = {("a", "b"): [*USED, *SENSES, dozen, ("a b c d e f", "hund")]}
    long, numbers, outranked = report_unused_entries(path, listed, phrases)
    assert long.startswith("1 of the 17 entries of the a→b word list go unused: they have over 5 words")
    assert "numbers" in numbers and "12 likelier" in outranked and "unused.txt" in outranked
    entries = [line.strip() for line in path.read_text(encoding="utf-8").splitlines() if line[:1] == " "]
    assert entries[:2] == ["a b c d e f → hund", "# dogs → dutzend"]
    assert len(entries) == 3 and entries[2].startswith("set → satz")

    (warning,) = report_unused_entries(path, listed, replace(phrases, routes={("a", "b"): ["a", "c", "b"]}))
    assert warning.startswith("17 of the 17") and "by way of c" in warning
