import pytest

from tests.text.samples import PARAGRAPHS
from tests.translation.copier import vocabulary
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.segments import cut_into_segments
from tf_mumt.text.sentences import split_sentences


@pytest.mark.parametrize("marked", PARAGRAPHS)
def test_training_and_translation_split_between_the_same_sentences(marked):
    paragraph, sentences = marked.replace("|", ""), [each.strip() for each in marked.split("|")]
    assert split_sentences(paragraph) == sentences
    segments = cut_into_segments([paragraph], Cutter(vocabulary(), 256), split_sentences=True)
    assert [segment.source for segment in segments] == sentences


def test_how_a_paragraph_was_saved_does_not_move_its_splits():
    assert split_sentences("\ufeffIt  rains.\tWe stay\r\nin 2\x02\ud83c") == [
        "It rains.",
        "We stay",
        "in 2 \ufffd",
    ]
    assert split_sentences(" ") == [""]
