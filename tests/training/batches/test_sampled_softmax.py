import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.batches.sampled_softmax import SoftmaxSampler, inclusion_chances


@given(st.lists(st.sampled_from([0, 1, 2, 30, 5000]), min_size=1, max_size=30), st.integers(1, 20))
def test_chances_follow_the_odds_up_to_certainty_and_add_up_to_the_samples(odds, samples):
    odds = np.array(odds, float)
    chances = inclusion_chances(odds, samples).astype(float)
    assert chances.sum() == pytest.approx(min(samples, np.count_nonzero(odds)))
    assert ((chances > 0) == (odds > 0)).all()
    scale = (chances[odds > 0] / odds[odds > 0]).max(initial=0)
    np.testing.assert_allclose(chances, np.minimum(odds * scale, 1))


def test_each_piece_of_a_target_vocabulary_counts_once_on_average(trained_run):
    data = open_prepared(RunFolder(trained_run))
    sampler, totals = SoftmaxSampler(data, 100, flattened=True), np.zeros(data.vocabulary_mask.shape)
    for step in range(4000):
        pieces, shares = sampler.sample(np.array([1, step]))
        totals[np.arange(3)[:, None], pieces] += shares
    assert pieces.shape == (3, 100) and (np.diff(pieces) > 0).all()
    np.testing.assert_allclose(totals / 4000, data.vocabulary_mask, atol=0.6)
    assert totals.sum() / 4000 == pytest.approx(data.vocabulary_mask.sum(), rel=0.02)
