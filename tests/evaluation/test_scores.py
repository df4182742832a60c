import re
import subprocess
import sys

import pytest

from tf_mumt.evaluation.grid import EvaluationSet, score_direction
from tf_mumt.evaluation.scores import bleu_tokenizer, score

REFERENCES = [
    f"The {noun} {verb} near the old café, twice."
    for noun in ("dog", "cat", "man")
    for verb in ("runs", "sits", "waits")
]


def spoilt(every):
    return [
        line.replace("old", "new") if index % every else line.lower() for index, line in enumerate(REFERENCES)
    ]


def test_scores_and_p_values_equal_those_of_the_sacrebleu_command(tmp_path):
    files = {"reference": REFERENCES, "first": spoilt(2), "second": spoilt(5)}
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    words = [
        "reference",
        "-i",
        "first",
        "second",
        "-m",
        "bleu",
        "chrf",
        "--paired-bs",
        "-f",
        "text",
        "-w",
        "4",
        "--no-color",
    ]
    printed = subprocess.run(
        [sys.executable, "-m", "sacrebleu", *words], cwd=tmp_path, capture_output=True, check=True
    )
    table = printed.stdout.decode()

    ours = score_direction(
        EvaluationSet(None, "en", REFERENCES, REFERENCES), [spoilt(2), spoilt(5)], ["first", "second"]
    )
    (other,) = ours["against"]
    scores = [f"{system[metric]:.4f}" for system in (ours, other) for metric in ("bleu", "chrf")]
    assert re.findall(r"([\d.]+) \([\d.]+ ±", table) == scores
    assert re.findall(r"\(p = ([\d.]+)\)", table) == [f"{other[key]:.4f}" for key in ("bleu_p", "chrf_p")]


def test_two_systems_with_the_same_text_are_not_called_different():
    result = score_direction(EvaluationSet(None, "en", REFERENCES, REFERENCES), [spoilt(2)] * 2, ["a", "b"])
    assert (result["against"][0]["bleu_p"], result["against"][0]["chrf_p"]) == (1, 1)


def test_decomposed_accents_in_references_change_nothing():
    decomposed = [line.replace("é", "e\u0301") for line in REFERENCES]
    result = score_direction(EvaluationSet(None, "en", REFERENCES, decomposed), [REFERENCES], ["a"])
    assert result["bleu"] == pytest.approx(100)


@pytest.mark.parametrize("output", ["", "one sentence for all", "the " * 500])
def test_useless_output_scores_low_without_a_crash(output):
    assert score([output] * len(REFERENCES), REFERENCES, "en").bleu < 1


@pytest.mark.parametrize(
    ("file", "tokenizer"),
    [("zh", "zh"), ("ja", "char"), ("th", "char"), ("hi", "13a"), ("ar", "13a"), ("de", "13a")],
)
def test_the_script_chooses_the_tokenizer_whatever_the_tag(fourteen_languages, file, tokenizer):
    references = fourteen_languages[file].read_text(encoding="utf-8").splitlines()
    assert bleu_tokenizer(references, file) == bleu_tokenizer(references, "mine") == tokenizer
