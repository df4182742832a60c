from itertools import pairwise, permutations

import numpy as np
import pytest
import sacrebleu

from tf_mumt.bootstrap.induction import induce_lexicon
from tf_mumt.cli.main import main
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.pieces import PLACEHOLDERS

# A to z become Cyrillic letters, so that spelling gives nothing away.
CIPHER = {ord("a") + n: 0x430 + n for n in range(26)} | {ord("A") + n: 0x410 + n for n in range(26)}


@pytest.fixture(scope="module")
def read(demo_corpus):
    return lambda name: (demo_corpus / name).read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def lexicon(read):
    texts = {language: read(f"mono.{language}") for language in ("en", "fr", "de")}
    return induce_lexicon(
        texts, {("en", "fr"): list(zip(read("pairs.en"), read("pairs.fr"), strict=True))}, 1
    )


def bleu(translations, references):
    return sacrebleu.corpus_bleu(translations, [references]).score


@pytest.mark.parametrize(("source", "target"), list(permutations(("en", "fr", "de"), 2)))
def test_every_direction_is_learnt_with_no_german_pair(lexicon, read, source, target):
    assert bleu(lexicon.translate(read(f"val.{source}"), source, target), read(f"val.{target}")) > 55


def test_languages_that_share_no_letter_are_matched(read):
    german, references = (
        [line.translate(CIPHER) for line in read(name)[:6000]] for name in ("mono.de", "val.de")
    )
    lexicon = induce_lexicon({"en": read("mono.en")[:6000], "xx": german}, {}, 1)
    assert bleu(lexicon.translate(references, "xx", "en"), read("val.en")) > 55


def test_placeholders_and_unknown_words_pass_through_in_place(lexicon):
    line = f"{PLACEHOLDERS[1]} Männer {PLACEHOLDERS[0]} Zbyszek"
    assert lexicon.translate(["", line], "de", "fr") == [
        "",
        f"{PLACEHOLDERS[1]} hommes {PLACEHOLDERS[0]} Zbyszek",
    ]
    assert lexicon.translate([], "de", "fr") == []


def test_a_line_is_translated_the_same_alone_and_among_others(lexicon, read):
    lines = read("val.en")[:20]
    assert lexicon.translate(lines, "en", "de") == [lexicon.translate([x], "en", "de")[0] for x in lines]


def test_a_generator_varies_translations_repeatably(lexicon, read):
    first, again, other = (
        lexicon.translate(read("val.en"), "en", "de", np.random.default_rng(seed)) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_the_same_seed_gives_the_same_lexicon(read):
    texts = {language: read(f"mono.{language}")[:300] for language in ("en", "de")}
    first, again = (list(induce_lexicon(texts, {}, 1).entries("de", "en")) for _ in range(2))
    assert first == again != []


def test_a_word_list_overrules_the_counts_both_ways_and_makes_a_link(read):
    texts = {language: read(f"mono.{language}")[:2000] for language in ("en", "fr", "de")}
    pairs = list(zip(read("pairs.en"), read("pairs.fr"), strict=True))[:50]
    listed = {("de", "fr"): [("Hund", "chat"), ("Katze", "chien"), ("Einhorn", "licorne")]}
    lexicon = induce_lexicon(texts, {("en", "fr"): pairs, ("en", "de"): [("dog", "Hund")] * 9}, 1, listed)
    assert lexicon.routes["de", "fr"] == ["de", "fr"]
    assert {("Hund", "chat"), ("Katze", "chien")} <= {entry[:2] for entry in lexicon.entries("de", "fr")}
    assert ("chat", "Hund") in {entry[:2] for entry in lexicon.entries("fr", "de")}


def test_a_short_word_list_takes_no_link_away_and_an_ending_is_no_sense(read):
    texts = {tag: read(f"mono.{tag}")[:size] for tag, size in (("en", 1500), ("fr", 100), ("de", 1500))}
    listed = {("de", "fr"): [("Hund", "chien")], ("de", "en"): [("Katze", "cat"), ("Katze", "the")]}
    assert induce_lexicon(texts, {}, 1, {("de", "fr"): listed["de", "fr"]}).routes["en", "de"] == ["en", "de"]
    assert ("Katze", "cat") in {
        entry[:2] for entry in induce_lexicon(texts, {}, 1, listed).entries("de", "en")
    }


def test_pairs_of_single_words_teach_words_that_the_text_cannot(read):
    texts = {language: read(f"mono.{language}")[:300] for language in ("en", "de")}
    lexicon = induce_lexicon(texts, {("de", "en"): [("Baumwolle", "cotton")]}, 1)
    assert lexicon.translate(["cotton"], "en", "de") == ["Baumwolle"]


@pytest.mark.parametrize("lines", [[], ["Word"], [PLACEHOLDERS[0]], ["...", "a b " * 500]])
def test_the_least_text_still_gives_a_line_for_a_line(lines):
    lexicon = induce_lexicon({"a": lines, "b": ["Wort"]}, {}, 1)
    assert all(lexicon.translate(["Word one", "a b"], "a", "b") + lexicon.translate(["Wort"], "b", "a"))


def test_thirty_lines_in_fourteen_languages_join_them_all(shared_data):
    files = sorted((shared_data / "ntrex").glob("ntrex.*"))
    texts = {file.suffix[1:]: file.read_text(encoding="utf-8").split("\n")[:30] for file in files}
    lexicon = induce_lexicon(texts, {("ja", "th"): list(zip(texts["ja"], texts["th"], strict=True))}, 1)
    assert len(lexicon.searches) == 2 * 13
    assert lexicon.routes["ja", "th"] == ["ja", "th"]
    for source, target in pairwise(texts):
        assert lexicon.translate(texts[source][:1], source, target) != texts[source][:1]


def test_mumt_lexicon_prints_what_was_saved(lexicon, tmp_path, capfd):
    run = RunFolder.create(tmp_path)
    assert main(["lexicon", str(tmp_path)]) == 2
    assert "has no lexicon" in capfd.readouterr().err
    lexicon.save(run.lexicon)
    assert main(["lexicon", str(tmp_path)]) == 0
    header, *rows = (line.split("\t") for line in capfd.readouterr().out.splitlines())
    assert header == ["source_language", "target_language", "source", "target", "score"]
    assert ["de", "en", "Hund", "dog"] in [row[:4] for row in rows]
    assert all(row[2][0].isalnum() and row[3][0].isalnum() and 0 < float(row[4]) <= 1 for row in rows)
