import pytest

from tf_mumt.errors import CorpusError

FILES = {
    "real.en": "One.\nTwo.\n",
    "real.fr": "Un.\nDeux.\n",
    "made.en": "One.\nThree.\nThree.\n",
    "made.fr": "Un.\nTrois.\nTrois.\n",
    "a.tsv": "fr\ten\tde\nQuatre.\tFour.\tVier.\n",
    "b.tsv": "fr\ten\nCinq.\tFive.\n",
}
REAL = {"en": "real.en", "fr": "real.fr"}
MADE = {"fr": "made.fr", "en": "made.en", "synthetic": "fr"}


def test_synthetic_pairs_are_cleaned_and_reported_apart_from_real_ones(inspect):
    found = inspect(FILES, parallel=[MADE, REAL, {"path": "b.tsv", "synthetic": "en"}])
    real, made = found.parallel["en", "fr"], found.synthetic["fr", "en"]
    assert real.fingerprint == inspect(FILES, parallel=REAL).parallel["en", "fr"].fingerprint
    assert (made.languages, *made.chunks()) == (("en", "fr"), [("One.", "Un."), ("Three.", "Trois.")])
    assert found.synthetic["en", "fr"].sample == [("Five.", "Cinq.")]
    summary = found.to_json()["synthetic"][made.name]
    assert (summary["synthetic"], summary["kept"], summary["dropped"]) == ("fr", 2, {"duplicates": 1})
    assert "en:fr (synthetic fr): 3 read, 2 kept" in found.describe()


def test_pairs_without_the_synthetic_side_are_real_and_all_count_as_text(inspect):
    found = inspect(FILES, ["en", "fr", "de"], parallel={"path": "*.tsv", "synthetic": "de"})
    assert (list(found.parallel), list(found.synthetic)) == ([("en", "fr")], [("de", "en"), ("de", "fr")])


def test_validation_text_is_kept_out_of_synthetic_pairs(inspect):
    assert inspect(FILES, parallel=MADE, validation=REAL).synthetic["fr", "en"].sample == [
        ("Three.", "Trois.")
    ]


def test_a_file_without_the_synthetic_side_is_refused(inspect):
    with pytest.raises(CorpusError, match="'de', but .*b.tsv has no pair with it") as refusal:
        inspect(FILES, ["en", "fr", "de"], parallel=["a.tsv", {"path": "b.tsv", "synthetic": "de"}])
    assert refusal.value.setting == "data.parallel.1.synthetic"


def test_synthetic_pairs_are_planned_as_supervised_both_ways_and_never_as_cross_translation(inspect):
    stages = [{"name": "x", "objectives": {"supervised": 1, "cross_translation": 1}}]
    found = inspect(
        FILES | {"a.de": "Eins."},
        ["en", "fr", "de"],
        {"train": {"stages": stages}},
        parallel=MADE,
        monolingual={"de": "a.de"},
    )
    taught = {
        (direction.source, direction.target): direction.objectives
        for direction in found.plan
        if direction.objectives
    }
    assert taught == {("en", "fr"): ("supervised",), ("fr", "en"): ("supervised",)}
