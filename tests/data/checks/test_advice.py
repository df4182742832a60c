import re
from pathlib import Path
from statistics import fmean

import pytest

from tf_mumt.data.checks import advice
from tf_mumt.smt import system


def pairs(count, start=0):
    rows = (
        f"The old dog walks {at} miles.\tLe vieux chien fait {at} lieues.\n"
        for at in range(start, start + count)
    )
    return "en\tfr\n" + "".join(rows)


def test_the_advice_names_what_this_data_lacks(inspect):
    files = {"a.tsv": pairs(600), "de": "Ein Hund."}
    said = inspect(files, ["en", "fr", "de"], parallel="a.tsv", monolingual={"de": "de"}).advice
    starts = [
        "There are no sentence pairs for de.",
        "If en or fr is a close relative of de",
        "More pairs are likely to help most (en:fr has 600)",
        "The pairs of en:fr are under 350,000 characters.",
        "There is no word list for en, fr, de.",
        "There is no text in en, fr beyond the pairs.",
        "There are under 50 validation pairs.",
    ]
    assert [text[: len(start)] for text, start in zip(said, starts, strict=True)] == starts


def test_what_is_there_is_not_asked_for(inspect):
    found = inspect({"a.tsv": pairs(6000), "v.tsv": pairs(50, 6000)}, parallel="a.tsv", validation="v.tsv")
    [said] = found.to_json()["advice"]
    assert said.startswith("More pairs are likely to help most (en:fr has 6,000)")


def test_it_asks_for_as_many_validation_pairs_as_tuning_needs():
    assert advice.LEAST_TUNING_PAIRS == system.LEAST_TUNING_PAIRS


def test_a_word_list_under_the_wrong_setting_is_not_called_missing(inspect):
    said = inspect({"a.tsv": "en\tfr\ndog\tchien\ncat\tchat\n"}, parallel="a.tsv").advice
    assert "mostly single words" in said[0] and "no word list" not in " ".join(said)


def test_its_figures_are_those_of_the_results_page():
    page = (Path(__file__).parents[3] / "docs/results.md").read_text(encoding="utf-8")

    def measured(a, b):
        """The mean chrF of both directions, in the last column of their first rows."""
        rows = (
            re.search(rf"{direction} \|.* / \**([\d.]+)\** \|\n", page)
            for direction in (f"{a}→{b}", f"{b}→{a}")
        )
        return fmean(float(row[1]) for row in rows)

    for text, tasks in [
        (advice._FEW_PAIRS_GAVE, [("en", "lg")]),
        (advice._MANY_PAIRS_GAVE, [("de", "hsb")]),
        (advice._RELATIVE_GAVE, [("de", "dsb"), ("en", "uk")]),
        (advice._TEXT_ALONE_GAVE, [("en", "de")]),
        (advice._OTHER_SUBJECT_GAVE, [("es", "gn")]),
    ]:
        quoted = [int(figure) for figure in re.findall(r"about (\d+)", text)]
        assert quoted == pytest.approx([measured(*task) for task in tasks], abs=1), text
