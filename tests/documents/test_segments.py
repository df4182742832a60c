"""What becomes of inline codes, whatever a translator does to their tags."""

import pytest

from tests.documents.translators import texts, translated

GIRL = "<p><b>A little girl</b> sits on <a href=x>the <i>old</i> bench</a> today.</p>"


def test_a_translator_sees_one_line_without_the_codes_around_it():
    assert texts("html", "<p>\n <b><img> A <i>big </i>\n dog<sup>1</sup> runs.</b><img></p><p>42</p>") == [
        "A <g1>big</g1> dog<x2/> runs."
    ]


def test_a_pair_within_a_word_grows_to_hold_it():
    assert texts("html", "Two <a>dog</a>s are un<b>believ</b>able") == [
        "Two <g1>dogs</g1> are <g2>unbelievable</g2>"
    ]


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (
            "Auf <g2>der <g3>alten</g3> Bank</g2> sitzt<g1> ein Mädchen </g1>.",
            "Auf <a href=x>der <i>alten</i> Bank</a> sitzt <b>ein Mädchen</b> .",
        ),
        (
            "Ein Mädchen sitzt auf der alten Bank heute.",
            "<b>Ein Mädchen</b> sitzt auf <a href=x>der <i>alten</i> Bank</a> heute.",
        ),
        (
            "Auf <g2>der <g3>alten</g3> Bank</g2> sitzt <g1>sie</g1> <x7/><g1>da.",
            "Auf <a href=x>der <i>alten</i> Bank</a> sitzt <b>sie</b> da.",
        ),
        (
            "<g1></g1>Sie sitzt auf <g2>der <g3>alten</g3> Bank</g2>.",
            "<b>Sie</b> sitzt auf <a href=x>der <i>alten</i> Bank</a>.",
        ),
        ("<g1></g1> .", GIRL[3:-4]),
        ("", GIRL[3:-4]),
    ],
    ids=["moved", "dropped", "invented", "emptied", "no words", "nothing"],
)
def test_codes_come_back_once_and_nested(draft, expected):
    assert translated("html", GIRL, lambda _: draft) == f"<p>{expected}</p>"


def test_text_that_looks_like_a_tag_stays_text():
    page = "Type &lt;g1&gt; and &lt;x2/&gt; <b>now</b>"
    assert texts("html", page) == ["Type <x1/> and <x2/> <g3>now</g3>"]
    assert (
        translated("html", page, lambda _: "<x2/> <g3>a</g3> <x1/> <i>")
        == "&lt;x2/&gt; <b>a</b> &lt;g1&gt; &lt;i&gt;"
    )


def test_a_note_stays_against_its_word_and_out_of_pairs():
    verse = "\\v 1 A man\\f + \\ft 7\\f* sees \\nd a dog\\nd* run"
    assert translated("usfm", verse, lambda _: "Er <x1/> sieht <g2>ihn</g2>") == (
        "\\v 1 Er\\f + \\ft 7\\f* sieht \\nd ihn\\nd*"
    )
    assert translated("usfm", verse, lambda _: "Er <g2>sieht<x1/> ihn</g2> da") == (
        "\\v 1 Er \\nd sieht ihn\\nd*\\f + \\ft 7\\f* da"
    )
