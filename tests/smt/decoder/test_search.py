import subprocess
import sys

import numpy as np
import pytest

from tests.smt.tables import phrase_model, translate
from tf_mumt.smt.batches import texts_of, translate_lines
from tf_mumt.smt.decoder import phrase_model as decoder
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.decoder.tables import SCORE_STEPS
from tf_mumt.smt.decoder.tokenizer import to_codes
from tf_mumt.smt.estimation.features import FROM_PAIRS
from tf_mumt.smt.estimation.tuning import features_of
from tf_mumt.smt.monolingual.compiled_operations import COMPILED
from tf_mumt.text.pieces import NUMBER_MARKS, PLACEHOLDERS

ONE, TWO = PLACEHOLDERS[:2]


def test_the_language_model_chooses_forms_and_mends_word_order():
    entries = [("le", "der"), ("le", "die"), ("chien", "Hund"), ("chat", "Katze"), ("noir", "schwarze")]
    table = phrase_model(entries, ["der Hund", "die Katze", "der schwarze Hund"] * 20, as_phrases=True)
    assert translate(table, "le chat", "le chien noir") == ["die Katze", "der schwarze Hund"]


def test_a_word_moves_past_several_others():
    entries = [
        (word, word.upper()[::-1].lower() + "o") for word in ("he", "has", "seen", "the", "old", "dog")
    ]
    wanted = "eho saho ehto dloo godo neeso"
    assert translate(phrase_model(entries, [wanted] * 30, as_phrases=True), "he has seen the old dog") == [
        wanted
    ]


def test_an_unseen_word_is_another_form_or_a_compound_or_is_copied():
    entries = [("tennis", "tenis"), ("spieler", "jugador"), ("garten", "jardín"), ("okulonda", "votar")]
    table = phrase_model([*entries, ("Maria", "Maria")] * 3, ["tenis jugador", "el Maria"], as_phrases=True)
    words = ["gartens", "tennisspieler", "tennisspielerin", "ebulonda", "baumwolle", "x Gartner", "x Mariana"]
    assert translate(table, *words[:2], *words[3:]) == ["jardín", "tenis jugador", "votar", *words[4:]]
    assert translate(table, "x iGarten") == ["x iGarten"]


def test_each_placeholder_comes_out_once_and_in_its_own_place():
    table = phrase_model(
        [(f"from {ONE} to {TWO}", f"von {ONE} bis {TWO}"), ("dogs", "hunde")], as_phrases=True
    )
    assert translate(table, f"from {TWO} to {ONE}", f"{ONE} dogs ({TWO})") == [
        f"von {TWO} bis {ONE}",
        f"{ONE} hunde ({TWO})",
    ]


def test_a_line_is_translated_the_same_alone_among_others_and_by_the_compiled_loops(english_french, read):
    table, lines = english_french.weighed(FROM_PAIRS)[0], [*read("val.en")[:12], "", "Zbyszek " * 60]
    together = translate(table, *lines)
    assert together == [translate(table, line)[0] for line in lines]
    assert together == translate_lines(table, lines, beam_of_width(4), COMPILED)


def test_alternatives_come_best_first_and_score_the_sum_of_their_features(english_french, read):
    table, rows = english_french.weighed(FROM_PAIRS)
    lines = read("val.en")[:20]
    found = decoder.translate(NUMPY, table, to_codes(lines), beam_of_width(4), 5)
    assert texts_of(found)[::5] == translate(table, *lines)
    assert len(set(texts_of(found))) > 3 * len(lines)
    sums = (features_of(english_french, rows, found) @ FROM_PAIRS).reshape(-1, 5)
    scores = found.scores / SCORE_STEPS
    # The first word's history is the same for all, so the search leaves it out.
    assert np.ptp(sums[:, 0] - scores[:, 0]) < 0.6
    distinct = scores[:, 1:] != scores[:, :1]
    assert (np.diff(scores)[distinct] <= 0).all()
    assert np.median(np.abs(np.diff(sums) - np.diff(scores))) == pytest.approx(0, abs=0.1)


def test_translating_needs_numpy_alone():
    code = (
        "import sys, tf_mumt.smt.translator; assert not {'numba', 'scipy', 'tensorflow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_alternatives_are_distinct_combine_changes_and_end_with_the_best_when_there_are_no_more():
    forms = [("a", "one"), ("a", "eins"), ("b", "two"), ("b", "zwei"), *((word, word) for word in "xy")]
    table = phrase_model(forms, ["one x y two x y"] * 9 + ["eins zwei"], as_phrases=True)
    monotone = beam_of_width(4)._replace(distortion_limit=0)
    found = texts_of(decoder.translate(NUMPY, table, to_codes(["a x y b x y"]), monotone, 6))
    assert set(found[:4]) == {f"{a} x y {b} x y" for a in ("one", "eins") for b in ("two", "zwei")}
    assert found[4:] == [found[0]] * 2 == ["one x y two x y"] * 2


def test_a_question_mark_that_was_matched_with_a_word_is_copied():
    wrong = phrase_model([("who", "wer"), ("?", "Poster")], ["wer ? ein Poster"], as_phrases=True)
    assert translate(wrong, "who ?") == ["wer ?"]


def test_a_noun_agrees_with_a_marked_number():
    one, two = (ONE + NUMBER_MARKS[number] for number in "12")
    text = [f"{one} dom", f"{two} domaj", f"{ONE} domow"] * 20
    entries = [("house", noun) for noun in ("dom", "domaj", "domow")] + [
        (each, each) for each in (one, two, ONE)
    ]
    table = phrase_model(entries, text, as_phrases=True)
    assert translate(table, f"{one} house", f"{two} house", f"{ONE} house") == text[:3]
