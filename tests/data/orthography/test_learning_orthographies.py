"""What is learnt from a language's text, here model-written sentences in invented words."""

import random
import re
from functools import cache
from pathlib import Path

import pytest

from tf_mumt.config.loading import parse_config
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.data.orthography.learning import learn_orthography, overruled
from tf_mumt.errors import ConfigError
from tf_mumt.text.orthography import Orthography, Places


@cache
def sentences():
    rng = random.Random(1)
    words = [
        "".join(rng.choice("bkmrst") + rng.choice("aeiou") for _ in range(3)) + rng.choice("rnn")
        for _ in range(300)
    ]
    return [" ".join(rng.choices(words, k=8)).capitalize() + "." for _ in range(400)]


def learnt(change, tag="qaa"):
    return learn_orthography(tag, [change(line) for line in sentences()])


def with_text(text, tag="qaa"):
    return learnt(lambda line: f"{line[:-1]} {text} {line.lower()}", tag)


@pytest.mark.parametrize("mark", "3'!|=@?ʻ·")
def test_a_mark_for_a_consonant_is_a_letter_wherever_it_stands(mark):
    found = learnt(lambda line: line.replace("r", mark))
    assert found.letters == {mark: Places(first=True, inside=True, last_after="aeiou")}


def test_a_mark_of_tone_or_length_is_a_letter_only_where_the_text_has_it():
    assert learnt(lambda line: line.replace("a", "a:")).letters == {":": Places(inside=True)}
    assert learnt(lambda line: re.sub(r"n\b", "n²", line)).letters == {"²": Places(last_after="n")}


@pytest.mark.parametrize(
    "pattern", [r"l'\1", r"\1's", r"\1:", r"'\1'", r"\1/\1", r"\1 mp3 A4 3rd", r"\1 @u\1", r"\1!"]
)
def test_punctuation_clitics_codes_and_handles_are_no_letters(pattern):
    assert not learnt(lambda line: re.sub(r"(?<= )(\w+)", pattern, line, count=1)).letters


def test_an_apostrophe_may_be_a_letter_and_part_a_clitic():
    found = learnt(lambda line: line.replace("r", "'").replace(" k", " l'k", 1))
    assert list(found.letters) == ["'"] and found.clitics == ("l'",)


def test_look_alikes_are_one_letter_unless_they_follow_different_letters():
    rng = random.Random(1)
    mixed = learnt(lambda line: line.replace("r", rng.choice("’’’'ʼ")))
    assert list(mixed.letters) == ["’"] and set(mixed.apostrophes[1:]) >= set("'ʼ`")
    assert set(learnt(lambda line: line.replace("or", "oʻ").replace("as", "aʼ")).letters) == set("ʻʼ")


@pytest.mark.parametrize("stop", ["::", "፡፡", "|", "।", "//"])
def test_the_usual_stop_is_learnt(stop):
    assert learnt(lambda line: line.replace(".", stop)).stops[0] == stop


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("« ma “ba” ka » « ta »", {"quotes": ("« ", " »", "“", "”")}),
        ("<<ma <ba> ka>>", {"quotes": ("<<", ">>", "<", ">")}),
        ("»ma ka«", {"quotes": ("»", "«", "›", "‹")}),
        ("1.500 ba 2,5", {"decimal": ",", "thousands": "."}),
        ("1'500 ba 12.75", {"decimal": ".", "thousands": "'"}),
        ("१२ ba ३", {"digits": "०१२३४५६७८९"}),
        ("kızıl", {"dotted_i": True}),
        ("שלום " * 30, {"direction": "rtl"}),
    ],
)
def test_the_text_prevails_over_cldr(text, fields):
    assert with_text(text, "en").model_dump(include=set(fields)) == fields


def test_cldr_serves_where_the_text_does_not_tell():
    german, unknown = (with_text("10.30", tag) for tag in ("de", "qaa"))
    assert (german.decimal, german.thousands, german.quotes[:2]) == (",", ".", ("„", "“"))
    assert learn_orthography("fa", ["سلام"]).digits[3] == "۳" and learn_orthography("tr", ["ev"]).dotted_i
    assert unknown == Orthography()


def overruling(**settings):
    config = parse_config({"languages": ["en", "gbk"], "data": {"orthography": {"gbk": settings}}}, Path())
    return overruled(
        Orthography(letters={"!": Places(first=True)}, decimal=".", thousands=","), config, "gbk"
    )


def test_the_config_overrules_what_it_names():
    found = overruling(letters="'7:", decimal=",", quotes=["«", "»"], stops="|")
    assert list(found.letters) == ["'", "7", ":"] and not found.letters[":"].last_after
    assert (found.thousands, found.quotes, found.stops) == (".", ("«", "»", "«", "»"), ("|",))
    assert not overruling(decimal="").thousands
    assert not overruling(letters="").letters and list(overruling(letters=7).letters) == ["7"]


@pytest.mark.parametrize(
    "settings", [{"letters": "<"}, {"digits": "123"}, {"quotes": ["«"]}, {"decimal": ",", "thousands": ","}]
)
def test_a_setting_that_cannot_hold_is_refused_by_name(settings):
    with pytest.raises(ConfigError, match="data.orthography.gbk"):
        overruling(**settings)


def test_a_bar_that_is_a_letter_parts_no_choices_in_a_word_list(tmp_path):
    (tmp_path / "naq").write_text("\n".join(sentences()).replace("r", "|"))
    (tmp_path / "en").write_text("A dog runs.\n")
    (tmp_path / "words.tsv").write_text("en\tnaq\ndog\t|aba|a; kubo\n")
    data = {"monolingual": {"en": "en", "naq": "naq"}, "dictionaries": "words.tsv"}
    inspection = inspect_corpora(parse_config({"languages": ["en", "naq"], "data": data}, tmp_path))
    assert inspection.dictionaries["en", "naq"] == [("dog", "|aba|a"), ("dog", "kubo")]


@pytest.mark.parametrize(("old", "new", "wanted"), [("a", "a3", {"3": ""}), ("r", "3", {"3": "r"})])
def test_pairs_show_how_other_languages_write_a_mark_in_names(old, new, wanted):
    pairs = [(line.replace(old, new), line) for line in sentences()]
    lines = [line for line, _ in pairs]
    assert learn_orthography("qaa", lines, pairs).in_names == wanted
    assert not learn_orthography("qaa", lines, list(zip(lines, lines, strict=True))).in_names


def test_translations_decide_which_apostrophe_and_quotation_marks_are_usual():
    pairs = [(f'"l\'{line}"', "") for line in sentences()[:50]]
    found = learn_orthography("qaa", [f"“l’{line}”" for line in sentences()] + [x for x, _ in pairs], pairs)
    assert found.apostrophes[:2] == "'’" and found.quotes[:2] == ('"', '"')
