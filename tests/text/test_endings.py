import pytest

from tf_mumt.text.endings import with_endings


@pytest.mark.parametrize(
    ("source", "translation", "wanted"),
    [
        ("Who is there?", "Wer ist da.", "Wer ist da?"),
        ("Who is there?!", "Кто там", "Кто там?!"),
        ("Loading...", "Lädt.", "Lädt..."),
        ("Loading...", "Lädt...", "Lädt..."),
        ("誰？", "Who", "Who?"),
        ("Who is there?", "Qui est là ?", "Qui est là ?"),
        ("Who is there?", "Ποιος είναι;", "Ποιος είναι;"),
        ("Who is there?", "誰ですか。", "誰ですか。"),
        ("Who? Me.", "Ich.", "Ich."),
    ],
    ids=ascii,
)
def test_a_lost_last_mark_comes_back_and_a_languages_own_stays(source, translation, wanted):
    assert with_endings(["a", translation], ["b", source]) == ["a", wanted]
