import numpy as np

from tests.smt.tables import translator, unweighted
from tf_mumt.smt import pruning
from tf_mumt.smt.decoder.packing import unpack
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.decoder.spans import phrase_keys
from tf_mumt.smt.decoder.tables import WEIGHT_STEPS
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
    assert small.tables["a", "b"].firsts.size == len(whole.tables["a", "b"].firsts) - 1
    assert small.translate(["hot dog", "dog hot"], "a", "b", beam_of_width(4)) == ["wurst", "hund heiß"]


def test_a_word_keeps_entries_that_are_further_behind_than_a_phrases():
    entries = [(source, target) for source in ("hot", "hot dog") for target in "xyz"]
    whole = translator(unweighted(entries, as_phrases=True).weighed(FROM_PAIRS)[0])
    table = whole.tables["a", "b"]
    for first in table.firsts[:-1][np.diff(table.firsts) == 3]:
        table.estimates[first : first + 3] = np.array([0, -3, -6]) * WEIGHT_STEPS
    sizes = np.diff(unpack(pruning.pruned(whole).tables["a", "b"].firsts))
    assert sizes.tolist() == [1, 1, 2, 1, 2, 0]  # hot dog, an unknown word, hot, a line's end, dog


def test_eight_bits_change_few_translations(english_french, read, monkeypatch):
    monkeypatch.setattr(pruning, "LEAST_WORTH", -99)
    whole = translator(english_french.weighed(FROM_PAIRS)[0])
    small, lines = pruning.pruned(whole), read("val.en")[:40]
    table = small.tables["a", "b"]
    assert max(each.codes.width for each in (table.scores, table.estimates, table.orientations)) == 8
    assert small.models["b"].words.codes.dtype == np.uint8
    assert (
        np.equal(*(each.translate(lines, "a", "b", beam_of_width(4)) for each in (small, whole))).mean() > 0.8
    )
