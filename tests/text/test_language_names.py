import pytest

from tf_mumt.errors import MumtError
from tf_mumt.text.language_names import find_language


@pytest.mark.parametrize(
    ("tag", "languages", "found"),
    [
        ("en-GB", "en zh", "en"),
        ("zh_Hans", "en zh", "zh"),
        ("ca-valencia", "en ca", "ca"),
        ("pt", "en pt-br", "pt-br"),
        ("pt", "pt-br pt", "pt"),
        ("pt-BR", "pt pt-br", "pt-br"),
        ("zh-Hant-TW", "zh zh-hans zh-hant", "zh-hant"),
        ("deu_Latn", "en de", "de"),
        ("iw", "en he", "he"),
        ("German", "eng deu", "deu"),
        (" Mine2", "en mine2", "mine2"),
    ],
)
def test_a_language_may_be_named_more_or_less_narrowly_than_by_the_model(tag, languages, found):
    assert find_language(tag, languages.split()) == found


@pytest.mark.parametrize("tag", ["pt", "zh-Hant", "en-notes", "auto", "xx", "", "-", "en-", "en-x", "\ud800"])
def test_no_language_is_guessed(tag):
    with pytest.raises(MumtError, match="This model has: en, pt-br, pt-pt, zh-hans"):
        find_language(tag, ["en", "pt-br", "pt-pt", "zh-hans"])
