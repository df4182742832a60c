"""What `Translator` does to text around the network."""

import subprocess
import sys
import unicodedata
from functools import cache

import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from tests.translation.copier import config, copier, vocabulary
from tf_mumt.errors import MumtError
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.pieces import FIRST_PLACEHOLDER, NUMBER_MARKS, RESERVED
from tf_mumt.text.segments import cut_into_segments
from tf_mumt.text.spans import find_spans, protect_row
from tf_mumt.translation.backends.network.tokenizer import Tokenizer
from tf_mumt.translation.limits import REQUEST_TEXTS, TEXT_BYTES


@cache
def tokenizer():
    return Tokenizer(vocabulary())


def cut(text, **model):
    settings = config(**model).model
    cutter = Cutter(vocabulary(), settings.max_length)
    return cut_into_segments(normalize_lines([text]), cutter, settings.split_sentences)


def segments(text, **model):
    return [segment.source for segment in cut(text, **model)]


def copy(text, to="same"):
    return copier().translate([text], to, beam=1)[0]


def test_a_paragraph_model_splits_only_what_does_not_fit_and_then_between_sentences():
    paragraph = "The dog runs, and one cat sleeps. A man walks. " * 20
    assert segments(paragraph, split_sentences=False, max_length=1024) == [paragraph.strip()]
    parts = segments(paragraph, split_sentences=False, max_length=64)
    assert len(parts) > 1 and all(part.endswith(".") for part in parts)


def test_a_long_sentence_is_cut_between_clauses_and_a_long_word_between_characters():
    assert all(part.endswith(",") for part in segments("one cat sees the dog and a man, " * 9, max_length=32))
    assert "".join(segments("猫犬鳥" * 50, max_length=32)) == "猫犬鳥" * 50


@given(
    st.lists(st.sampled_from([*"ab ,.\n猫é", "dog ", "7 ", "A man. ", "\U0001f389"]), max_size=200).map(
        "".join
    )
)
def test_every_segment_fits_the_model_and_nothing_is_lost(text):
    found = cut(text, max_length=32)
    ids, starts, lengths = tokenizer().encode_segments(tf.constant([each.text for each in found], tf.string))
    for segment, start, length in zip(found, starts.numpy(), lengths.numpy(), strict=True):
        marks = [piece for piece in ids.numpy()[start : start + length] if piece < RESERVED]
        assert 0 < length < 32
        assert marks == list(range(FIRST_PLACEHOLDER, RESERVED))[: len(segment.spans)]
    assert "".join("".join(segment.source for segment in found).split()) == "".join(text.split())


def test_the_network_reads_a_cut_sentence_in_the_pieces_of_the_whole():
    sentence = "catsleeps" * 20 + " 猫犬" * 30
    ids, starts, lengths = tokenizer().encode_segments(
        tf.constant([each.text for each in cut(sentence, max_length=16)])
    )
    parts = [ids.numpy()[start : start + length] for start, length in zip(starts, lengths, strict=True)]
    assert [piece for part in parts for piece in part] == vocabulary().encode_one(sentence)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n",
        "\none cat\n\n\ntwo dogs\n",
        "We won. \U0001f389 A train leaves.",
        "We won\U0001f389",
        "We won\n\U0001f389\nhi",
        "Pay 7114,55 for order 9000331.",
        "See https://example.org/red/house?id=7 today.",
        "The 3rd {a}{b} of <b>%s</b>, 1\u00a0000\u00a0km",
        "\u0645\u06cc\u200c\u0631\u0648\u0645",
        "他来了。她走了。",
        "An icon \ue003 and a bar \u2581 of its own",
        "a [/ b [bold]x",
        "Ту-154 at -5, 1½ m², localhost:8501/v1 &amp; spiegel.de",
        "Rooms " + ", ".join(map(str, range(100, 170))) + " are free.",
        ";".join(map(str, range(70))),
        "-" * 1000,
        ("A man walks. " * 400).strip(),
    ],
    ids=lambda text: ascii(text[:20]),
)
@pytest.mark.parametrize("beam", [1, 4])
def test_what_the_network_copies_comes_out_unchanged(text, beam):
    assert copier().translate(["hi", text, "bye"], "same", beam) == ["hi", text, "bye"]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("\ufeffone  cat \t\u00a0", "one cat"),
        ("cafe\u0301", "caf\u00e9"),
        ("one cat\r\n \t\r\ntwo dogs", "one cat\n\ntwo dogs"),
        ("a\u2028b\x85c\x0cd\re\x00f\x01g\x02h", "a b c d e f g h"),
        ("half \ud83c", "half ?"),
    ],
    ids=ascii,
)
def test_how_a_text_was_saved_does_not_matter(text, clean):
    assert copy(text) == clean


