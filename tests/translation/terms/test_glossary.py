from pathlib import Path

import pytest

from tf_mumt import MumtError, Translator
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.translation.terms.glossary import Glossary, TermList

RELEASED = Path(__file__).parents[2] / "released" / "629816c"
LANGUAGES = ("en", "fr", "de")


@pytest.mark.parametrize(
    ("terms", "text", "found"),
    [
        (["dog"], "Dog, DOG, (dog's) dogs hotdog dog-sled", ["Dog", "DOG", "dog"]),
        (["US", "Bill"], "Tell us the bill, US BILL.", ["US", "BILL"]),
        (
            ["ice", "ice cream", "cream cake shop"],
            "ice cream cake shop; ice cream",
            ["ice", "cream cake shop", "ice cream"],
        ),
        (["a b", "b c"], "a b c a\nb", ["a b"]),
        (["l'eau", "cafe\u0301"], "L’eau du café", ["L’eau", "café"]),
        (["dog", "b", "Windows 11"], "http://x.org/dog <b>{dog} Windows 11 Windows 11.5", ["Windows 11"]),
        (["图书馆", "C++"], "我在图书馆学C++。", ["图书馆", "C++"]),
    ],
)
def test_terms_are_found_as_whole_words_with_their_capitals_and_the_longest_first(terms, text, found):
    assert [term.source for term in TermList((term, "x") for term in terms).find(text)] == found


def test_the_spelling_with_most_of_the_texts_capitals_gives_the_targets():
    terms = TermList([("essen", "eat"), ("Essen", "food"), ("Essen", "meal")])
    assert [term.targets for term in terms.find("essen Essen")] == [("eat",), ("food", "meal")]


def test_a_file_gives_each_direction_its_terms_and_is_read_again_once_it_changes(tmp_path):
    def found(source, to):
        return list(
            map(
                str,
                Glossary.of(path, LANGUAGES, to, source).terms(source, to, Orthographies()).find("chat dog"),
            )
        )

    path = tmp_path / "terms.csv"
    path.write_text('\ufeffen,fr,de\r\ndog,chien,"Hund (m.); Köter"\r\ncat,chat,Katze\r\n', encoding="utf-8")
    assert (found("en", "de"), found("fr", "de")) == (["dog → Hund or Köter"], ["chat → Katze"])
    assert len(found(None, "de")) == 2
    path.write_text("dog,Dogge\ncat,Mieze\n", encoding="utf-8")
    assert found("en", "de") == ["dog → Dogge"]
    with pytest.raises(MumtError, match="first row names the languages"):
        found(None, "de")


def test_a_whole_cell_is_a_term_and_its_targets_keep_their_order(tmp_path):
    rows = [
        "en\tde",
        "1,000 people\t1.000 Leute",
        "and/or\tund/oder",
        "Yes/No\tJa/Nein",
        "dog\tKöter, Hund",
        "dog\tDogge",
    ]
    (path := tmp_path / "terms.tsv").write_text("\n".join(rows), encoding="utf-8")
    terms = Glossary.of(path, LANGUAGES).terms("en", "de", Orthographies())
    assert list(map(str, terms.find("Yes, 1,000 people and 1 dog and/or Yes/No."))) == [
        "1,000 people → 1.000 Leute",
        "dog → Köter or Hund or Dogge",
        "and/or → und/oder",
        "Yes/No → Ja/Nein",
    ]


def test_a_list_with_its_columns_swapped_is_refused(tmp_path):
    translator = Translator.load(RELEASED / "lite.mumt")
    rows = "a man\tein Mann\nthe woman\tdie Frau\nthe dog\tder Hund\nthe children\tdie Kinder\nwith\tmit\n"
    (path := tmp_path / "terms.tsv").write_text(f"en\tde\n{rows}", encoding="utf-8")
    translator.with_terms(path)
    (path := tmp_path / "swapped.tsv").write_text(f"de\ten\n{rows}", encoding="utf-8")
    with pytest.raises(
        MumtError, match="swapped.tsv has its languages swapped: what it gives as de is in en"
    ):
        translator.translate(["A dog runs."], to="de", terms=path)


def test_terms_that_could_never_apply_are_refused(tmp_path):
    (path := tmp_path / "terms.tsv").write_text("en\tfr\ndog\tchien\n", encoding="utf-8")
    with pytest.raises(MumtError, match="no terms into de, only for en→fr, fr→en"):
        Glossary.of(path, LANGUAGES, "de")
    with pytest.raises(MumtError, match="does not exist"):
        Glossary.of(tmp_path / "none.csv", LANGUAGES)
    for wrong in ("", None, [], ["Hund", 3]):
        with pytest.raises(MumtError, match="terms has 'dog'"):
            Glossary.of({"dog": wrong}, LANGUAGES)
