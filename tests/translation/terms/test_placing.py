import json
import re
from pathlib import Path

import pytest

from tests.smt.tables import phrase_model, translator
from tf_mumt import Translator
from tf_mumt.cli import translate
from tf_mumt.cli.main import main
from tf_mumt.config.loading import parse_config
from tf_mumt.results import Hypothesis, Result
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.review.quality.warnings import DraftWarning, Kind
from tf_mumt.text.vocabulary import learn_vocabulary
from tf_mumt.translation.terms.glossary import Term
from tf_mumt.translation.terms.warnings import with_term_warnings

RELEASED_RUN = Path(__file__).parents[2] / "released" / "9060eaf" / "run"


class WordForWord:
    """Like an export, it knows nothing of terms. It drops "lost", and a field after "drop" goes to the end."""

    engines = ("network",)
    words = {
        "dog": "Hund",
        "cat": "Katze",
        "hound": "Hund",
        "the": "der",
        "The": "Der",
        "lost": "",
        "I": "我",
    }

    def search(self, texts, search):
        texts = (re.sub(r"drop (\{\w+\})(.*)", r"drop\2 \1", text) for text in texts)
        texts = (re.sub(r"\w+", lambda word: self.words.get(word[0], word[0]), text) for text in texts)
        return [Result([Hypothesis(" ".join(text.split()), -1.0)] * search.n, "network") for text in texts]


@pytest.fixture(scope="module")
def outside():
    return Translator(WordForWord(), ["en", "de"])


@pytest.mark.parametrize(
    ("text", "terms", "wanted"),
    [
        ("The dog runs.", {"dog": ["Dogge", "Hund"]}, "Der Hund runs."),
        ("The dog runs.", {"dog": ["Dogge", "Köter"]}, "Der Dogge runs."),
        ("The dog, the hound {term0}.", {"hound": "Dogge"}, "Der Hund, der Dogge {term0}."),
        ("The dog, the dog.", {"dog": "Dogge"}, "Der Dogge, der Dogge."),
        ("Lost <b>lost</b>.", {"lost": "weg"}, "Weg <b>weg</b>."),
        ("Phone rings.", {"phone": "iPhone"}, "iPhone rings."),
        ("THE CAT", {"cat": "Straße"}, "THE STRASSE"),
        ("I lost", {"lost": "输了"}, "我输了"),
        ("The cat saw Windows 11.", {"Windows 11": r"W\1 elf", "cat": "Hund"}, r"Der Hund saw W\1 elf."),
    ],
)
def test_a_model_that_knows_no_terms_gets_them_from_outside(outside, text, terms, wanted):
    assert outside.translate(["", text, "cow"], "de", terms=terms) == ["", wanted, "cow"]
    assert Kind.TERM not in [each.kind for each in outside.drafts([text], "de", terms=terms)[0].warnings]


def test_a_term_with_no_place_is_reported_and_not_tacked_on(outside, tmp_path, monkeypatch, capfd):
    terms, lines = tmp_path / "terms.tsv", tmp_path / "lines.txt"
    terms.write_text("en\tde\nlost\tweg\ndog\tDogge\n", encoding="utf-8")
    lines.write_text("We drop lost things.\nThe dog runs.\n", encoding="utf-8")
    monkeypatch.setattr(translate, "load_translator", lambda model: outside)
    assert (
        main(["translate", str(RELEASED_RUN), str(lines), "--to", "de", "--terms", str(terms), "--json"]) == 0
    )
    out, err = capfd.readouterr()
    first, second = map(json.loads, out.splitlines())
    assert (first["translation"], second["translation"]) == ("We drop things.", "Der Dogge runs.")
    assert [first["warnings"][0][key] for key in ("kind", "source_words")] == ["term", ["lost"]]
    assert second["warnings"] == []
    assert err == "mumt: no place was found for lost → weg in 'We drop lost things.'\n"
    assert outside.translate(["The dog"], "de") == ["Der Hund"]

    (notice,) = outside.translate_file(lines, tmp_path / "out.txt", "de", terms=terms)
    assert "lost → weg" in notice


def test_phrases_force_a_term_through_markup_and_capitals():
    entries = [("the", "der"), ("the", "die"), ("dog", "Hund"), ("runs", "rennt"), ("here", "hier")]
    text = ["Hier rennt der Hund", "Der Hund rennt", "Hier rennt die Dogge", "Die Dogge rennt"] * 20
    vocabulary = learn_vocabulary([["The dog runs here, and the dog runs"] * 9], None)
    phrases = translator(phrase_model(entries, text, as_phrases=True), ("en", "de"))
    model = Translator.from_phrases(phrases, vocabulary, parse_config({"languages": ["en", "de"]}, Path()))
    texts = ["The <b>dog</b> runs.", "THE DOG RUNS", "Zebus runs.", "The dog"]
    terms = {"dog": "Dogge", "zebus": "zebu rind"}
    assert model.translate(texts, "de", source="en", terms=terms) == [
        "Die <b>Dogge</b> rennt.",
        "DIE DOGGE RENNT",
        "Zebu rind rennt.",
        "Die Dogge",
    ]
    (found,) = model.alternatives(texts[:1], "de", 3, source="en", terms=terms)
    assert ["Dogge" in each.text for each in found] == [True] * 3
    assert model.translate(["The dog"], "de", source="de", terms=terms) == ["The dog"]


def test_the_words_of_a_placed_term_get_no_warning_for_being_unknown():
    warnings = [DraftWarning(Kind.UNSEEN, ("Zebus", "gnus")), DraftWarning(Kind.ADDED, (), ("Rinder",))]
    draft = with_term_warnings(
        Draft("Rinder, gnus", -1.0, 0.5, warnings, []), [Term(0, 5, "Zebus", ("Rinder",))], []
    )
    assert draft.warnings == [DraftWarning(Kind.UNSEEN, ("gnus",))]
