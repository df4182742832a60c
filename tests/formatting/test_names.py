"""What a network is not shown. This one writes each word of its source as a hash sign."""

import re
from functools import cache

import numpy as np
import pytest

from tests.translation.copier import vocabulary
from tf_mumt.formatting.names import Known, NameScreen, mask_names, word_keys
from tf_mumt.formatting.operations import TEXT
from tf_mumt.formatting.texts import around_network
from tf_mumt.results import Candidate
from tf_mumt.text.pieces import PLACEHOLDERS

NAMED = ["Tavita", "Привет", "dog", "The", "trains", "Okonkwo"]
A = PLACEHOLDERS[0]


@cache
def known():
    keys = word_keys(TEXT.strings(["the dog, Hund; schneemann cœur"])).values
    return Known.of(vocabulary().with_known_words(np.unique(keys)))


def translate(text, known, pattern=r"[^\W\d_]+", written="x"):
    def network(lines):
        return [[Candidate(re.sub(pattern, written, line), 0, 1)] for line in lines]

    return around_network(NameScreen(known), ["dog", text], network)[1][0].text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Tavita Okonkwo sees the dog in Berlin.", "Tavita Okonkwo x x x x Berlin."),
        (f"The Hund, {A} Schneemänner and a cœur", f"x x, {A} x x x x"),
        ("a sign says привет, 你好 or Tromsø", "x x x привет, 你好 x Tromsø"),
        (", ".join(["Tavita"] * 18), ", ".join(["Tavita"] * 16 + ["x"] * 2)),
    ],
    ids=ascii,
)
def test_unseen_names_and_letters_come_through_unchanged(text, wanted):
    assert translate(text, known()) == wanted


def test_with_no_known_words_only_other_scripts_are_kept():
    assert translate("Tavita says привет in Tromsø", Known.of(vocabulary())) == "x x привет x x"


def test_a_dropped_name_goes_before_the_stop():
    assert translate("Tavita sees the dog!", known(), A, "") == "sees the dog Tavita!"


def test_the_quick_screen_passes_over_no_name():
    parts = [
        "The",
        "Hund",
        "Schneemänner",
        "Tavita",
        "dog",
        "É",
        "\u0301",
        "ø",
        "你",
        "7",
        "'",
        ",",
        A,
        *" " * 5,
    ]
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(parts, 4)).strip() or "a" for _ in range(3000)]
    letters = np.union1d(known().letters, [ord(each) for each in "äÉ\u0301你7'"])
    for each in (known(), known()._replace(letters=letters), known()._replace(words=None)):
        named = mask_names(TEXT, TEXT.strings(texts), each)[0] != TEXT.strings(texts)
        suspected = np.array(list(map(NameScreen(each).may_have_names, texts)))
        assert suspected[named].all()
        assert not suspected.all()
    assert not NameScreen(known()).may_have_names("The Hund and the dog")
