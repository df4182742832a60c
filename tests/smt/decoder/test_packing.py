import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.smt.tables import phrase_model, translate, translator
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.packed_tables import packed
from tf_mumt.smt.decoder.packing import Ascending, Bits, Coded, HighBits, find
from tf_mumt.smt.decoder.spans import phrase_keys
from tf_mumt.smt.decoder.tables import EDGE, UNKNOWN
from tf_mumt.smt.decoder.tokenizer import to_codes, tokenize, word_ids
from tf_mumt.smt.estimation.features import FROM_PAIRS


@given(
    st.integers(0, 32).flatmap(lambda bits: st.lists(st.integers(0, 2**bits - 1), min_size=1, max_size=99))
)
def test_packed_values_read_as_they_were(listed):
    values, places = np.array(listed), np.arange(len(listed))
    rows = values.view(np.int8).reshape(-1, 8)[:, :6]
    for kind, own in ((Bits, values), (Ascending, np.sort(values)), (Coded, -values), (Coded, rows)):
        np.testing.assert_array_equal(kind.of(own).take(NUMPY, places), own)


@given(st.integers(2, 3000))
def test_high_bits_find_their_hashes_and_no_others(size):
    hashes, absent = np.random.default_rng(size).integers(-(2**63), 2**63 - 1, (2, size))
    hashes = np.append(np.sort(hashes), 2**63 - 1)
    places, found = find(NUMPY, HighBits.of(hashes), hashes[:-1])
    assert found.all() and (places != np.arange(size)).sum() <= 1
    assert find(NUMPY, HighBits.of(hashes), np.append(absent, -(2**63)))[1].sum() <= 1


def test_a_packed_table_gives_the_same_alternatives_links_and_scores(english_french, read):
    plain, lines = english_french.weighed(FROM_PAIRS)[0], ["A dog runs.", "", "Zbyszek", *read("val.en")[:8]]
    both = map(translator, (plain, plain._replace(table=packed(plain.table))))
    terms = [[Constraint(2, 5, ["toutou"])], *[()] * 10]
    np.testing.assert_equal(
        *([each.alternatives(lines, "a", "b", 2, 3, forced) for forced in ((), terms)] for each in both)
    )


def test_a_hash_that_is_found_by_chance_stays_within_its_line():
    model = phrase_model([("a", "x"), ("b", "y"), ("a b a", "z")], ["z"] * 30, as_phrases=True)
    a, b = (
        word_ids(NUMPY, model.source, tokenize(NUMPY, model.letters, to_codes([each])))[1:2] for each in "ab"
    )
    table = model.table._replace(links=np.where(model.table.words > UNKNOWN, 4, 0))
    phrase = table.keys == phrase_keys([a, b, a])[-1]

    def mistaken_for(*words):
        keys = np.where(phrase, phrase_keys(list(words))[-1], table.keys)
        order = np.argsort(keys)  # each phrase has one entry, of one word
        moved = {name: getattr(table, name)[order[:-1]] for name in ("scores", "estimates", "orientations")}
        moved |= {name: np.pad(getattr(table, name)[order[:-1]], (0, 9)) for name in ("words", "links")}
        return model._replace(table=packed(table._replace(keys=keys[order], **moved)))

    assert translate(mistaken_for(b, b), "a", "b b") == ["x", "z"]
    assert translate(mistaken_for(a, a * 0 + EDGE), "a", "b") == ["x", "y"]
