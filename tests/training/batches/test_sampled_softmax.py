import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.training.batches.sampled_softmax import inclusion_chances


@given(st.lists(st.sampled_from([0, 1, 2, 30, 5000]), min_size=1, max_size=30), st.integers(1, 20))
def test_chances_follow_the_odds_up_to_certainty_and_add_up_to_the_samples(odds, samples):
    odds = np.array(odds, float)
    chances = inclusion_chances(odds, samples).astype(float)
    assert chances.sum() == pytest.approx(min(samples, np.count_nonzero(odds)))
    assert ((chances > 0) == (odds > 0)).all()
    scale = (chances[odds > 0] / odds[odds > 0]).max(initial=0)
    np.testing.assert_allclose(chances, np.minimum(odds * scale, 1))
