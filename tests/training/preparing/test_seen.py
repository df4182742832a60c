"""A run that starts from another is scored only on text that the inherited weights have not trained on."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tf_mumt.config.loading import load_config
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import write_config
from tf_mumt.runs.status import Status
from tf_mumt.text.normalizing import normalize
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.preparing import setup
from tf_mumt.training.preparing.held_out import HeldOut, stored_lines
from tf_mumt.training.preparing.seen import seen_before
from tf_mumt.training.reporting.journal import Journal

RELEASED = Path(__file__).parents[2] / "released" / "629816c"  # it held out 30 of its 300 pairs


@pytest.fixture
def parent(tmp_path):
    shutil.copytree(RELEASED / "corpus", tmp_path / "corpus")
    return RunFolder(shutil.copytree(RELEASED / "run", tmp_path / "run"))


def child_config(parent, *settings):
    corpus = parent.path.with_name("corpus")
    return load_config(corpus / "config.yaml", [f"train.start_from={parent.path}", "seed=7", *settings])


def untrained(parent):
    """The English of the pairs that it held out, or that were too long for it."""
    sides = ((RELEASED / "corpus" / f"pairs.{tag}").read_text().splitlines() for tag in ("en", "fr"))
    encode = Vocabulary.load(parent.vocabulary).encode
    too_long = {row[0] for row in zip(*sides, strict=True) if max(map(len, encode(row))) >= 48}
    return stored_lines(parent)["en"] | too_long


def held_out(config):
    inspection = inspect_corpora(config)
    samples = {tag: [line for (line,) in corpus.sample] for tag, corpus in inspection.monolingual.items()}
    return HeldOut.of(inspection, samples, True, config.seed, seen_before(config))


@pytest.mark.parametrize("has_encoded_text", [True, False])
def test_of_the_same_text_only_what_the_parent_has_not_trained_on_is_held_out(parent, has_encoded_text):
    if not has_encoded_text:
        shutil.rmtree(parent.encoded)
    found, spared = held_out(child_config(parent)), stored_lines(parent)
    assert len(found.pairs["en", "fr"]) == 30 and not found.trained_on
    assert {x for x, _ in found.pairs["en", "fr"]} <= untrained(parent)
    encode = Vocabulary.load(parent.vocabulary).encode_one
    german = (RELEASED / "corpus" / "mono.de").read_text().splitlines()  # with soft hyphens
    too_long = normalize([line for line in german if len(encode(line)) >= 48])
    assert set(found.lines["de"]) <= {*spared["de"], *too_long}


def test_new_pairs_are_held_out_too(parent):
    rng, letters = np.random.default_rng(0), list("abcdefghij ")
    new = {tag: ["x" + "".join(rng.choice(letters, 20)) + "x" for _ in range(700)] for tag in ("en", "fr")}
    for tag, lines in new.items():
        with (parent.path.with_name("corpus") / f"pairs.{tag}").open("a") as file:
            file.write("\n".join(lines))
    english = [x for x, _ in held_out(child_config(parent)).pairs["en", "fr"]]
    assert len(english) == 100
    assert {x for x in english if not x.startswith("x")} <= untrained(parent)


def test_what_an_earlier_ancestor_saw_counts(parent, tmp_path):
    middle = RunFolder(shutil.copytree(parent.path, tmp_path / "middle"))
    write_config(middle, child_config(parent))
    (middle.encoded / "manifest.json").write_text('{"corpora": {}, "writable": [[], [], []]}')
    line = (RELEASED / "corpus" / "mono.de").read_text().splitlines()[1]
    assert seen_before(child_config(middle))("de", line)
    shutil.rmtree(parent.path)
    assert not seen_before(child_config(middle))("de", line)


def test_validation_pairs_that_the_parent_trained_on_are_left_out(parent, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(setup, "prepare", lambda *_: None)
    corpus, child = tmp_path / "corpus", RunFolder.create(tmp_path / "child")
    pairs = f"[{{en: {corpus}/pairs.en, fr: {corpus}/pairs.fr}}]"
    config = child_config(parent, f"data.validation={pairs}", "data.parallel=[]")
    setup.set_up(child, *setup.accept(child, config), Journal(None, Status()))
    assert child.read_json(child.validation)["en:fr"]
    assert "of the 300 validation pairs of en:fr are left out" in capsys.readouterr().err
    assert {x for x, _ in child.read_json(child.validation)["en:fr"]} <= untrained(parent)
