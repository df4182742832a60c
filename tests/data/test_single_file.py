import subprocess
import sys

import pytest

from tf_mumt.data.single_file import read_pairs, read_word_list
from tf_mumt.errors import CorpusError


def test_a_file_gives_whole_pairs_or_single_choices(tmp_path):
    (path := tmp_path / "a.csv").write_text('French,English\n"chien (m.), toutou",dog\nchat,\n')
    assert read_pairs(path, ["EN", "fr", "de"]) == {
        ("en", "fr"): [("dog", "chien (m.), toutou")],
        ("fr", "en"): [("chien (m.), toutou", "dog")],
    }
    assert read_word_list(path, ["en", "fr"], ["en", "fr"])["en", "fr"] == [
        ("dog", "chien"),
        ("dog", "toutou"),
    ]


@pytest.mark.parametrize("read", [read_pairs, read_word_list])
def test_a_table_with_no_header_needs_its_order(tmp_path, read):
    (path := tmp_path / "a.tsv").write_text("German\tDeutsch\ndog\tHund\n")
    found = read_word_list(path, ["de", "en"], ["en", "de"])
    assert found["en", "de"] == [("German", "Deutsch"), ("dog", "Hund")]
    with pytest.raises(CorpusError, match="first row names the languages, such as de and en.$"):
        read(path, ["de", "en"])


def test_it_needs_none_of_the_libraries_of_training():
    code = "import sys, tf_mumt.data.single_file, tf_mumt.data.guessing.folders; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "scipy", "tensorflow", "tf_mumt.runs"} & set(loaded.split())
