"""What can be read from an export's own arrays. The released exports hold their text, and so prove the search."""

import json
import shutil
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from benchmarks.leaks import Walk, sentences_seen_once
from tf_mumt import Translator
from tf_mumt.cli.main import main
from tf_mumt.export.contents import Contents
from tf_mumt.export.withholding import exported_phrases
from tf_mumt.files.lines import read_lines
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.runs.translation_memory import TranslationMemory
from tf_mumt.smt.batches import translate_lines
from tf_mumt.smt.decoder.packed_tables import packed
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.restriction import restricted
from tf_mumt.translation.backends.lite.file import PHRASES

RELEASE = Path(__file__).parents[1] / "released" / "629816c"
IMPROVED = RunFolder(RELEASE / "improved")
CORRECTIONS = TranslationMemory.read(IMPROVED.translation_memory).corrections
FILES = {"en": ["mono.en", "pairs.en"], "fr": ["mono.fr", "pairs.fr"], "de": ["mono.de"]}
SHORT = {"en": "Ana has measles", "de": "Ana hat Masern"}
# Model-written. Neither run's text has two of these words side by side.
NEW_WORDS = {
    "en": "Witness Amina Yusuf hides near cousin Okello behind Lira mosque",
    "de": "Zeugin Amina Yusuf versteckt sich nahe Vetter Okello hinter Liras Moschee",
}


