import pysubs2
import pytest

from tests.documents.translators import SAMPLES, mangler, shout, texts, translated

SRT, VTT = ((SAMPLES / name).read_text() for name in ("film.srt", "film.vtt"))


def cues(*lines):
    return "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{line}\n\n" for n, line in enumerate(lines, 1))


def test_a_sentence_runs_over_cues_but_not_over_speakers_pauses_or_sounds():
    assert texts("subtitles", SRT) == [
        "Two dogs play in the snow, while a man in a <g1>red coat</g1> watches them from the old bridge.",
        "Who is there?",
        "A friend",
        "[door opens]",
        "Come in.",
    ]
    assert texts("subtitles", VTT) == ["Dogs & cats play in the <g1>deep</g1> snow", "We <x1/>sing <x2/>here"]


def test_only_the_words_of_webvtt_change():
    expected = VTT
    for word in ["Dogs", "cats play", "in the", "deep", "snow", "We ", "sing", "here"]:
        expected = expected.replace(word, word.upper())
    assert translated("subtitles", VTT, shout) == expected


@pytest.mark.parametrize(
    ("draft", "shares"),
    [
        ("Zwei Hunde, <g1>die da</g1> heute spielen.", ["Zwei Hunde,", "<i>die da</i> heute spielen."]),
        ("Die <g1>zwei Hunde spielen</g1> heute da.", ["Die <i>zwei Hunde</i>", "<i>spielen</i> heute da."]),
        ("<g1>Hunde</g1>", ["<i>Hunde</i>"] * 2),
        ("两只<g1>狗</g1>在雪中。", ["两只<i>狗</i>在", "雪中。"]),
    ],
    ids=["at a comma", "within a style", "one word", "no spaces"],
)
def test_a_translation_is_shared_out(draft, shares):
    assert translated("subtitles", cues("Two <i>dogs</i> play", "in the snow."), lambda _: draft) == cues(
        *shares
    )


def test_a_long_cue_gets_two_even_lines():
    line = " ".join(["Hund"] * 6)
    assert translated("subtitles", cues("A dog."), lambda _: f"{line} {line}") == cues(f"{line}\n{line}")


@pytest.mark.parametrize("text", [SRT, VTT.replace("<00:06.000>", "")], ids=["srt", "vtt"])
def test_pysubs2_finds_the_same_timings(text):
    before, after = map(pysubs2.SSAFile.from_string, (text, translated("subtitles", text, mangler(2))))
    assert [(cue.start, cue.end, True) for cue in before] == [
        (cue.start, cue.end, bool(cue.text)) for cue in after
    ]


@pytest.mark.parametrize(
    ("lines", "count"),
    [
        (["A dog runs in the snow", "Two women are dancing", "A boy jumps"], 3),
        (["a dog runs in the snow", "two women are dancing", "a boy jumps"], 3),
        (["A dog runs in the snow,", "Two women are dancing,", "A boy jumps"], 3),
        (["♪ A dog runs in the snow", "♪ two women are dancing."], 2),
        (["a dog runs...", "...in the snow"], 1),
        (["EXIT", "Come in."], 2),
        (["When I sing", "I am glad"], 2),
        (["狗在雪里跑", "两个女人在跳舞", "你好吗？"], 3),
        (["A man called", "Ann today.", "He saw Ann."], 2),
        (["When it snows,", "Ann runs."], 1),
        (["A MAN IN A SHIRT", "RIDES A BIKE."], 1),
        (["مردی با پیراهن قرمز", "دوچرخه می‌راند."], 1),
        (["Well...", "A boy jumps."], 2),
    ],
)
def test_a_cue_with_no_stop_runs_on_only_where_the_text_shows_it(lines, count):
    assert len(texts("subtitles", cues(*lines))) == count


@pytest.mark.parametrize(
    ("end", "start"), [("...", "..."), ("…", ""), (" ...", "… "), ("……", "……"), (" . . .", ". . . ")]
)
def test_a_sentence_carried_over_by_dots_is_whole_and_keeps_them(end, start):
    film = cues(f"<i>A man in a red shirt{end}</i>", f"{start}is riding a bike.")
    assert texts("subtitles", film) == ["A man in a red shirt is riding a bike."]
    assert translated("subtitles", film, shout) == cues(
        f"<i>A MAN IN A RED SHIRT{end}</i>", f"{start}IS RIDING A BIKE."
    )


def test_a_line_break_that_is_spelt_out_is_no_word():
    assert texts("subtitles", cues(r"A dog\Nruns <br>fast.")) == ["A dog runs fast."]


def test_webvtt_s_header_names_the_target():
    film = "WEBVTT\nLanguage: {}\n\n00:01.000 --> 00:02.000\n{}\n"
    assert translated("subtitles", film.format("en", "A dog"), shout) == film.format("de", "A DOG")
