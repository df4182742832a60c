import pytest

from tests.text.samples import SPANS
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.spans import find_spans, protect_row

A, B, C = PLACEHOLDERS[:3]


@pytest.mark.parametrize(("text", "spans"), SPANS.items())
def test_spans_are_found_whole_and_without_the_punctuation_around_them(text, spans):
    assert [span[0] for span in find_spans(text)] == spans


def test_a_pair_shares_placeholders_and_keeps_unmatched_spans_literal():
    assert protect_row(("5 of 12 in 5 days, 3 left", f"12: 5 in 5 Tagen, drei {C}")) == (
        f"{A} of {B} in {C} days, 3 left",
        f"{B}: {A} in {C} Tagen, drei ",
    )


def test_spans_beyond_the_placeholders_stay_literal_in_training():
    assert protect_row((" ".join(map(str, range(18))),)) == (" ".join([*PLACEHOLDERS, "16", "17"]),)