def improve(run, folder):
    run = shutil.copytree(run, folder / "old", ignore=shutil.ignore_patterns("*-*.npz", "best.npz"))
    rows = SHORT, SHORT.values(), NEW_WORDS.values()
    (folder / "pairs.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    assert main(["improve", str(run), str(folder / "pairs.tsv"), f"--run={folder / 'new'}"]) == 0
    return folder / "new"


@pytest.fixture(scope="module")
def improved(trained_run, tmp_path_factory):
    return improve(trained_run, tmp_path_factory.mktemp("improved"))


@pytest.fixture(scope="module")
def released_and_improved(tmp_path_factory):
    return improve(RELEASE / "run", tmp_path_factory.mktemp("improved"))


def stored_phrases(export, run, directions=()):
    """A SavedModel's variables have no names, so they take the places of the run's arrays."""
    if export.is_file():
        return load_phrases(export, PHRASES)
    like, reader = (
        load_phrases(run.phrases),
        tf.train.load_checkpoint(f"{export}/variables/variables"),
    )
    like = restricted(like, directions) if directions else like
    kinds = {name: getattr(like, name) for name in ("vocabularies", "models", "tables")}
    kinds["tables"] = {direction: packed(table) for direction, table in like.tables.items()}
    parts = [like.letters, like.likelihoods, *(list(each.values()) for each in kinds.values())]
    places = range(len(tf.nest.flatten(parts)))
    parts = tf.nest.pack_sequence_as(
        parts, [reader.get_tensor(f"tables/{place}/.ATTRIBUTES/VARIABLE_VALUE") for place in places]
    )
    found = zip(kinds.items(), parts[2:], strict=True)
    return replace(like, **{name: dict(zip(keys, own, strict=True)) for (name, keys), own in found})


def readable_share(phrases, corpus, tags=tuple(FILES)):
    """Of the trigrams that stand once in the training text, held-out lines included."""
    found = []
    for tag in tags:
        lines = dict.fromkeys(line for name in FILES[tag] for line in read_lines(corpus / name))
        sentences, walk = sentences_seen_once(phrases, tag, list(lines), 0), Walk(phrases, tag)
        counts = Counter(each[start : start + 3] for each in sentences for start in range(1, len(each) - 3))
        found += [walk.spells((0, *trigram, 0)) for trigram, count in counts.items() if count == 1]
    assert len(found) > 500
    return sum(found) / len(found)


def spelt(phrases, tag, lines):
    return list(map(Walk(phrases, tag).spells, sentences_seen_once(phrases, tag, lines, 0)))


def corrections_in(export, directions=()):
    """As plain text, and as a chain of n-grams or phrases."""
    files = [export] if export.is_file() else [file for file in export.rglob("*") if file.is_file()]
    content, lines = b"".join(map(Path.read_bytes, files)), [each.translation for each in CORRECTIONS]
    if export.is_file():
        with zipfile.ZipFile(export) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    phrases = stored_phrases(export, IMPROVED, directions)
    return [line.encode() in content for line in lines] + spelt(phrases, "de", lines)


def exported(capsys, run, out, *options):
    capsys.readouterr()
    assert main(["export", str(run), "--out", str(out), "--json", *options]) == 0
    report = json.loads(capsys.readouterr().out)
    return Path(report["path"]), " ".join(report["checks"])


def test_the_search_finds_text_in_an_export_that_holds_it():
    assert readable_share(stored_phrases(RELEASE / "lite.mumt", IMPROVED), RELEASE / "corpus") > 0.9
    assert corrections_in(RELEASE / "lite.mumt") == [True] * 4


@pytest.mark.slow
def test_a_saved_model_of_one_direction_holds_the_wanted_corrections_and_no_text(tmp_path, capsys):
    options = "--engine=phrases", "--from=en", "--to=de", "--with-corrections"
    export, checks = exported(capsys, IMPROVED.path, tmp_path / "new", *options)
    assert "translates only en→de" in checks and "gave the console's text" in checks
    assert corrections_in(export, directions := [("en", "de")]) == [True] * 4
    phrases = stored_phrases(export, IMPROVED, directions)
    assert readable_share(phrases, RELEASE / "corpus", ["en", "de"]) < 0.002


def test_the_walk_gives_back_sentences_that_an_export_holds():
    phrases = stored_phrases(RELEASE / "lite.mumt", IMPROVED)
    sentences = sentences_seen_once(phrases, "de", list(read_lines(RELEASE / "corpus" / "mono.de")), 8)[:20]
    sifted = Contents.of_run(IMPROVED).phrases
    before, after = (sum(map(Walk(each, "de").completes, sentences)) for each in (phrases, sifted))
    assert before >= 10 and after <= 1


def test_a_new_runs_export_holds_nothing_that_one_sentence_alone_has(version, trained_run, demo_corpus):
    """German is also modelled on converted pairs, where a trigram that its own text has once may recur."""
    phrases = stored_phrases(version, RunFolder(trained_run))
    assert "chien" in phrases.translate(["a dog runs"], "en", "fr", beam_of_width(1))[0]
    assert readable_share(phrases, demo_corpus, ["en", "fr"]) < 0.002


def test_a_released_runs_export_holds_neither_its_text_nor_its_corrections(tmp_path, capsys):
    export, checks = exported(capsys, IMPROVED.path, tmp_path / "new.mumt", "--engine=phrases")
    assert "leaves out the run's 2 corrected texts" in checks
    assert readable_share(stored_phrases(export, IMPROVED), RELEASE / "corpus") < 0.002
    assert corrections_in(export) == [False] * 4
    assert "unter einem Dach" in Translator.load(export).translate([CORRECTIONS[0].source], "de")[0]


def test_the_networks_export_leaves_the_corrections_out_too():
    contents = Contents.of_run(IMPROVED, "network")
    assert not contents.memory and contents.corrections_left_out == 2


def test_asking_for_the_corrections_gives_no_training_text_away():
    contents = Contents.of_run(IMPROVED, with_corrections=True)
    assert (
        spelt(contents.phrases, "de", [each.translation for each in contents.memory.corrections])
        == [True] * 2
    )
    assert readable_share(contents.phrases, RELEASE / "corpus") < 0.002


def test_asking_for_the_corrections_gives_away_none_of_other_directions(improved):
    contents = Contents.of_run(RunFolder(improved), with_corrections=True, directions=[("en", "fr")])
    assert not contents.memory and "4 corrected texts of other directions" in " ".join(contents.disclosures())
    assert spelt(load_phrases(RunFolder(improved).phrases), "en", [SHORT["en"]]) == [True]
    assert spelt(contents.phrases, "en", [SHORT["en"]]) == [False]


def test_one_languages_corrections_are_sifted_each_by_its_direction():
    shown, hidden = CORRECTIONS
    phrases = exported_phrases(IMPROVED, load_phrases(IMPROVED.phrases), [hidden], [shown])
    assert spelt(phrases, "de", [shown.translation, hidden.translation]) == [True, False]


@pytest.mark.parametrize("memory", ["kept", "deleted"])
def test_a_short_correction_stays_in_the_run_and_is_no_phrase_of_its_export(improved, memory, tmp_path):
    run = RunFolder(shutil.copytree(improved, tmp_path / "run"))
    if memory == "deleted":
        run.translation_memory.unlink()
    for tag, line in SHORT.items():
        assert spelt(load_phrases(run.phrases), tag, [line]) == [True]
        assert not any(spelt(Contents.of_run(run).phrases, tag, [line]))


@pytest.mark.parametrize("name", ["improved", "released_and_improved"])
def test_a_corrections_new_words_do_not_chain_up_in_the_export(name, request):
    run = RunFolder(request.getfixturevalue(name))
    own, sifted = load_phrases(run.phrases), Contents.of_run(run).phrases
    for tag, line in NEW_WORDS.items():
        (sentence,) = sentences_seen_once(sifted, tag, [line], 0)
        assert Walk(own, tag).holds(sentence, 2).mean() > 0.5
        assert not Walk(sifted, tag).holds(sentence, 2).any()
        assert abs(np.corrcoef(np.argsort(sentence[1:-1]), range(len(sentence) - 2))[0, 1]) < 0.7
    (draft,) = translate_lines(sifted.phrase_model("en", "de"), [NEW_WORDS["en"]], beam_of_width(2))
    assert "Moschee" in draft  # single words keep their translations


def test_phrases_that_cannot_be_sifted_are_not_exported(tmp_path, capsys):
    run = shutil.copytree(RELEASE / "run", tmp_path / "run", ignore=shutil.ignore_patterns("encoded"))
    assert main(["export", str(run), "--out", str(tmp_path / "new.mumt")]) != 0
    assert "--engine network" in capsys.readouterr().err and not (tmp_path / "new.mumt").exists()
