import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tf_mumt.data.encoded import EncodedCorpus, encode_corpus
from tf_mumt.data.injection import inject_placeholders
from tf_mumt.errors import ConfigError
from tf_mumt.text.pieces import END, FIRST_PLACEHOLDER, MASK, PAD, PLACEHOLDERS, RESERVED
from tf_mumt.text.vocabulary import Vocabulary, learn_vocabulary


@pytest.fixture(scope="module")
def texts(demo_corpus):
    return {tag: (demo_corpus / f"mono.{tag}").read_text().splitlines() for tag in ("en", "de")}


@pytest.fixture(scope="module")
def vocabulary(texts):
    return learn_vocabulary([lines[:500] for lines in texts.values()], 600)


def test_reserved_pieces_have_their_ids_and_text_cannot_forge_them(vocabulary):
    assert vocabulary.pieces()[MASK] == "<mask>"
    assert tuple(vocabulary.pieces()[FIRST_PLACEHOLDER:RESERVED]) == PLACEHOLDERS
    assert min(vocabulary.encode(["<pad> <unk> </s> <mask>"])[0]) >= RESERVED


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters=" ▁\0"), min_size=1), max_size=5))
def test_any_text_comes_back_unchanged(vocabulary, words):
    lines = [" ".join(words), "\u0645\u06cc\u200c\u0631\u0648\u0645"]
    assert vocabulary.decode(vocabulary.encode(lines)) == lines


def test_a_small_language_gets_as_many_pieces_as_a_large_one(texts):
    def german_pieces(english_lines):
        vocabulary = learn_vocabulary([texts["en"][:english_lines], texts["de"][:2000]], 600)
        return sum(map(len, vocabulary.encode(texts["de"][:2000])))

    assert german_pieces(20_000) < 1.1 * german_pieces(2000)


@pytest.mark.parametrize("size", [None, 5000])
def test_whole_words_are_pieces_unless_seen_only_once_or_twice(texts, size):
    names = [f"He met {name} there." for name in ("Zorbalek", "Quenthia", "Quenthia", *["Vashtiro"] * 3)]
    pieces = learn_vocabulary(
        [[*texts["de"][:3000], *names], [*texts["en"][:30], *names]], size, whole_words=True
    ).pieces()
    assert {"▁Vashtiro", "▁Lehrer"} <= set(pieces)
    assert not [piece for piece in pieces if "Zorb" in piece or "uenth" in piece]


def test_more_pieces_than_the_text_has_are_lowered_with_a_notice(texts, tmp_path, capsys):
    from tf_mumt.config.loading import parse_config
    from tf_mumt.runs.folder import RunFolder
    from tf_mumt.runs.status import Status
    from tf_mumt.training.preparing.setup import accept, set_up
    from tf_mumt.training.reporting.journal import Journal

    for tag, lines in texts.items():
        (tmp_path / tag).write_text("\n".join(lines[:15]))
    settings = {"languages": list(texts), "data": {"monolingual": {tag: tag for tag in texts}}}
    run = RunFolder.create(tmp_path / "run")
    config = parse_config(settings | {"vocabulary": {"size": 32_000}}, tmp_path)
    set_up(run, *accept(run, config), Journal(None, Status()))
    assert "32,000 pieces that vocabulary.size asks for, so the size was lowered" in capsys.readouterr().err


def test_fewer_pieces_than_characters_are_refused():
    with pytest.raises(ConfigError, match="vocabulary.size is 300"):
        learn_vocabulary([["".join(map(chr, range(0x4E00, 0x4F00)))], ["abc"]], 300)


def test_an_over_long_side_takes_its_whole_pair_out_of_the_arrays(vocabulary, tmp_path):
    rows = [("a dog", "ein Hund"), ("a", "Hund " * 40), ("", "leer"), ("the cat runs", "die Katze")]
    _, too_long = encode_corpus(
        tmp_path / "pairs", [rows[:2], [], rows[2:]], vocabulary, sides=2, max_length=32
    )
    corpus = EncodedCorpus(tmp_path / "pairs", sides=2)
    assert too_long == 1
    for side in (0, 1):
        found = [ids[ids != PAD].tolist() for ids in corpus.read(np.array([2, 0, 1]), side)]
        assert found == [[*ids, END] for ids in vocabulary.encode([rows[row][side] for row in (3, 0, 2)])]


def test_every_placeholder_is_injected_and_on_both_sides():
    rows = inject_placeholders([("one two three", "eins zwei drei vier")] * 20_000, np.random.default_rng(0))
    marks = [[[word for word in text.split() if word in PLACEHOLDERS] for text in row] for row in rows]
    assert all(first == second for first, second in marks)
    assert {mark for first, _ in marks for mark in first} == set(PLACEHOLDERS)
    assert 0.9 < sum(not first for first, _ in marks) / len(rows) < 0.98


def test_no_placeholder_is_injected_within_a_word():
    row = (
        "Wasserfall",
        "\u0e2b\u0e21\u0e32\u0e27\u0e34\u0e48\u0e07\u0e43\u0e19\u0e2a\u0e27\u0e19",
        "他来了。她走了",
    )
    rows = inject_placeholders([row] * 2_000, np.random.default_rng(0))
    assert all(row[0] in latin and row[1] in thai for latin, thai, _ in rows)
    assert any(han[0] == "他" and han[-1] == "了" and len(han) > 7 and " " not in han for *_, han in rows)


def test_known_words_travel_in_the_model_and_change_no_piece(vocabulary):
    loaded = Vocabulary(vocabulary.with_known_words(np.array([3, 70_000])).proto)
    assert vocabulary.known_words is None and loaded.known_words.tolist() == [3, 70_000]
    assert loaded.pieces() == vocabulary.pieces()
