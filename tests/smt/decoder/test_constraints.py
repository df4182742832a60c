import pytest

from tests.smt.tables import phrase_model, translator
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.smt.estimation.features import FROM_PAIRS

ENTRIES = [("le", "der"), ("le", "die"), ("chien", "Hund"), ("chat", "Katze"), ("noir", "schwarze")]
TEXT = ["der Hund", "die Katze", "der schwarze Hund", "die schwarze Dogge"] * 20


@pytest.fixture(scope="module")
def phrases():
    return translator(phrase_model([*ENTRIES, ("le chien", "der Hund")], TEXT, as_phrases=True))


def forced(phrases, line, terms, n=1):
    constraints = [Constraint(line.index(each), line.index(each) + len(each), terms[each]) for each in terms]
    return phrases.alternatives(["le chat", line], "a", "b", 4, n, [[], constraints])


@pytest.mark.parametrize(
    ("line", "terms", "wanted"),
    [
        ("le chien noir", {"chien": ["Dogge"]}, "die schwarze Dogge"),  # the article and the order follow
        ("le chien noir", {"chien": ["Köter", "Dogge"]}, "die schwarze Dogge"),
        ("chien", {"chien": ["Köter", "Töle"]}, "Köter"),
        ("chien", {"chien": ["wau-wau (x)"]}, "wau-wau (x)"),
        ("le chien", {"chien": ["HUND"]}, "der HUND"),
        ("le a b c d e f g", {"a b c d e f g": ["Katze"]}, "die Katze"),
        ("le zzz", {"zzz": ["Katze b c d e f g h"]}, "die Katze b c d e f g h"),
        ("chien chat", {"chien": ["犬"], "chat": ["猫咪"]}, "犬猫咪"),
        ("le chien", {"chi": ["Katze"]}, "der Hund"),
    ],
)
def test_a_term_gets_its_target_as_spelt_and_the_rest_fits_it(phrases, line, terms, wanted):
    assert forced(phrases, line, terms).texts == [["die Katze"], [wanted]]


def test_an_unseen_target_leaves_the_words_around_it_as_they_were(phrases):
    assert forced(phrases, "le chien", {"chien": ["Köter"]}).texts[1] == ["der Köter"]
    assert forced(phrases, "le chat", {"chat": ["Mieze"]}).texts[1] == ["die Mieze"]


def test_every_alternative_has_the_term_which_is_linked_to_its_source(phrases):
    found = forced(phrases, "le chien noir", {"chien": ["Dogge"]}, 6)
    assert len(set(found.texts[1])) == 6 and all("Dogge" in text for text in found.texts[1])
    assert found.links[1][0] == [0, 2, 1]


def test_a_term_that_the_translation_has_anyway_changes_nothing(english_french, read):
    phrases = translator(english_french.weighed(FROM_PAIRS)[0])
    lines = [line for line in read("val.en") if " dog " in line][:10]
    free = phrases.alternatives(lines, "a", "b", 4).texts
    terms = [[Constraint(line.index(" dog ") + 1, line.index(" dog ") + 4, ["chien"])] for line in lines]
    assert lines and all(" chien" in text for (text,) in free)
    assert phrases.alternatives(lines, "a", "b", 4, 1, terms).texts == free
