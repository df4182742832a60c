import json
import os
import zipfile

import numpy as np
import pytest

from tests.smt.tables import arrays, phrase_model, translator
from tf_mumt.errors import ModelError
from tf_mumt.files.archive import MappedArchive
from tf_mumt.runs.parts import Store
from tf_mumt.runs.phrases import load_phrases, save_phrases, write_phrases
from tf_mumt.smt.decoder.search import beam_of_width


@pytest.fixture(scope="module")
def phrases():
    return translator(phrase_model([("dog", "hund"), ("cat", "katze")], as_phrases=True))


@pytest.fixture
def path(phrases, tmp_path):
    save_phrases(phrases, tmp_path / "phrases.npz")
    return tmp_path / "phrases.npz"


def dog(phrases):
    return phrases.translate(["dog"], "a", "b", beam_of_width(1))[0]


@pytest.mark.parametrize("before", [0, 1, 63])
def test_tables_are_mapped_from_among_other_members(phrases, tmp_path, before):
    with zipfile.ZipFile(tmp_path / "model", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("card", os.urandom(before))
        write_phrases(phrases, archive, "phrasés/")
    loaded = load_phrases(tmp_path / "model", "phrasés/", resident_bytes=1)
    np.testing.assert_equal(arrays(loaded), arrays(phrases))
    assert all(
        array.flags.aligned and not array.flags.writeable
        for array in (loaded.tables["a", "b"].words.words, loaded.models["b"].words.fingerprints)
    )
    assert dog(loaded) == "hund"


def test_only_the_longest_unused_part_gives_its_pages_back(phrases, path, monkeypatch):
    store, released = Store(path, phrases.letters.kinds.nbytes + len(phrases.vocabularies["a"].joins)), set()

    def use(*names):
        for name in names:
            store.part(name, lambda read, name=name: read("kinds" if name == "letters" else "joins"))

    use("letters", "vocabulary/a", "vocabulary/b")
    monkeypatch.setattr(MappedArchive, "release", lambda _, name: released.add(name.rpartition("/")[0]))
    use("vocabulary/a", "letters")
    assert released == {"vocabulary/b"}


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_that_was_packed_again_still_loads(path, save):
    with np.load(path) as stored:
        members = dict(stored)
    assert json.loads(members["record"].tobytes())["languages"] == ["a", "b"]
    save(path, **members)
    assert dog(load_phrases(path)) == "hund"


def test_one_wrong_bit_in_a_table_is_noticed(phrases, path):
    stored = bytearray(path.read_bytes())
    stored[stored.index(phrases.tables["a", "b"].keys.tobytes())] ^= 1
    path.write_bytes(stored)
    with pytest.raises(ModelError, match=r"phrases\.npz is damaged"):
        dog(load_phrases(path))


def test_a_file_that_is_replaced_meanwhile_does_no_harm(path):
    loaded = load_phrases(path)
    save_phrases(translator(phrase_model([("dog", "chien")], as_phrases=True)), path)
    assert (dog(loaded), dog(load_phrases(path))) == ("hund", "chien")


def test_a_file_that_is_written_over_between_calls_gets_a_message(path):
    loaded = load_phrases(path)
    os.utime(path, (0, 0))
    assert dog(loaded) == "hund"
    path.write_bytes(b"")
    with pytest.raises(ModelError, match="written over"):
        dog(loaded)
