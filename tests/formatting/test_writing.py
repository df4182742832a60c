import unicodedata
from functools import cache
from pathlib import Path

import pytest

from tests.formatting.written import BY_TAG, COPIED, orthographies
from tf_mumt.config.loading import parse_config
from tf_mumt.data.orthography.learning import learn_orthography
from tf_mumt.errors import ModelError
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.results import Candidate
from tf_mumt.runs.translation_memory import Correction, TranslationMemory
from tf_mumt.text.sentences import split_sentences
from tf_mumt.text.spans import PLACEHOLDERS
from tf_mumt.text.stand_ins import STAND_INS
from tf_mumt.text.vocabulary import learn_vocabulary
from tf_mumt.translation.engines import Engines
from tf_mumt.translation.translator import Translator


class Copier:
    def __init__(self):
        self.segments = []

    def search(self, segments, *settings):
        self.segments += segments
        return [[Candidate(segment, -1.0, 1)] for segment in segments]


@cache
def vocabulary():
    letters = "abcdefghijklmnopqrstuvwxyzı" + "".join(STAND_INS.values())
    return learn_vocabulary([[f"{letters} {letters.upper()} Kız ve iki kız"] * 3], None)


def translator(network, stored=True):
    known = orthographies().stored_in(vocabulary()) if stored else vocabulary()
    return Translator.from_engines(
        Engines(lambda: network), known, parse_config({"languages": list(BY_TAG)}, Path())
    )


def segments(text, source):
    """As the engine reads them, with a # for each span and a 0 for each mark that is a letter."""
    translator(network := Copier()).translate([text], "de", source=source)
    shown = dict.fromkeys(PLACEHOLDERS, "#") | dict.fromkeys(STAND_INS.values(), "0")
    return [segment.translate(str.maketrans(shown)) for segment in network.segments]


@pytest.mark.parametrize(("source", "to", "text", "wanted"), COPIED)
def test_output_follows_the_writing_of_its_target(source, to, text, wanted):
    assert translator(Copier()).translate([text], to, source=source) == [wanted]


def test_a_language_that_groups_thousands_in_two_ways_is_read_in_both():
    spanish = learn_orthography("es", ["Hay 1\xa0500 perros y 2,5 kilos."] * 9)
    both = Orthographies({"es": spanish, "en": BY_TAG["en"]})
    assert both.to_translate(["hay 360.000 o 1\xa0500"], "es", "en") == ["hay 360,000 o 1,500"]


def test_a_model_with_no_orthography_converts_nothing():
    text = 'He pays "1,500" for ३ dogs.'
    assert translator(Copier(), stored=False).translate([text], "de", source="en") == [text]


def test_a_text_in_the_target_language_stays_as_it_is():
    text = 'Lʼenfant "pays" 1,500.'
    assert translator(Copier()).translate([text], "en", source="en") == [text]


@pytest.mark.parametrize(
    ("source", "text", "wanted"),
    [
        ("qaa", "3ouge cha3t at 10:30 in 2024, mp3 x.org/a3b {a3b}", ["0ouge cha0t at # in #, # # #"]),
        ("qaa", "'a ba’a wa'", ["0a ba0a wa0"]),
        ("qaa", "l'ami dit: cha:t", ["l'ami dit: cha0t"]),
        ("qaa", "aba!a ave! Ana. !hat ave!", ["aba0a ave0 Ana.", "0hat ave!"]),
        ("qaa", unicodedata.normalize("NFD", "thé3 tu3"), ["thé0 #"]),
        ("qaa", "one dog:: two dogs::", ["one dog꛳", "two dogs꛳"]),
        ("qaa", "CHA3T NOI3E", ["Cha0t noi0e"]),
        ("hi", "Kutta hai | Admi hai |", ["Kutta hai ।", "Admi hai ।"]),
        ("tr", "VE KIZ İKİ", ["Ve kız iki"]),
        ("en", "cha3t A4 mp3 21st 19th", ["# # # # #th"]),
    ],
)
def test_the_engines_read_words_and_sentences_as_the_language_writes_them(source, text, wanted):
    assert sorted(segments(text, source)) == sorted(wanted)


def test_terms_the_memory_and_warnings_read_the_orthography():
    own = translator(Copier())
    terms = {"cha": "tea", "ba'a": "sheep", "kız": "girl"}
    assert own.translate(["cha:t cha ba’a"], "de", source="qaa", terms=terms) == ["chat tea sheep"]
    assert own.translate(["bu KIZ"], "de", source="tr", terms=terms) == ["bu girl"]
    assert own.translate(["a cat"], "qaa", source="en", terms={"cat": "cha3t"}) == ["a cha3t"]
    untranslated, converted = own.drafts(["cha3t noi3e", "pay ३"], "en", source="qaa")
    assert untranslated.confidence < 1 and untranslated.warnings[0].kind == "untranslated"
    assert converted.text == "pay 3" and not converted.warnings
    own.memory = TranslationMemory([Correction("qaa", "en", "ba'a !hat::", "A sheep.")])
    assert own.translate(["baʼa !hat:: dog::"], "en", source="qaa") == ["A sheep. dog."]


def test_a_corpus_is_split_at_typed_stops_and_not_within_words():
    assert split_sentences("aba!a dog:: two dogs::") == ["aba!a dog::", "two dogs::"]
    assert split_sentences("Home | About") == ["Home | About"]


def test_a_later_or_damaged_orthography_is_refused():
    stored = orthographies().as_bytes()
    with pytest.raises(ModelError, match="Upgrade"):
        Orthographies.parse(stored.replace(b'"format": 1', b'"format": 2'))
    with pytest.raises(ModelError, match="damaged"):
        Orthographies.parse(stored[:100])
