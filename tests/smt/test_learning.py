import re
from itertools import pairwise, permutations

import numpy as np
import pytest
import sacrebleu

from tests.smt.tables import arrays
from tf_mumt.cli.main import main
from tf_mumt.errors import ModelError
from tf_mumt.files.lines import read_lines
from tf_mumt.runs import phrases as stored
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases, save_phrases
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.learning import learn
from tf_mumt.smt.lexicon import save_lexicon
from tf_mumt.smt.progress import Progress
from tf_mumt.smt.settings import Budget
from tf_mumt.smt.system import Corpora
from tf_mumt.text.pieces import PLACEHOLDERS

# A to z become Cyrillic letters, so that spelling gives nothing away.
CIPHER = {ord("a") + n: 0x430 + n for n in range(26)} | {ord("A") + n: 0x410 + n for n in range(26)}


def learnt_from(texts, mining_rounds=0, progress=lambda activity, done: None, **more):
    return learn(
        Corpora(texts, **more), Budget(20_000, 50_000, 80_000, 1000, mining_rounds), 1, Progress(progress)
    )


def translate(learnt, lines, source, target):
    return learnt.translator.translate(lines, source, target, beam_of_width(2))


def bleu(translations, references):
    return sacrebleu.corpus_bleu(translations, [references]).score


def dialect(line):
    """Of the demo's French, by model-written sound changes."""
    for old, new in (
        ("ch", "k"),
        ("ou", "u"),
        ("eau", "el"),
        ("é", "ei"),
        (r"(?<=\w\w\w)e\b", "a"),
        (r"\bdans\b", "ins"),
    ):
        line = re.sub(old, new, line)
    return line


@pytest.fixture(scope="module")
def pairs(read):
    return list(zip(read("pairs.en"), read("pairs.fr"), strict=True))


@pytest.fixture(scope="module")
def reports():
    return []


@pytest.fixture(scope="module")
def learnt(read, pairs, reports):
    texts = {"en": read("mono.en"), "fr": [], "de": read("mono.de")}
    more = {
        "pairs": {("en", "fr"): pairs[100:]},
        "held_out": {("en", "fr"): [*pairs[:100], ("unicorn", "licorne")]},
    }
    return learnt_from(texts, progress=lambda *report: reports.append(report), **more)


@pytest.mark.parametrize(("source", "target"), list(permutations(("en", "fr", "de"), 2)))
def test_every_direction_is_learnt_with_no_german_pair(learnt, read, source, target):
    assert bleu(translate(learnt, read(f"val.{source}"), source, target), read(f"val.{target}")) > 55


def test_a_language_with_no_relative_learns_from_the_neighbour_that_fits_it_best(learnt):
    best = learnt.links.neighbours[0]
    assert (best.neighbour, "de") in learnt.links.induced and best.closeness < 0.3 and not learnt.doubtful


def test_progress_names_each_step_and_reaches_the_end(learnt, reports):
    assert all(activity for activity, _ in reports) and len(dict(reports)) > 4
    assert max(done for _, done in reports) == pytest.approx(1)


def test_held_out_pairs_are_learnt_only_after_they_have_served(learnt):
    assert learnt.unfamiliar.translate(["unicorn"], "en", "fr", beam_of_width(1)) == ["unicorn"]
    assert translate(learnt, ["unicorn"], "en", "fr") == ["licorne"]


@pytest.mark.parametrize("script", [{}, CIPHER], ids=["same script", "another script"])
def test_a_language_with_no_pairs_learns_from_its_relatives(read, pairs, script):
    def spelt(name):
        return [dialect(line).translate(script) for line in read(name)]

    texts = {"en": [], "fr": [], "xx": spelt("mono.fr")[:5000]}
    few = (
        [(x, dialect(y).translate(script)) for x, y in pairs[:120]] if script else []
    )  # they must not hide it
    learnt = learnt_from(texts, pairs={("en", "fr"): pairs, ("en", "xx"): few})
    assert [each[:4] for each in learnt.links.conversions] == [("en", "fr", "xx", 1)]
    assert learnt.translator.routes["en", "xx"] == ["en", "xx"]
    assert bleu(translate(learnt, read("val.en"), "en", "xx"), spelt("val.fr")) > 85
    assert bleu(translate(learnt, spelt("val.fr"), "xx", "en"), read("val.en")) > 85
    for tag, lines in (("xx", spelt("val.fr")), ("fr", read("val.fr"))):
        found = [
            each.language for each in learnt.translator.identifier.identify([[line] for line in lines], "en")
        ]
        assert found.count(tag) > 0.95 * len(lines)


