"""Markup and case go around an engine. This one looks words up, and may write them in any order."""

import random
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.samples import MARKED
from tests.translation.copier import config, vocabulary
from tf_mumt.results import Candidate
from tf_mumt.translation.engines import Engines
from tf_mumt.translation.translator import Translator

GERMAN = {"Two": "Zwei", "dogs": "Hunde", "see": "sehen", "the": "den", "train": "Zug", "cat": "weiße Katze"}
DOGS, HUNDE = "Two dogs see the train.", "Zwei Hunde sehen den Zug."


class Words:
    def __init__(self, lexicon, arrange):
        self.lexicon, self.arrange = lexicon, arrange

    def search(self, segments, *_):
        return [[self.translate(segment)] for segment in segments]

    def translate(self, segment):
        if self.arrange is None:
            return Candidate(segment, 0, 1)
        words = re.findall(r"[^\W\d_]+|\S", segment)
        stop = [len(words) - 1] * (words[-1] == ".")
        order = [*self.arrange(list(range(len(words) - len(stop)))), *stop]
        written = [(word, at) for at in order for word in self.lexicon.get(words[at], words[at]).split()]
        text = " ".join(word for word, _ in written).replace(" .", ".")
        return Candidate(text, 0, 1, [at for _, at in written])


def translate(text, arrange=list, lexicon=GERMAN, **options):
    engines = Engines(load_network=lambda: Words(lexicon, arrange))
    translator = Translator.from_engines(engines, vocabulary(), config())
    return translator.translate(["<i>Two</i>", text, "dogs"], "same", **options)[1]


@pytest.mark.parametrize("text", MARKED, ids=lambda text: ascii(text[:20]))
def test_what_an_engine_copies_keeps_its_markup_exactly(text):
    assert translate(text, None) == translate(text, source="same") == text


@pytest.mark.parametrize(
    "frame",
    [
        *(
            f"{marker} {{}}"
            for marker in [
                "-",
                "*",
                "•",
                "1.",
                "12)",
                "(a)",
                "iv.",
                "##",
                ">>",
                "[x]",
                "①",
                "1.2.3",
                "//",
                "٣.",
            ]
        ),
        *(
            "\t\t{}",
            "  - [ ] {}",
            "一、{}",
            "1.{}",
            "((3) {})",
            "“1. {}”",
            "2 - {}",
            "➔ {}",
            "“{}”",
            "„{}“",
            "« {} »",
            "'{}'",
            "「{}」",
            "({})",
            "**{}**",
            "\u200f{}",
        ),
        *("a.) {}", "1.- {}", "2/ {}", "§ 3 {}", "{{{}}}", "| {} |", "/* {} */", '"""{}"""'),
        *("&quot;{}&quot;", "{{\\an8}}{}", "<v Ana>{}", "<![CDATA[{}]]>"),
        *("{}[1][2] {}", "“{}”[1] {}", "{}¹ {}", "{}\\n", "{}\\n\\n{}", "{} :)"),
        *("<h1>{}</h1>", '<td class="a">- “{}”</td>', "\u2067{}\u2069", "<p>{}</p><p>{}</p>", "“{}” {}"),
    ],
    ids=ascii,
)
def test_what_stands_around_a_sentence_stays_there(frame):
    assert translate(frame.format(DOGS, DOGS), reversed) == frame.format(*["Zug den sehen Hunde Zwei."] * 2)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("<b>Two dogs</b> see <i>the cat</i>.", "<i>weiße Katze den</i> sehen <b>Hunde Zwei</b>."),
        (
            "<g1>Two <g2>dogs</g2></g1> see 12 <g3>kg</g3>.",
            "12 <g3>kg</g3> sehen <g1><g2>Hunde</g2> Zwei</g1>.",
        ),
        ("Two dogs<x1/> see <x2/> the train.", "Zug <x2/> den sehen Hunde<x1/> Zwei."),
        ("Two <code>the train</code> dogs see.", "sehen <code>the train</code> Hunde Zwei."),
        ("Two d<b>og</b>s see.", "sehen <b>Hunde</b> Zwei."),
        ("\x1b[1mTwo\x1b[0m [b]dogs[/b] **see**.", "**sehen** [b]Hunde[/b] \x1b[1mZwei\x1b[0m."),
        ("<b>Two dogs. Two</b> see.", "<b>Hunde Zwei. sehen Zwei</b>."),
    ],
    ids=ascii,
)
def test_tags_follow_their_words(text, wanted):
    assert translate(text, reversed) == wanted


def test_tags_follow_their_words_where_a_last_mark_is_put_back():
    assert translate("<b>Two</b> dogs see?", reversed, GERMAN | {"?": ""}) == "sehen Hunde <b>Zwei</b>?"


def element(children):
    return st.lists(children, max_size=4).map(lambda parts: f"<g>{' '.join(parts)}</g>")


@given(
    st.lists(
        st.recursive(st.sampled_from(["Two", "cat", "the", "see.", "7", "<x/>", "\n"]), element), max_size=12
    ),
    st.integers(),
)
def test_tags_come_back_once_and_nested_as_they_were_in_any_word_order(parts, seed):
    def parents(text):
        tree = ElementTree.fromstring(f"<all>{text}</all>")
        return sorted((child.get("n"), parent.get("n", "")) for parent in tree.iter() for child in parent)

    def shuffled(words):
        return random.Random(seed).sample(words, len(words))

    numbers = iter(range(10_000))
    text = re.sub("<[gx]", lambda tag: f'{tag[0]} n="{next(numbers)}"', " ".join(parts))
    result = translate(text, shuffled, GERMAN | {"the": ""})
    assert result.count("\n") == text.count("\n")
    assert (
        parents(result) == parents(text) if "\n" not in text else len(parents(result)) == len(parents(text))
    )


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (DOGS.upper(), HUNDE.upper()),
        ("TWO <b>CAT</b> %s", "ZWEI <b>WEISSE KATZE</b> %s"),
        ("Two Dogs See The Train", "Zwei Hunde Sehen Den Zug"),
        ("Two Dogs See the Train", "Zwei Hunde Sehen den Zug"),
        ("Two dogs see the ﬂag", "Zwei Hunde sehen den flag"),
        ("Two dogs see Smith", "Zwei Hunde sehen Smith"),
        ("Two do\xadgs\xa0see the\u202ftr\u200bain\u200e.", HUNDE),
    ],
    ids=ascii,
)
def test_case_and_invisible_characters_do_not_change_the_words(text, wanted):
    assert translate(text, lexicon=GERMAN | {"TWO": "?"}) == wanted
