import numpy as np

from tf_mumt.training.preparing.embeddings import piece_vectors

WORDS, FIRST = 60, 30


def test_a_piece_starts_nearest_to_its_translation_and_an_unseen_one_anywhere():
    rng = np.random.default_rng(0)
    lines = FIRST + np.cumsum(rng.integers(1, 5, (3000, 8)) + rng.integers(WORDS, size=(3000, 1)), 1) % WORDS
    vectors = piece_vectors([(lines, lines + WORDS)], FIRST + 2 * WORDS, 24, rng)
    cosines = vectors[FIRST : FIRST + WORDS] @ vectors[FIRST + WORDS :].T
    assert (cosines.argmax(axis=1) == np.arange(WORDS)).mean() > 0.9
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert len(np.unique(vectors, axis=0)) == len(vectors)
