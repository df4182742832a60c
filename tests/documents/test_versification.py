import random

import pytest

from tf_mumt.documents.verses import Verse
from tf_mumt.documents.versification import match_verses


def texts(count, seed=0):
    """Made-up verses, and a relative's translations of them."""
    chance = random.Random(seed)
    words = [
        ["".join(chance.choices("abcdefgh", k=5)) for _ in range(chance.randint(4, 40))] for _ in range(count)
    ]
    return [" ".join(each) for each in words], [" ".join(each).replace("a", "ä") for each in words]


def book(code, chapters):
    return [
        Verse(code, chapter, number, number, text)
        for chapter, verses in enumerate(chapters, 1)
        for number, text in enumerate(verses, 1)
    ]


@pytest.mark.parametrize("script", [0, 0x400], ids=["one script", "two scripts"])
@pytest.mark.parametrize(
    ("code", "change", "least", "chapters"),
    [
        ("JOL", lambda y: [y[:20], y[20:35], y[35:40], y[40:]], 60, [2, 3, 4]),
        ("PSA", lambda y: [y[:20], ["A song.", *y[20:40]], y[40:]], 58, [2]),
        ("MAT", lambda y: [y[:20], [*y[20:25], f"{y[25]} {y[26]}", *y[27:40]], y[40:]], 56, [2]),
        ("MRK", lambda y: [y[:20], y[20:30]], 30, []),
    ],
    ids=["a chapter divided", "a title as verse 1", "two verses as one", "half done"],
)
def test_the_right_verses_are_paired_or_none(code, change, least, chapters, script):
    x, y = texts(60)
    cipher = {letter: letter + script for letter in range(33, 256)}
    changed = [[text.translate(cipher) for text in verses] for verses in change(y)]
    pairs, renumbered = match_verses(book(code, [x[:20], x[20:40], x[40:]]), book(code, changed))
    assert all(one.text.replace("a", "ä").translate(cipher) == other.text for one, other in pairs)
    assert len(pairs) >= least and renumbered == [(code, chapter) for chapter in chapters]


def test_a_shift_that_nothing_shows_gives_no_pair():
    one, other = book("PSA", [["a" * 50] * 8]), book("PSA", [["b" * 50] * 9])
    assert match_verses(one, other) == ([], [("PSA", 1)])
