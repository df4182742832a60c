import numpy as np
import pytest

from tf_mumt.bootstrap.induction import induce_lexicon
from tf_mumt.bootstrap.mining import mine
from tf_mumt.text.pieces import PLACEHOLDERS


def test_translations_hidden_in_unaligned_text_are_found_surest_first(demo_corpus):
    hidden, texts = {}, {}
    for tag in ("en", "de"):
        hidden[tag] = (demo_corpus / f"val.{tag}").read_text().splitlines()[:100]
        texts[tag] = (demo_corpus / f"mono.{tag}").read_text().splitlines()[:6000] + hidden[tag]
    lexicon = induce_lexicon(texts, {}, 1)
    a, b = lexicon.languages["en"], lexicon.languages["de"]
    rows = mine(a, b, lexicon.searches["en", "de"](a.text)[0], lexicon.searches["de", "en"](b.text)[0]).lines
    sides = (
        np.char.lower(side.write(side.text, []))[lines] for side, lines in zip((a, b), rows, strict=True)
    )
    found = list(zip(*sides, strict=True))
    wanted = set(zip(*map(np.char.lower, hidden.values()), strict=True))
    assert len(wanted & set(found)) > 60
    assert len(wanted & set(found[:50])) > 25


def test_a_line_left_untranslated_is_no_pair(demo_corpus):
    en, de = ((demo_corpus / f"mono.{tag}").read_text().splitlines()[:1500] for tag in ("en", "de"))
    lexicon = induce_lexicon({"en": en, "de": de + en[:150]}, {}, 1, mining_rounds=1)
    assert not [x for x, y in lexicon.mined["en", "de"] if x == y]


@pytest.mark.parametrize("lines", [[], ["Word"], [PLACEHOLDERS[0]], ["...", "a b " * 500]])
def test_the_least_text_can_be_mined(lines):
    lexicon = induce_lexicon({"a": lines, "b": ["Wort"]}, {}, 1, mining_rounds=1)
    assert all(lexicon.translate(["Word one", "a b"], "a", "b"))
