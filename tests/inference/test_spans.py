import pytest
import tensorflow as tf
from hypothesis import example, given
from hypothesis import strategies as st

from tf_mumt.export.saved_model.text_ops.pairs import protect_pairs
from tf_mumt.export.saved_model.text_ops.segments import fence_spans
from tf_mumt.export.saved_model.text_ops.strings import FENCE
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.spans import find_spans, protect_row

A, B, C = PLACEHOLDERS[:3]
FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"
CASES = {
    "Pay 7114,55 for order 9000331.": ["7114,55", "9000331"],
    "From 10:30 on 2024-01-05, 1\u202f000 of them, or ١٢٣.": ["10:30", "2024-01-05", "1\u202f000", "١٢٣"],
    "The 3rd A4 sheet, v2.1.": ["3", "A4", "v2.1"],
    "See https://example.org/red/house?id=7 today.": ["https://example.org/red/house?id=7"],
    "(Try www.example.de/a_(b), or example.com.)": ["www.example.de/a_(b)", "example.com"],
    "请看https://example.org/wiki/猫。好": ["https://example.org/wiki/猫"],
    "Write to josé.b+x@mail.example.org!": ["josé.b+x@mail.example.org"],
    "Hi {name}, {{ user.id }} ${x}": ["{name}", "{{ user.id }}", "${x}"],
    "Hi %s %1$d %(n)s %.2f": ["%s", "%1$d", "%(n)s", "%.2f"],
    'A <a href="x y">dog</a><br/>': ['<a href="x y">', "</a>", "<br/>"],
    f"We won \U0001f389\U0001f3fd {FAMILY}": ["\U0001f389\U0001f3fd", FAMILY],
    "I \u2764\ufe0f 1\ufe0f\u20e3": ["\u2764\ufe0f", "1\ufe0f\u20e3"],
    "Fully 50% sure that a < b, e.g. here.Then more": ["50"],
    "From -5 or −0.5 to .5, call +49 30": ["-5", "−0.5", ".5", "+49", "30"],
    "Covid-19, Ту-154, ב-2019, été.3 - 4, 气温-5度": ["19", "154", "2019", "3", "4", "-5"],
    "Add 1½ or ¼ of 10⁻³ m², 14½-13½": ["1½", "¼", "10⁻³", "²", "14½-13½"],
    "On spiegel.de, bbc.co.uk or münchen.de.": ["spiegel.de", "bbc.co.uk", "münchen.de"],
    "See https://例え.jp/x or www.例え.jp.": ["https://例え.jp/x", "www.例え.jp"],
    'Get http://a.org/?q={"b":1}&c=x^2.': ['http://a.org/?q={"b":1}&c=x^2'],
    "Use mailto:a@b.org?subject=hi.": ["mailto:a@b.org?subject=hi"],
    "At localhost:8501/v1/models, 127.0.0.1:80/a": ["localhost:8501/v1/models", "127.0.0.1:80/a"],
    "Hi %zu %hd %p %% &amp; &#39;": ["%zu", "%hd", "%p", "%%", "&amp;", "&#39;"],
    "I left.it is R&D; the localhost, z.B. here.Delays": [],
    f"An icon {B} of its own": [B],
}
FRAGMENTS = [
    *"ab1 2.,/:@%{}<>-é猫s+²^",
    ".de",
    "mailto:",
    "localhost",
    "&amp;",
    "www.",
    "http://",
    ".com",
    "\U0001f389",
    "\u200d",
    "\ufe0f",
    A,
    "7 ",
    " 12 ",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join)
in_graph = tf.function(protect_pairs, input_signature=[tf.TensorSpec([None], tf.string)] * 2, autograph=False)


@pytest.mark.parametrize(("text", "spans"), CASES.items())
def test_spans_are_found_whole_and_without_the_punctuation_around_them(text, spans):
    assert [span[0] for span in find_spans(text)] == spans


@example(list(CASES))
@given(st.lists(TEXTS, min_size=8, max_size=8))
def test_training_and_the_graph_find_the_same_spans(texts):
    for text, fenced in zip(texts, fence_spans(texts).numpy(), strict=True):
        assert fenced.decode().replace(FENCE, "") == text
        assert fenced.decode().split(FENCE)[1::2] == [span[0] for span in find_spans(text)]


def test_a_pair_shares_placeholders_and_keeps_unmatched_spans_literal():
    assert protect_row(("5 of 12 in 5 days, 3 left", f"12: 5 in 5 Tagen, drei {C}")) == (
        f"{A} of {B} in {C} days, 3 left",
        f"{B}: {A} in {C} Tagen, drei ",
    )


def test_spans_beyond_the_placeholders_stay_literal_in_training():
    assert protect_row((" ".join(map(str, range(18))),)) == (" ".join([*PLACEHOLDERS, "16", "17"]),)


@given(st.lists(st.tuples(TEXTS, TEXTS) | st.just(("1 " * 20, "2 " + "1 " * 18)), min_size=1, max_size=4))
def test_the_graph_protects_a_pair_as_training_does(pairs):
    sides = in_graph(*(tf.constant(side) for side in zip(*pairs, strict=True)))
    protected = zip(*([text.decode() for text in side.numpy()] for side in sides), strict=True)
    assert list(protected) == [protect_row(pair) for pair in pairs]
