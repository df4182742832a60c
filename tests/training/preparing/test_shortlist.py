import numpy as np
import pytest

from tf_mumt.data.encoded import ID, OFFSET, EncodedCorpus
from tf_mumt.errors import ModelError
from tf_mumt.runs.shortlist import Shortlist
from tf_mumt.text.pieces import PAD, RESERVED
from tf_mumt.training.batches.prepared import PreparedCorpus
from tf_mumt.training.preparing.shortlist import learn_shortlist

WORDS, COMMON = 100, RESERVED + 10
IDS = np.arange(RESERVED + 2 * WORDS)
MASK = np.stack([IDS < RESERVED + WORDS, (IDS < RESERVED) | (IDS >= RESERVED + WORDS)])


def word_for_word(folder, kind):
    odds = 1 / np.arange(5, WORDS + 5)
    sources = RESERVED + np.random.default_rng(0).choice(WORDS, (2000, 6), p=odds / odds.sum())
    np.concatenate([sources, sources + WORDS], axis=1).astype(ID).tofile(folder / "pairs.ids")
    np.arange(0, 2 * sources.size + 1, 6, OFFSET).tofile(folder / "pairs.ends")
    return [PreparedCorpus("pairs", kind, (0, 1), EncodedCorpus(folder / "pairs", 2))]


def test_a_piece_lists_itself_and_then_its_translation(tmp_path):
    common, likely = learn_shortlist(word_for_word(tmp_path, "parallel"), MASK, COMMON, 4)
    assert (common[:, :RESERVED] == np.arange(RESERVED)).all()
    rare = np.setdiff1d(IDS[MASK[1]], common[1])
    assert (likely[1, rare - WORDS, 1] == rare).all()
    assert (likely[1, rare, 0] == rare).all()
    assert (likely[1, rare - WORDS, 0] == PAD).all()  # which that language never writes
    assert set(likely[1].flat) == {PAD, *rare}


def test_there_is_none_without_pairs_into_a_language_or_with_few_pieces(tmp_path):
    assert learn_shortlist(word_for_word(tmp_path, "first"), MASK, COMMON, 4) is None
    assert learn_shortlist(word_for_word(tmp_path, "parallel"), MASK) is None


def test_a_stored_shortlist_must_fit_its_network(tmp_path):
    path, shortlist = (
        tmp_path / "list.npz",
        learn_shortlist(word_for_word(tmp_path, "parallel"), MASK, COMMON, 4),
    )
    shortlist.save(path)
    assert (Shortlist.load(path, MASK).likely == shortlist.likely).all()
    with pytest.raises(ModelError, match="does not fit"):
        Shortlist.load(path, MASK[:, 1:])
