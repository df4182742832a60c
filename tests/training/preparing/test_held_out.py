import numpy as np
import pytest

from tf_mumt.config.loading import parse_config
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.runs.status import Status
from tf_mumt.training.preparing.held_books import choose_books
from tf_mumt.training.preparing.held_out import HeldOut
from tf_mumt.training.preparing.phrases import fair_shares, read_corpora
from tf_mumt.training.reporting.journal import Journal

PAIRS = {"en": "pairs.en", "fr": "pairs.fr"}


def nothing_seen(tag, line):
    return False


def prepared(folder, data, **train):
    config = parse_config({"languages": ["en", "fr"], "data": data, "train": train}, folder)
    inspection = inspect_corpora(config)
    samples = {
        tag: [row[side] for row in inspection.corpora[-1].sample] for side, tag in enumerate(("en", "fr"))
    }
    held_out = HeldOut.of(inspection, samples, True, 1, nothing_seen)
    return held_out, read_corpora(config, inspection, held_out, Journal(None, Status()))


def test_held_out_pairs_are_in_no_training_text(demo_corpus):
    held_out, corpora = prepared(demo_corpus, {"monolingual": {"en": "pairs.en"}, "parallel": [PAIRS]})
    english = {row[0] for row in held_out.pairs["en", "fr"]}
    assert len(english) == 500 and len(corpora.pairs["en", "fr"]) > 4000
    assert english.isdisjoint([*corpora.texts["en"], *(row[0] for row in corpora.pairs["en", "fr"])])


@pytest.mark.parametrize(
    "data",
    [
        {"parallel": [PAIRS | {"synthetic": "fr"}]},
        {"parallel": [PAIRS], "validation": [{"en": "val.en", "fr": "val.fr"}]},
    ],
    ids=["synthetic", "validation"],
)
def test_no_pair_is_held_out_if_a_machine_made_it_or_the_user_gave_some(demo_corpus, data):
    held_out, corpora = prepared(demo_corpus, data)
    assert not held_out.pairs
    assert (
        len(corpora.synthetic["fr", "en"]) == 5000
        if corpora.synthetic
        else len(corpora.pairs["en", "fr"]) >= 4800
    )


def test_a_table_of_three_languages_gives_up_the_same_rows_for_each_pair(demo_corpus):
    tags = ["en", "fr", "de"]
    config = parse_config(
        {"languages": tags, "data": {"parallel": [{tag: f"test.{tag}" for tag in tags}]}}, demo_corpus
    )
    held_out = HeldOut.of(inspect_corpora(config), dict.fromkeys(tags, ["x"]), True, 1, nothing_seen)
    assert [len(held_out.excluded[tag]) for tag in tags] == [50, 50, 50]


def test_the_budget_decides_how_much_is_used_and_the_run_says_so(demo_corpus, capsys):
    _, corpora = prepared(demo_corpus, {"parallel": [PAIRS]}, phrase_words=20_000)
    taken = len(corpora.pairs["en", "fr"])
    assert 600 < taken < 1100
    assert f"takes {taken:,} of the 5,000 lines of en:fr" in capsys.readouterr().err


def test_small_corpora_are_taken_whole_and_the_rest_share_alike():
    assert fair_shares(np.array([500, 10, 90]), 110).tolist() == [50, 10, 50]
    assert fair_shares(np.array([500, 10, 90]), 600).tolist() == [500, 10, 90]


def held_out_of_books(folder, verses, seen=nothing_seen):
    """`verses` has, for each language, the length of each of its books."""
    for tag, books in verses.items():
        (folder / tag).mkdir()
        for code, count in books.items():
            rows = (f"{code},1,{number},{tag} {code} verse {number}\n" for number in range(1, count + 1))
            (folder / tag / f"{code}.csv").write_text("Book,Chapter,Verse,Text\n" + "".join(rows))
    settings = {"languages": list(verses), "data": {"parallel": [{tag: tag for tag in verses}]}}
    inspection = inspect_corpora(parse_config(settings, folder))
    return HeldOut.of(inspection, {tag: ["x"] for tag in verses}, True, 1, seen)


def test_a_book_is_held_out_whole(tmp_path):
    books = {"MRK": 400, "LUK": 400, "GAL": 60}
    held_out = held_out_of_books(tmp_path, {"en": books, "fr": books})
    assert held_out.books == {("en", "fr"): ["GAL"]}
    assert held_out.excluded["fr"] == {f"fr GAL verse {number}" for number in range(1, 61)}


def test_a_language_keeps_its_only_book_though_its_relative_could_spare_it(tmp_path):
    books = {"GAL": 210, "EPH": 210, "MAT": 900, "MRK": 900}
    held_out = held_out_of_books(tmp_path, {"en": books, "de": books, "fr": {"GAL": 210}})
    assert held_out.books == {("de", "en"): ["EPH"]}
    assert len(held_out.excluded["fr"]) == 21


def test_a_book_that_an_earlier_run_has_learnt_is_not_held_out(tmp_path):
    books = {"MRK": 600, "GAL": 60, "JAS": 60}
    held_out = held_out_of_books(tmp_path, {"en": books, "fr": books}, lambda tag, line: "GAL" in line)
    assert held_out.books == {("en", "fr"): ["JAS"]}


def test_the_held_out_book_is_as_hard_as_the_books_are_on_average():
    def book(free, verses):
        """A share of its verses is worded as in no other book."""
        return [(f"w{n % 9}", f"free{free}x{n}" if n < free * verses else f"t{n % 9}") for n in range(verses)]

    books = {"1JN": book(0, 60), "1PE": book(0.7, 60), "JAS": book(0.3, 60), "MAT": book(0.25, 900)}
    books["2TH"] = book(0.27, 45)  # too short to tell, and it would leave no room for another
    assert choose_books({("en", "fr"): books}, {("en", "fr"): 100}) == ["JAS"]
