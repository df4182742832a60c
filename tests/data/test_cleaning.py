import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.data.cleaning import REASONS
from tf_mumt.data.duplicates import SeenHashes
from tf_mumt.data.sampling import Sampler
from tf_mumt.errors import CorpusError
from tf_mumt.runs.translation_memory import memory_key
from tf_mumt.text.sentences import split_sentences

GOOD = [(f"Sentence {number}.", f"Phrase n° {number}.") for number in range(5)]
BAD = {
    "empty": ("Alone.", " "),
    "too_long": ("word " * 300, "mot " * 300),
    "control_characters": ("A bell\x07.", "Une cloche."),
    "equal_sides": ("Paris", "Paris"),
    "length_ratio": ("Yes.", "Une phrase bien trop longue pour traduire un seul mot."),
    "validation_overlap": ("Held out.", "Autre chose."),
    "duplicates": GOOD[0],
}


def clean(inspect, **cleaning):
    english, french = zip(*GOOD[:2], *BAD.values(), *GOOD[2:], strict=True)
    files = {
        "a.en": "\n".join(english),
        "a.fr": "\n".join(french),
        "v.tsv": "en\tfr\nHeld out.\tMis de côté.",
    }
    return inspect(files, parallel={"en": "a.en", "fr": "a.fr"}, validation="v.tsv", cleaning=cleaning)


def test_each_rule_drops_its_pair_whole_and_gives_the_line(inspect):
    found = clean(inspect)
    corpus = found.parallel["en", "fr"]
    assert [row for chunk in corpus.chunks() for row in chunk] == GOOD
    lines = {reason: [line for _, line in dropped.examples] for reason, dropped in corpus.dropped.items()}
    assert lines == {reason: [line] for line, reason in enumerate(BAD, 3)}
    assert found.validation == {("en", "fr"): [("Held out.", "Mis de côté.")]}


@pytest.mark.parametrize("reason", REASONS)
def test_each_rule_can_be_switched_off(inspect, reason):
    corpus = clean(inspect, **{reason: False}).parallel["en", "fr"]
    assert corpus.kept == len(GOOD) + 1
    assert set(corpus.dropped) == set(REASONS) - {reason}


@pytest.mark.parametrize(
    ("typeset", "plain"),
    [
        ("Zwei Hun\xadde \ufb01nden e\u200d\u0301in \u200fBoot.", "Zwei Hunde finden \xe9in Boot."),
        ("Un\xa0chien\u202f! \u2060 Deux.", "Un chien ! Deux."),
        ("Les\xa0chiens: 1\xa0000.", "Les chiens: 1\xa0000."),
    ],
)
def test_typeset_text_is_learnt_as_it_will_be_translated(english, typeset, plain):
    assert english({"a": typeset}, "a").sample == [(plain,)]
    assert " ".join(split_sentences(typeset)) == plain
    assert memory_key(typeset) == memory_key(plain)


def test_joiners_stay(english):
    assert english({"a": "\u0645\u06cc\u200c\u0631\u0648\u0645"}, "a").sample == [
        ("\u0645\u06cc\u200c\u0631\u0648\u0645",)
    ]


def test_a_long_model_keeps_its_paragraphs(english):
    files = {"a": "A man walks. " * 400}
    assert english(files, "a", settings={"model": {"max_length": 2048}}).kept == 1
    with pytest.raises(CorpusError, match="1 for too_long.*model.max_length"):
        english(files, "a")


def test_the_ratio_is_judged_against_the_corpus_s_own(inspect):
    rows = "".join(f"{'word ' * size}\t{'字' * size}\n" for size in range(5, 30))
    assert (
        inspect({"a.tsv": "en\tzh\n" + rows}, ["en", "zh"], parallel="a.tsv").parallel["en", "zh"].kept == 25
    )


def test_the_fingerprint_follows_the_kept_text_and_not_the_files(english):
    fingerprint = english({"a": "Un café.\nTwo.\n"}, "a").fingerprint
    assert (
        english({"b": "\ufeffUn  cafe\u0301. \r\n\r\n", "c": "Two.\nUn café."}, ["b", "c"]).fingerprint
        == fingerprint
    )
    assert english({"a": "Un café.\nTwo!\n"}, "a").fingerprint != fingerprint


@pytest.mark.parametrize("changed", ["One.\nToo.\n", "One.\n", ""])
def test_a_file_that_changes_after_inspection_is_named(english, tmp_path, changed):
    corpus = english({"a": "One.\nTwo.\n"}, "a")
    (tmp_path / "a").write_text(changed)
    with pytest.raises(CorpusError, match="changed while being read"):
        list(corpus.chunks())


@given(st.lists(st.lists(st.integers(0, 40))))
def test_only_the_first_of_equal_hashes_is_new(chunks):
    seen, values = SeenHashes(), [value for chunk in chunks for value in chunk]
    new = [flag for chunk in chunks for flag in seen.add(np.array(chunk, np.uint64))]
    assert new == [values.index(value) == index for index, value in enumerate(values)]


@pytest.mark.parametrize(("rows", "characters"), [(500, 10**9), (10**9, 2500)])
def test_a_sample_is_bounded_ordered_even_and_the_same_for_any_chunking(rows, characters):
    def sample(step):
        sampler = Sampler(np.random.default_rng(1), rows, characters)
        for start in range(0, 20_000, step):
            sampler.add([[f"{number:05}" for number in range(start, start + step)]], np.full(step, 5))
        return [int(text) for (text,) in sampler.rows()]

    numbers = sample(100)
    assert numbers == sample(20_000) == sorted(set(numbers))
    assert len(numbers) == 500
    assert np.histogram(numbers, 4, (0, 20_000))[0].min() > 90
