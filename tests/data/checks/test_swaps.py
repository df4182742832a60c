"""The sentences are model-written."""

from itertools import product

import pytest

from tf_mumt.errors import CorpusError

WHO = [("The dog", "Le chien"), ("A woman", "Une femme"), ("The child", "L'enfant"), ("My friend", "Mon ami")]
DOES = [("walks", "marche"), ("sleeps", "dort"), ("sings", "chante"), ("works", "travaille")]
WHERE = [
    ("in the garden", "dans le jardin"),
    ("near the river", "près du fleuve"),
    ("at home", "à la maison"),
]
PAIRS = [tuple(map(" ".join, zip(*parts, strict=True))) for parts in product(WHO, DOES, WHERE)]
WORDS = [*WHO, *DOES, *WHERE]
FILES = {"a.en": "\n".join(en for en, _ in PAIRS[::2]), "a.fr": "\n".join(fr for _, fr in PAIRS[::2])}
TEXT = {"monolingual": {"en": "a.en", "fr": "a.fr"}}


def table(header, rows):
    return FILES | {"b.tsv": "\n".join(map("\t".join, [header, *rows]))}


@pytest.mark.parametrize(
    ("data", "rows", "setting"),
    [
        (TEXT | {"parallel": "b.tsv"}, PAIRS[1::2], "data.parallel.0"),
        ({"monolingual": {"fr": "a.fr"}, "parallel": "b.tsv"}, PAIRS[1::2], "data.parallel.0"),
        ({"parallel": ["b.tsv", {"en": "a.en", "fr": "a.fr"}]}, PAIRS[1::4], "data.parallel.0"),
        ({"parallel": {"en": "a.en", "fr": "a.fr"}, "validation": "b.tsv"}, PAIRS[1::2], "data.validation.0"),
        (TEXT | {"dictionaries": "b.tsv"}, WORDS, "data.dictionaries.0"),
    ],
)
def test_swapped_columns_are_refused_with_both_languages(inspect, data, rows, setting):
    inspect(table(("en", "fr"), rows), **data)
    with pytest.raises(
        CorpusError, match="b.tsv: the languages are swapped.*given as en is in fr"
    ) as refusal:
        inspect(table(("fr", "en"), rows), **data)
    assert refusal.value.setting == setting


@pytest.mark.parametrize(
    "rows",
    [
        PAIRS[1:9:2],
        [(f"The dog {number}", f"Le chien {number}") for number in range(50)],
        [(en, f"{en}!") for en, _ in PAIRS],
        PAIRS[:24] + [row[::-1] for row in PAIRS[24:]],
    ],
    ids=["few", "repeated", "alike", "mixed"],
)
def test_weak_evidence_refuses_nothing(inspect, rows):
    assert inspect(table(("fr", "en"), rows), **TEXT, parallel="b.tsv").parallel["en", "fr"].kept == len(rows)


def test_a_few_foreign_words_in_text_of_another_script_refuse_nothing(inspect):
    files = table(
        ("en", "sr"), [(en, f"Pas šeta {'uz reku ' * (at % 3)}") for at, (en, _) in enumerate(PAIRS)]
    )
    files["a.sr"] = "Пас шета поред реке.\nПесма се зове The end."
    assert inspect(files, ["en", "sr"], monolingual={"sr": "a.sr"}, parallel="b.tsv").parallel
