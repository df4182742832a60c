import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.smt.tables import phrase_model, translate
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tokenizer import alphabet, to_codes, to_text, tokenize
from tf_mumt.smt.monolingual.words import Words


def tokens_of(*lines):
    codes = to_codes(lines)
    tokens = tokenize(NUMPY, alphabet(), codes)
    return [to_text(codes[start:end]) for start, end in zip(tokens.starts, tokens.ends, strict=True)]


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("l'homme isn't T-Shirt.", "l' homme isn 't T - Shirt ."),
        ("bw’okulonda 'a'", "bw’ okulonda ' a '"),
        ("我们ฉัน हिन्दी می\u200cروم", "我 们 ฉั น हिन्दी می\u200cروم"),
    ],
)
def test_words_are_split_alike_in_every_script(line, tokens):
    assert tokens_of(line) == ["\n", *tokens.split(), "\n"]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]))))
def test_splitting_loses_nothing_but_spaces(lines):
    assert "".join(token.strip() or "\n" * (token == "\n") for token in tokens_of(*lines)) == "\n".join(
        ["", *("".join(line.split()) for line in lines), ""]
    )


@pytest.mark.parametrize(
    "line",
    ["l'homme (un ami) dort, Paris aussi.", 'the man\'s "t-shirt" is red!', "我们看见一只狗。", "ฉันเห็น สุนัข"],
)
def test_spacing_comes_through_whether_words_are_known_or_copied(line):
    assert translate(phrase_model([(line, line)] * 3), line, "") == [line, ""]
    assert translate(phrase_model([("x", "y")]), line) == [line]


def test_a_word_is_read_in_its_usual_case_but_for_a_casing_of_its_own():
    words = Words.of(["Der Hund sieht sie.", "Dort sieht der Hund Sie an.", "Er sieht sie und Sie."] * 3)
    spelt = [words.spellings[word] for word in words.encode(["Der HUND sieht Sie und sie"])[1:-1]]
    assert spelt == ["der", "Hund", "sieht", "Sie", "und", "sie"]


def test_a_language_with_a_dotless_i_keeps_the_dot_on_its_capital():
    table = phrase_model([("good", "iyi"), ("light", "ışık")], ["Bu iyi ışık."] * 9, True)
    assert translate(table, "Good light", "Light") == ["İyi ışık", "Işık"]


def test_a_sentence_opens_with_a_capital_only_if_its_source_does():
    table = phrase_model(
        [("a dog", "ein Hund"), ("runs", "läuft"), (" .", " .")], ["Dort läuft ein Hund."] * 9, True
    )
    assert translate(table, "A dog runs", "a dog runs") == ["Ein Hund läuft", "ein Hund läuft"]
