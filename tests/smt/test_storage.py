import json
import os
import zipfile

import numpy as np
import pytest

from tests.smt.tables import phrase_model, translator
from tf_mumt.errors import ModelError
from tf_mumt.files.archive import MappedArchive
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.translator import PhraseTranslator


@pytest.fixture(scope="module")
def phrases():
    return translator(phrase_model([("dog", "hund"), ("cat", "katze")], as_phrases=True))


@pytest.fixture
def path(phrases, tmp_path):
    phrases.save(tmp_path / "phrases.npz")
    return tmp_path / "phrases.npz"


def dog(phrases):
    return phrases.translate(["dog"], "a", "b", beam_of_width(1))[0]


@pytest.mark.parametrize("before", [0, 1, 63])
def test_tables_are_mapped_from_among_other_members(phrases, tmp_path, before):
    with zipfile.ZipFile(tmp_path / "model", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("card", os.urandom(before))
        phrases.write(archive, "phrasés/")
    loaded = PhraseTranslator.load(tmp_path / "model", "phrasés/", resident_bytes=1)
    np.testing.assert_equal(loaded.arrays(), phrases.arrays())
    assert all(array.flags.aligned and not array.flags.writeable for array in loaded.tables["a", "b"])
    assert dog(loaded) == "hund"


def test_only_the_longest_unused_part_gives_its_pages_back(phrases, path, monkeypatch):
    released = set()
    monkeypatch.setattr(MappedArchive, "release", lambda _, name: released.add(name.rpartition("/")[0]))
    parts = *phrases.vocabularies.values(), phrases.tables["a", "b"]
    loaded = PhraseTranslator.load(path, "", sum(array.nbytes for part in parts for array in part) - 1)
    assert all([*(loaded.vocabularies[tag] for tag in "aba"), loaded.tables["a", "b"]])
    assert released == {"vocabulary/b"}


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_that_was_packed_again_still_loads(path, save):
    with np.load(path) as stored:
        arrays = dict(stored)
    assert json.loads(arrays["record"].tobytes())["languages"] == ["a", "b"]
    save(path, **arrays)
    assert dog(PhraseTranslator.load(path)) == "hund"


def test_one_wrong_bit_in_a_table_is_noticed(phrases, path):
    stored = bytearray(path.read_bytes())
    stored[stored.index(phrases.tables["a", "b"].keys.tobytes())] ^= 1
    path.write_bytes(stored)
    with pytest.raises(ModelError, match=r"phrases\.npz is damaged"):
        dog(PhraseTranslator.load(path))


def test_a_file_that_is_replaced_meanwhile_does_no_harm(path):
    loaded = PhraseTranslator.load(path)
    translator(phrase_model([("dog", "chien")], as_phrases=True)).save(path)
    assert (dog(loaded), dog(PhraseTranslator.load(path))) == ("hund", "chien")


def test_a_file_that_is_written_over_between_calls_gets_a_message(path):
    loaded = PhraseTranslator.load(path)
    os.utime(path, (0, 0))
    assert dog(loaded) == "hund"
    path.write_bytes(b"")
    with pytest.raises(ModelError, match="written over"):
        dog(loaded)
