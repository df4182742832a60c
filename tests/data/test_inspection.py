import json
import subprocess
import sys
from pathlib import Path

import pytest

from tf_mumt.errors import CorpusError

THREE = {"a.en": "One.", "a.fr": "Un.", "a.de": "Eins."}
THREE_DATA = {"monolingual": {"de": "a.de"}, "parallel": {"en": "a.en", "fr": "a.fr"}}


def test_the_plan_follows_the_pairs_and_the_stages(inspect):
    def plan(**settings):
        found = inspect(THREE, ["en", "fr", "de"], settings, **THREE_DATA)
        return [
            direction.method for direction in found.plan
        ], "No stage teaches en→de, fr→de." in found.describe()

    paired, crossed, back = "supervised", "cross-translated", "back-translated"
    assert plan() == ([paired, back, paired, back, crossed, crossed], False)
    methods, warned = plan(
        train={"stages": [{"name": "x", "objectives": {"supervised": 1, "cross_translation": 1}}]}
    )
    assert methods == [paired, "untrained", paired, "untrained", crossed, crossed]
    assert warned


@pytest.mark.parametrize(
    ("german", "message"),
    [
        ({}, "no training text for de"),
        ({"de": "none"}, "none does not exist"),
        ({"de": "blank"}, "de corpus is empty"),
    ],
)
def test_a_language_without_text_is_refused(inspect, german, message):
    with pytest.raises(CorpusError, match=message):
        inspect(THREE | {"blank": "\n \n"}, ["en", "fr", "de"], **THREE_DATA | {"monolingual": german})


FAULTY = {
    "latin": b"Eins.\nZw\xf6lf.\n",
    "blank": "\n",
    "two": "Un.\nDeux.\n",
    "wide.csv": "en,fr\nOne,Un\na,b,c\n",
    "bare.csv": "en,fr\n",
    "lexicon.tsv": "source_language\ttarget_language\tsource\ttarget\nen\ten\ta\tb\n",
}


@pytest.mark.parametrize(
    ("data", "setting", "file", "line"),
    [
        ({"monolingual": {}}, "data.monolingual.de", None, None),
        ({"monolingual": {"de": "none"}}, "data.monolingual.de", "none", None),
        ({"monolingual": {"de": ["a.de", "latin"]}}, "data.monolingual.de", "latin", 2),
        ({"monolingual": {"de": "blank"}}, "data.monolingual.de", "blank", None),
        ({"monolingual": {"de": "wide.csv"}}, "data.monolingual.de", "wide.csv", None),
        ({"parallel": [THREE_DATA["parallel"], "wide.csv"]}, "data.parallel.1", "wide.csv", 3),
        ({"parallel": {"en": "a.en", "fr": "two"}}, "data.parallel.0", "two", None),
        ({"parallel": {"en": "a.en", "fr": "a.en"}}, "data.parallel.0", "a.en", None),
        ({"validation": {"en": "a.en", "de": "none"}}, "data.validation.0", "none", None),
        ({"validation": "bare.csv"}, "data.validation.0", "bare.csv", None),
        ({"dictionaries": "none"}, "data.dictionaries.0", "none", None),
        ({"dictionaries": "bare.csv"}, "data.dictionaries.0", "bare.csv", None),
        ({"dictionaries": "lexicon.tsv"}, "data.dictionaries.0", "lexicon.tsv", 2),
    ],
)
def test_an_error_carries_its_setting_file_and_line(inspect, tmp_path, data, setting, file, line):
    with pytest.raises(CorpusError) as refusal:
        inspect(THREE | FAULTY, ["en", "fr", "de"], **THREE_DATA | data)
    error = refusal.value
    assert (error.setting, error.file, error.line) == (setting, file and tmp_path / file, line)


@pytest.mark.parametrize("change", [Path.unlink, lambda file: file.write_text("Zwei.")])
def test_a_file_that_changes_after_inspection_is_named_with_its_setting(inspect, tmp_path, change):
    corpus = inspect(THREE, ["en", "fr", "de"], **THREE_DATA).monolingual["de"]
    change(tmp_path / "a.de")
    with pytest.raises(CorpusError) as refusal:
        list(corpus.chunks())
    assert (refusal.value.setting, refusal.value.file) == ("data.monolingual.de", tmp_path / "a.de")


def test_a_file_s_name_cannot_steer_the_terminal(inspect):
    found = inspect({"\x1b[2J": "One.", "b": "Un."}, monolingual={"en": "\x1b[2J", "fr": "b"})
    assert "en: 1 read, 1 kept, from ␛[2J" in found.describe()


def test_check_prints_json_without_tensorflow(tmp_path):
    (tmp_path / "a.tsv").write_text("fr\ten\nUn.\tOne.\nUn.\tOne.\n")
    (tmp_path / "c.yaml").write_text("languages: [fr, en]\ndata: {parallel: [a.tsv]}")
    command = [sys.executable, "-X", "importtime", "-m", "tf_mumt", "check", tmp_path / "c.yaml", "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    summary = json.loads(result.stdout)["parallel"]["en:fr"]
    assert (summary["read"], summary["kept"], summary["dropped"]) == (2, 1, {"duplicates": 1})
    assert "tf_mumt.data.inspection" in result.stderr
    assert "tensorflow" not in result.stderr
