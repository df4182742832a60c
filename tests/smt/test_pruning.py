import numpy as np

from tests.smt.tables import translator, unweighted
from tf_mumt.smt import pruning
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.decoder.spans import phrase_keys
from tf_mumt.smt.estimation.features import FROM_PAIRS


def test_a_phrase_is_read_from_its_hash_by_its_prefix_or_suffix():
    phrases = [[7], [7, 0], [7, 0, 99_999], [3, 7, 0], [5, 3, 7, 0], [4, 5, 6]]
    keys = np.concatenate([phrase_keys(list(np.array(words)[:, None]))[-1] for words in phrases])
    found = pruning.source_words(keys, 100_000)
    assert [words[words >= 0].tolist() for words in found.T] == [*phrases[:-1], []]


def test_a_phrase_that_its_parts_give_goes_and_an_idiom_stays(monkeypatch):
    monkeypatch.setattr(pruning, "LEAST_WORTH", 99)
    entries = [("hot", "heiß"), ("dog", "hund"), ("hot dog", "wurst"), ("dog hot", "hund heiß")]
    phrases = unweighted(entries, as_phrases=True)
    phrases.pairs.links[1] = 1  # second word to second word
    whole = translator(phrases.weighed(FROM_PAIRS)[0])
    small = pruning.pruned(whole)
    assert len(small.tables["a", "b"].keys) == len(whole.tables["a", "b"].keys) - 1
    assert small.translate(["hot dog", "dog hot"], "a", "b", beam_of_width(4)) == ["wurst", "hund heiß"]


def test_narrower_types_change_no_translation(english_french, read, monkeypatch):
    monkeypatch.setattr(pruning, "LEAST_WORTH", -99)
    whole = translator(english_french.weighed(FROM_PAIRS)[0])
    narrow, lines = pruning.pruned(whole), read("val.en")[:20]
    assert narrow.tables["a", "b"].words.dtype == np.uint16
    assert narrow.alternatives(lines, "a", "b", 4, 3).texts == whole.alternatives(lines, "a", "b", 4, 3).texts
