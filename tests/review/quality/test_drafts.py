"""Warnings and confidence, for outputs that the test dictates. The sample text is model-written."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from tests.smt.tables import phrase_model
from tf_mumt import MumtError, Translator
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.results import Hypothesis, Identification, Result
from tf_mumt.review.quality.drafts import drafts_of
from tf_mumt.review.quality.listed_lexicon import ListedLexicon
from tf_mumt.review.quality.phrase_lexicon import PhraseLexicon
from tf_mumt.review.quality.warnings import DraftWarning, Kind
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.pieces import PLACEHOLDERS

RELEASED = Path(__file__).parents[2] / "released" / "9060eaf"
NUMBERS = {"Two": "Zwei", "Four": "Vier", "Five": "Fünf", PLACEHOLDERS[0]: PLACEHOLDERS[0]}
NOUNS = {"dogs": "Hunde", "cats": "Katzen", "children": "Kinder", "women": "Frauen"}
VERBS = {"run": "rennen", "sleep": "schlafen", "play": "spielen", "run not": "rennen nicht"}


@pytest.fixture(scope="module")
def lexicon():
    """From English to German and back, and on to "xx", which is English again, by way of German."""
    verbs = VERBS | {f"{verb} not": f"{VERBS[verb]} nicht" for verb in ("sleep", "play")}
    rows = product(NUMBERS.items(), NOUNS.items(), verbs.items())
    pairs = [tuple(" ".join(side) + "." for side in zip(*row, strict=True)) for row in rows]
    there, back = phrase_model(pairs), phrase_model([pair[::-1] for pair in pairs])
    tables = {("en", "de"): there.table, ("de", "en"): back.table}
    tables |= {("xx", "de"): there.table, ("de", "xx"): back.table}
    routes = {direction: direction for direction in tables} | {
        ("en", "xx"): ("en", "de", "xx"),
        ("xx", "en"): ("xx", "de", "en"),
    }
    vocabularies = {"en": there.source, "de": there.target, "xx": there.source}
    models = {"en": back.models, "de": there.models, "xx": back.models}
    return PhraseLexicon(PhraseTranslator(there.letters, vocabularies, models, np.zeros(0), tables, routes))


def judged(lexicon, text, translation, score=-1.0, engine="network", to="de", source="en"):
    result = Result([Hypothesis(translation, score)], engine, source and Identification(source, 1.0))
    return drafts_of(lexicon, [text], [result], to, Orthographies())[0]


@pytest.mark.parametrize(
    ("text", "translation", "expected"),
    [
        ("Five dogs run.", "Vier Hunde rennen.", (Kind.NUMBER, ("Five",), ("Vier",))),
        ("15 dogs run.", "51 Hunde rennen.", (Kind.NUMBER, ("15",), ("51",))),
        ("Two cats sleep not.", "Zwei Katzen schlafen.", (Kind.MISSING, ("not",), ())),
        ("Two cats sleep.", "Zwei Katzen schlafen nicht.", (Kind.ADDED, (), ("nicht",))),
        ("Two dogs sleep.", "Zwei Hunde Hunde schlafen.", (Kind.REPEAT, (), ("Hunde",))),
        ("Two women sleep.", "Zwei Frauen schlafen, Frauen.", (Kind.REPEAT, (), ("Frauen",))),
        ("Two zebus sleep.", "Zwei zebus schlafen.", (Kind.UNSEEN, ("zebus",), ())),
        ("Two cats sleep.", "Two cats sleep.", (Kind.UNTRANSLATED, (), ())),
    ],
)
def test_a_fault_is_named_with_its_words(lexicon, text, translation, expected):
    assert DraftWarning(*expected) in judged(lexicon, text, translation).warnings


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("Five dogs run not.", "Fünf Hunde rennen nicht."),
        ("FIVE DOGS RUN.", "FÜNF HUNDE RENNEN."),
        (
            "<b>Five</b> chil\xaddren\nrun: https://example.org/x",
            "<b>Fünf</b> Kinder\nrennen: https://example.org/x",
        ),
        ("Two dogs, dogs run.", "Zwei Hunde, Hunde rennen."),
    ],
)
def test_a_right_translation_has_no_fault(lexicon, text, translation):
    assert {warning.kind for warning in judged(lexicon, text, translation).warnings} <= {Kind.DOUBTFUL}


def test_a_pivot_carries_the_checks(lexicon):
    assert (
        DraftWarning(Kind.MISSING, ("not",))
        in judged(lexicon, "Two cats run not.", "Two cats run.", to="xx").warnings
    )


@pytest.mark.parametrize("engine", ["network", "phrases", "auto"])
def test_confidence_follows_the_words_and_the_score_of_any_engine(lexicon, engine):
    right, wrong, low = (
        judged(lexicon, "Five dogs run.", translation, score, engine).confidence
        for translation, score in [
            ("Fünf Hunde rennen.", -1),
            ("Vier Katzen rennen.", -1),
            ("Fünf Hunde rennen.", -3),
        ]
    )
    assert 1 > right > max(wrong, low) > 0


@pytest.mark.parametrize(
    ("text", "translation", "kinds"),
    [
        ("A man walks his dog through the park.", "Ein Mann.", [Kind.SHORT]),
        ("dog", "Hund Hund Hund", [Kind.REPEAT, Kind.LONG]),
        ("A man walks his dog through the park.", "一个男人在公园里遛狗。", []),
        ("The woman who reads.", "Die Frau, die die liest.", []),
        ("water", "", [Kind.SHORT]),
    ],
)
def test_lengths_and_repeats_need_no_lexicon(text, translation, kinds):
    assert [warning.kind for warning in judged(None, text, translation).warnings] == kinds


@pytest.mark.parametrize("text", ["", " ", "42 🎉", "Zwei Hunde rennen."])
def test_what_needed_no_translation_is_sure(lexicon, text):
    assert judged(lexicon, text, text, source="de")[2:4] == (1, [])


def test_a_released_run_is_checked_by_its_word_list(tmp_path):
    listed = ListedLexicon(RELEASED / "run" / "lexicon.tsv")
    draft = judged(listed, "the dog sleeps on a table", "le chien dort une table", to="fr", source=None)
    assert draft.source_language == "en"
    assert "on" in draft.warnings[0].source_words
    (tmp_path / "lexicon.tsv").write_text("header\nen,fr,on,sur,1\n")
    with pytest.raises(MumtError, match="line 2"):
        ListedLexicon(tmp_path / "lexicon.tsv")


@pytest.mark.parametrize("engine", ["phrases", "network"])
def test_drafts_are_the_translations(translator, english, engine):
    texts = [*english[:4], "", "The zebu sleeps."]
    drafts = translator.drafts(texts, to="FR", engine=engine)
    assert [[draft[:2]] for draft in drafts] == translator.alternatives(texts, "fr", 1, engine=engine)
    assert all(0 < draft.confidence < 1 and draft.source_language == "en" for draft in drafts[:4])
    assert DraftWarning(Kind.UNSEEN, ("zebu",)) in drafts[-1].warnings


def test_plain_translation_does_not_read_the_lexicon(trained_run, english, monkeypatch):
    monkeypatch.setattr(PhraseLexicon, "__init__", None)
    assert Translator.load(trained_run).translate(english[:1], "fr", engine="phrases")[0]


def test_a_rare_word_that_was_matched_with_no_pairs_is_doubted_unless_it_is_a_cognate():
    pairs = [("not", "scheint"), ("guitar", "guitare")]
    there, back = (
        phrase_model(pairs, as_phrases=True),
        phrase_model([pair[::-1] for pair in pairs], as_phrases=True),
    )
    tables = {("en", "de"): there.table, ("de", "en"): back.table}
    sides = {"en": there.source, "de": there.target}, {"en": back.models, "de": there.models}
    phrases = PhraseTranslator(
        there.letters, *sides, np.zeros(0), tables, {direction: direction for direction in tables}
    )
    guessing = PhraseLexicon(replace(phrases, first_rare={("en", "de"): 0}))
    assert judged(PhraseLexicon(phrases), "guitar not", "guitare scheint").warnings == []
    assert judged(guessing, "guitar not", "guitare scheint").warnings == [
        DraftWarning(Kind.DOUBTFUL, ("not",))
    ]