def test_spans_that_the_network_drops_are_appended():
    assert (
        copy("Pay 7 at www.example.org now. See {x}!", "forgets") == "Pay at now. 7 www.example.org See ! {x}"
    )


def test_spans_follow_their_placeholders_and_do_not_run_together():
    assert copy("a 12 or 34, me@example.org", "reversed") == "me@example.org 34 12"


def test_small_numbers_are_marked_for_the_model_and_come_out_as_they_were():
    text = "1 dog, 2 cats, 5 men, 12 kg, the 3rd and 4."
    (segment,) = cut(text)
    assert [each for each in segment.text if each in NUMBER_MARKS.values()] == [*map(NUMBER_MARKS.get, "12")]
    assert segment.text == protect_row((text,), mark_numbers=True)[0]
    assert segment.source == copy(text) == text


def test_a_segment_leaves_room_for_a_longer_translation():
    sentence = " ".join(["dog"] * 31)
    assert max(len(vocabulary().encode_one(part)) for part in segments(sentence, max_length=32)) <= 21


def test_the_source_stands_in_where_the_network_writes_nothing():
    assert copy("one cat", "reversed") == "one cat"


def test_text_without_letters_never_reaches_the_network():
    assert copier().alternatives(["* 42 *", ""], "reversed") == [[("* 42 *", 0.0)], [("", 0.0)]]


@given(st.text(st.characters(codec="utf-8") | st.sampled_from(list("\n .1A\U0001f389")), max_size=80))
def test_any_text_keeps_its_lines_and_spans(text):
    result = copy(text, "forgets")
    assert result.count("\n") == text.count("\n")
    assert all(span[0] in result for span in find_spans(normalize_lines([text])[0]))


def test_all_the_news_survives_the_tokenizer(shared_data):
    files = sorted((shared_data / "ntrex").glob("ntrex.*"))
    lines = [line for file in files for line in file.read_bytes().decode().split("\r\n")[:-1]]
    lines = normalize_lines(lines)
    assert any("\u200c" in line for line in lines)  # Persian spells with it
    ids, rows = tokenizer().encode(tf.constant(lines))
    results = tf.strings.unsorted_segment_join(tokenizer().spell(ids), rows, len(lines)).numpy()
    assert len(files) >= 14
    for line, result in zip(lines, results, strict=True):
        assert result.decode().split() == line.split()


def test_news_in_fourteen_languages_survives_translation(shared_data):
    files = sorted((shared_data / "ntrex").glob("ntrex.*"))
    lines = [line for file in files for line in file.read_bytes().decode().split("\r\n")[:-1:200]]
    results = copier(split_sentences=False, max_length=4096).translate(lines, "same", beam=1)
    assert len(files) >= 14
    assert [result.split() for result in results] == [
        unicodedata.normalize("NFC", line).split() for line in lines
    ]


def test_more_texts_than_one_request_holds_are_answered_in_order():
    texts = [f"dog {number}" for number in range(REQUEST_TEXTS + 50, 0, -1)]
    assert copier().translate(iter(texts), "same", beam=1) == texts
    assert copier().translate([], "same") == []


def test_a_language_is_known_however_it_is_spelt():
    assert {copy("cat", to) for to in ("pt_BR", "PT-br", "no")} == {"cat"}


def test_the_translator_and_the_console_import_no_tensorflow():
    code = (
        "import sys, tf_mumt, tf_mumt.cli.translate, tf_mumt.worker; tf_mumt.Translator\n"
        "sys.exit(bool({'tensorflow', 'keras'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["cat"], "xx"), "'xx'.*same, pt-br"),
        ((["cat", "é" * TEXT_BYTES], "same"), "index 1 has 131,072 bytes; the limit is 65,536"),
        ((["cat"], "same", 0), "beam .* from 1 to 16"),
        ((["cat"], "same", 4, 0), "batch_size"),
    ],
)
def test_a_bad_call_is_refused_with_its_cause(arguments, message):
    with pytest.raises(MumtError, match=message):
        copier().translate(*arguments)


def test_one_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match="list of texts"):
        copier().translate("cat", "same")
