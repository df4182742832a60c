import pytest

from tf_mumt.text.endings import ENDING_RULES
from tf_mumt.text.normalizing import NORMALIZING_RULES
from tf_mumt.text.restoring import RESTORING_RULES
from tf_mumt.text.rewriting import APART, BREAK, SHORT_BYTES, rewrite
from tf_mumt.text.segments import JOINING_RULES
from tf_mumt.text.sentences import SENTENCE_RULES

TEXTS = [
    "",
    " a",
    "a ",
    "a\n b",
    "A dog.",
    "Ja. Dr. No ran.A cat 犬。猫",
    f"a{APART}b",
    f"Wo{BREAK}Where?",
    "a\u200d",
]


@pytest.mark.parametrize(
    "rules", [NORMALIZING_RULES, SENTENCE_RULES, RESTORING_RULES, JOINING_RULES, ENDING_RULES]
)
def test_a_short_text_alone_is_rewritten_as_among_much_text(rules):
    together = rewrite([*TEXTS, "a" * SHORT_BYTES], *rules)[:-1]
    assert [rewrite([text], *rules)[0] for text in TEXTS] == together != TEXTS