def test_every_relative_that_has_pairs_adds_its_own(read, pairs):
    """Only the second relative's pairs speak of dogs."""

    def sister(line):
        return line.replace("r", "l").replace("on", "an")

    first = [row for row in pairs if "chien" not in row[1]][:1500]
    second = [(x, sister(y)) for x, y in pairs[2500:4000]]
    texts = {"en": [], "fr": [], "yy": [], "xx": [*map(dialect, read("mono.fr")[:2000])]}
    learnt = learnt_from(texts, pairs={("en", "fr"): first, ("en", "yy"): second})
    assert {each.neighbour for each in learnt.links.conversions if each[:3:2] == ("en", "xx")} == {"fr", "yy"}
    assert dialect("chien") in translate(learnt, ["The dog sleeps."], "en", "xx")[0]


def test_a_word_list_that_serves_in_one_direction_alone_gets_its_table(read, pairs):
    texts = {"en": [], "fr": [], "de": [], "xx": [*map(dialect, read("mono.fr")[:600])]}
    given = {
        ("en", "fr"): pairs[:600],
        ("en", "de"): list(zip(read("test.en"), read("test.de"), strict=True)),
    }
    listed = {("de", "xx"): [("Hund", dialect("chien"))]}
    learnt = learnt_from(texts, pairs=given, dictionaries=listed, relatives={"xx": "fr"})
    assert translate(learnt, [dialect("chien")], "xx", "de") == ["Hund"]
    assert learnt.translator.routes["xx", "en"] == ["xx", "fr", "en"]
    assert (dialect("chien"), "dog") in [entry[:2] for entry in learnt.lexicon["xx", "en"]]


def test_a_relative_that_the_user_names_is_taken_though_another_fits_better(read, pairs):
    texts = {"en": [], "fr": [], "xx": [*map(dialect, read("mono.fr")[:1500])]}
    learnt = learnt_from(texts, pairs={("en", "fr"): pairs[:1500]}, relatives={"xx": "en"})
    assert learnt.links.neighbours[0].neighbour == "fr" and list(learnt.links.induced) == [("en", "xx")]


@pytest.mark.parametrize(("is_noise", "route"), [(False, ["de", "fr"]), (True, ["de", "en", "fr"])])
def test_few_pairs_are_tried_against_a_richer_pivot(read, is_noise, route):
    en, fr, de = (read(f"test.{tag}") for tag in ("en", "fr", "de"))
    # The pivot spoils every sentence, unless the direct pairs are noise.
    given = {
        ("en", "fr"): list(zip(en, fr if is_noise else fr[::-1], strict=True)),
        ("en", "de"): list(zip(en, de, strict=True)),
        ("de", "fr"): list(zip(de[:300], fr[300:0:-1] if is_noise else fr[:300], strict=True)),
    }
    held_out = {("de", "fr"): list(zip(read("val.de")[:60], read("val.fr")[:60], strict=True))}
    learnt = learnt_from({"en": [], "fr": [], "de": []}, pairs=given, held_out=held_out)
    assert learnt.translator.routes["de", "fr"] == route


@pytest.mark.parametrize("is_garbled", [False, True])
def test_text_beside_few_pairs_is_used_only_if_it_helps(read, pairs, is_garbled):
    rng = np.random.default_rng(0)
    texts = {"en": read("mono.en"), "fr": [y for _, y in pairs[400:]]}
    if is_garbled:
        texts["en"] = [" ".join(rng.permutation(line.split())) for line in texts["en"]]
    given = pairs[40 : 400 if is_garbled else 60]
    learnt = learnt_from(texts, pairs={("en", "fr"): given}, held_out={("en", "fr"): pairs[:40]})
    assert learnt.links.induced and bool(learnt.synthetic) != is_garbled


def test_languages_that_share_no_letter_are_matched_and_hidden_translations_are_mined(read):
    english, german = read("val.en"), [line.translate(CIPHER) for line in read("val.de")]
    own = [line.translate(CIPHER) for line in read("mono.de")[:6000]]
    learnt = learnt_from(
        {"en": read("mono.en")[:6000] + english[:150], "xx": own + german[:150] + english[:20]}, 1
    )
    assert bleu(translate(learnt, german[150:], "xx", "en"), english[150:]) > 55
    assert len(set(learnt.mined["en", "xx"]) & set(zip(english, german, strict=True))) > 40
    assert not [x for x, y in learnt.mined["en", "xx"] if x == y]


def test_a_matching_that_cannot_work_is_called_doubtful(read):
    rng, words = np.random.default_rng(0), " ".join(read("mono.de")[:2000]).translate(CIPHER).split()
    noise = [" ".join(line) for line in rng.choice(words, (2000, 8))]
    assert set(learnt_from({"en": read("mono.en")[:2000], "xx": noise}).doubtful) == {
        ("en", "xx"),
        ("xx", "en"),
    }


