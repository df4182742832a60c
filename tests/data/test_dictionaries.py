import pytest

from tf_mumt.errors import CorpusError

TEXT = {"a.en": "A dog.", "a.fr": "Un chien."}
HEADER = "source_language\ttarget_language\tsource\ttarget\tscore\n"


@pytest.fixture
def read(inspect):
    def read(content, name="words.tsv", **settings):
        monolingual = {"en": "a.en", "fr": "a.fr"}
        return inspect(TEXT | {name: content}, settings=settings, monolingual=monolingual, dictionaries=name)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words.tsv", "en\tfr\ndog\tchien (m.), toutou\ncat\t\n"),
        ("words.csv", '\ufeffMy words\r\n\r\nFR;EN\r\n"chien, toutou";dog\r\nchien;dog\r\n'),
        ("words.jsonl", '{"en": "dog", "fr": "chien, toutou"}\n'),
    ],
)
def test_a_word_list_holds_both_ways_with_each_choice_apart(read, name, content):
    found = read(content, name)
    assert found.dictionaries == {
        ("en", "fr"): [("dog", "chien"), ("dog", "toutou")],
        ("fr", "en"): [("chien, toutou", "dog"), ("chien", "dog"), ("toutou", "dog")],
    }
    assert "en→fr: 2 entries" in found.describe()


@pytest.mark.parametrize(
    ("source", "target", "entries"),
    [
        ("1,000 people", "1 000 personnes", None),
        ("May 1, 2024", "1er mai 2024", None),
        ("our site", "<b>https://example.org/fr</b>", None),
        ("and/or", "et/ou", None),
        ("Yes/No", "Oui, non", None),
        ("N/A", "néant", None),
        ("speed", "km/h", None),
        ("OK", "Ja, bitte", None),
        ("Hello, world", "Bonjour le monde", None),
        ("ice cream", "Eis, Speiseeis", [("ice cream", "Eis"), ("ice cream", "Speiseeis")]),
        ("dog", "犬、狗", [("dog", "犬"), ("dog", "狗")]),
        ("1/2 cup", "demi-tasse; 1/2 tasse", [("1/2 cup", "demi-tasse"), ("1/2 cup", "1/2 tasse")]),
        ("dog (n.)", "toutou [m./fam.] | chien", [("dog", "toutou"), ("dog", "chien")]),
        ("dog, hound", "chien", [("dog, hound", "chien"), ("dog", "chien"), ("hound", "chien")]),
        ("a", ";".join("zyxwvutsrqp"), [("a", letter) for letter in "zyxwvutsrqp"]),
        ("long " * 150 + "one", "long", None),
    ],
)
def test_a_cell_is_one_entry_unless_it_alone_lists_choices(read, source, target, entries):
    assert read(f"en\tfr\n{source}\t{target}\n").dictionaries["en", "fr"] == (entries or [(source, target)])


def test_choices_that_repeat_a_long_cell_past_the_limit_are_refused(read):
    with pytest.raises(CorpusError, match="200,000,000 characters in all"):
        read(f"en\tfr\n{'a' * 900_000}\t{';'.join('b' * 300)}\n")


@pytest.mark.parametrize("separator", ["\t", ";", ","])
def test_a_printed_lexicon_is_read_by_direction(read, separator):
    rows = "en\tfr\tdog\tchien\t0.90\nFR\ten\tchat\tcat\t\nde\ten\tHund\tdog\t0.5\n"
    assert read((HEADER + rows).replace("\t", separator)).dictionaries == {
        ("en", "fr"): [("dog", "chien")],
        ("fr", "en"): [("chat", "cat")],
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("dog\tchien\n", "has no header"),
        ("en\tfr\n", "no row has words"),
        (HEADER + "de\ten\tHund\tdog\t1\n", "no row has words"),
        (HEADER + "en\tfr\tdog\tchien\t1\n\t\tcat\tchat\t\n", "line 3 needs two languages"),
    ],
)
def test_a_list_that_cannot_be_used_is_refused(read, content, cause):
    with pytest.raises(CorpusError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("rows", "advice"), [("dog\tChien", []), ("chien\tdog", ["swapped"] * 2), ("cat\tchat", ["spelling"] * 2)]
)
def test_a_list_whose_words_the_text_lacks_gets_a_warning(read, rows, advice):
    warnings = [warning for warning in read(f"en\tfr\n{rows}").warnings if "entries of data" in warning]
    assert all(word in warning for word, warning in zip(advice, warnings, strict=True))


def test_a_recipe_with_no_lexicon_warns_that_the_list_goes_unused(read):
    assert any("goes unused" in warning for warning in read("en\tfr\ndog\tchien", recipe="paper").warnings)
