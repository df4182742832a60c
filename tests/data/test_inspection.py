import json
import subprocess
import sys

import pytest

from tf_mumt.errors import CorpusError

THREE = {"a.en": "One.", "a.fr": "Un.", "a.de": "Eins."}
THREE_DATA = {"monolingual": {"de": "a.de"}, "parallel": {"en": "a.en", "fr": "a.fr"}}


def test_the_plan_follows_the_pairs_and_the_stages(inspect):
    def plan(**settings):
        found = inspect(THREE, ["en", "fr", "de"], settings, **THREE_DATA)
        return [way.method for way in found.plan], "No stage teaches en→de, fr→de." in found.describe()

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


def test_a_file_s_name_cannot_steer_the_terminal(inspect):
    found = inspect({"\x1b[2J": "One.", "b": "Un."}, monolingual={"en": "\x1b[2J", "fr": "b"})
    assert r"en: 1 read, 1 kept, from \x1b[2J" in found.describe()


def test_check_prints_json_without_tensorflow(tmp_path):
    (tmp_path / "a.tsv").write_text("fr\ten\nUn.\tOne.\nUn.\tOne.\n")
    (tmp_path / "c.yaml").write_text("languages: [fr, en]\ndata: {parallel: [a.tsv]}")
    command = [sys.executable, "-X", "importtime", "-m", "tf_mumt", "check", tmp_path / "c.yaml", "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    summary = json.loads(result.stdout)["parallel"]["en:fr"]
    assert (summary["read"], summary["kept"], summary["dropped"]) == (2, 1, {"duplicates": 1})
    assert "tf_mumt.data.inspection" in result.stderr
    assert "tensorflow" not in result.stderr