def test_the_same_seed_gives_the_same_tables(read):
    texts = {language: read(f"mono.{language}")[:300] for language in ("en", "de")}
    first, again = (arrays(learnt_from(texts, 1).translator) for _ in range(2))
    np.testing.assert_equal(first, again)


def test_a_word_list_overrules_the_counts_both_ways_adds_words_and_makes_a_link(read, pairs):
    texts = {language: read(f"mono.{language}")[:2000] for language in ("en", "fr", "de")}
    listed = {("de", "fr"): [("Hund", "chat"), ("Katze", "chien"), ("Einhorn", "licorne")]}
    learnt = learnt_from(texts, pairs={("en", "fr"): pairs[:50]}, dictionaries=listed)
    assert learnt.translator.routes["de", "fr"] == ["de", "fr"]
    assert learnt.translator.routes["en", "fr"] == ["en", "fr"]
    assert set(listed["de", "fr"]) <= {entry[:2] for entry in learnt.lexicon["de", "fr"]}
    assert ("chat", "Hund") in {entry[:2] for entry in learnt.lexicon["fr", "de"]}
    assert translate(learnt, ["licorne"], "fr", "de") == ["Einhorn"]


def test_a_short_word_list_does_not_replace_a_pivot_with_many_pairs(read, pairs):
    german = list(zip(read("test.en"), read("test.de"), strict=True))
    given = {("en", "fr"): pairs[:500], ("en", "de"): german}
    learnt = learnt_from(
        {"en": [], "fr": [], "de": []}, pairs=given, dictionaries={("de", "fr"): [("Hund", "chien")]}
    )
    assert learnt.translator.routes["de", "fr"] == ["de", "en", "fr"]
    assert len(learnt.translator.tables) == 4


def test_machine_made_pairs_teach_but_yield_to_fewer_real_ones(pairs):
    real, made = [*pairs[:200], *[("cotton", "coton")] * 4], [("laine", "cotton")] * 6 + [("soie", "silk")]
    texts = {"en": [], "fr": []}
    learnt = learnt_from(texts, pairs={("en", "fr"): real}, synthetic={("fr", "en"): made})
    assert translate(learnt, ["cotton", "silk"], "en", "fr") == ["coton", "soie"]


@pytest.mark.parametrize("lines", [[], ["Word"], [PLACEHOLDERS[0]], ["...", "a b " * 500]])
def test_the_least_text_still_gives_a_line_for_a_line(lines):
    learnt = learnt_from({"a": lines, "b": ["Wort"]}, 1)
    assert len(translate(learnt, ["Word one", "a b"], "a", "b") + translate(learnt, ["Wort"], "b", "a")) == 3


@pytest.mark.slow
def test_a_few_lines_in_fourteen_languages_join_them_all(fourteen_languages):
    texts = {tag: list(read_lines(path))[:30] for tag, path in fourteen_languages.items()}
    first, second = sorted(texts)[-2:]
    learnt = learnt_from(texts, pairs={(first, second): list(zip(texts[first], texts[second], strict=True))})
    assert len(learnt.translator.tables) == 2 * 13
    assert learnt.translator.routes[first, second] == [first, second]
    for source, target in pairwise(texts):
        assert translate(learnt, texts[source][:3], source, target) != texts[source][:3]


def test_a_saved_translator_is_the_same_and_a_damaged_or_later_one_is_refused(learnt, tmp_path, monkeypatch):
    path = tmp_path / "phrases.npz"
    save_phrases(learnt.translator, path)
    loaded = load_phrases(path)
    np.testing.assert_equal(arrays(loaded), arrays(learnt.translator))
    assert loaded.routes == learnt.translator.routes

    monkeypatch.setattr(stored, "PHRASES_FORMAT", 0)
    with pytest.raises(ModelError, match="later tf-mumt"):
        load_phrases(path)
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(ModelError, match="damaged"):
        load_phrases(path)


def test_mumt_lexicon_prints_what_was_saved(learnt, tmp_path, capfd):
    run = RunFolder.create(tmp_path)
    assert main(["lexicon", str(tmp_path)]) == 2
    assert "has no lexicon" in capfd.readouterr().err
    save_lexicon(run.lexicon, learnt.lexicon)
    assert main(["lexicon", str(tmp_path)]) == 0
    header, *rows = (line.split("\t") for line in capfd.readouterr().out.splitlines())
    assert header == ["source_language", "target_language", "source", "target", "score"]
    assert ["de", "en", "Hund", "dog"] in [row[:4] for row in rows]
    assert all(row[2][0].isalnum() and row[3][0].isalnum() and 0 < float(row[4]) <= 1 for row in rows)
