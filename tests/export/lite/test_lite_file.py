import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.translation.loading import with_both_engines
from tf_mumt import MumtError, Translator
from tf_mumt.cli.main import main
from tf_mumt.runs.answers import TRAINING_LIBRARIES
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.translation_memory import Correction, remember

ROOT = Path(__file__).parents[3]
CORRECTION = Correction("en", "fr", "Mind the gap.", "Attention à la marche.")


@pytest.fixture(scope="module")
def path(trained_run, tmp_path_factory):
    """Of a run that is gone, less its directions into English."""
    folder = tmp_path_factory.mktemp("lite")
    run = RunFolder(shutil.copytree(with_both_engines(trained_run), folder / "run"))
    remember(run, [CORRECTION])
    assert (
        main(
            [
                "export",
                str(run.path),
                "--to=fr,de",
                "--with-corrections",
                "--out",
                str(folder / "modèle.mumt"),
            ]
        )
        == 0
    )
    shutil.rmtree(run.path)
    return folder / "modèle.mumt"


@pytest.fixture(scope="module")
def lite(path):
    return Translator.load(path)


def test_it_translates_as_its_run_does(lite, checkpoint, english):
    assert (lite.languages, lite.engines) == (checkpoint.languages, checkpoint.engines)
    assert lite.targets == ("fr", "de")
    for to in lite.targets:
        assert lite.chosen_engines(english, to) == checkpoint.chosen_engines(english, to)
    for engine in lite.engines:
        texts = [each.translate(english, "fr", engine=engine) for each in (lite, checkpoint)]
        assert np.equal(*texts).mean() >= 0.8
    tagged = [f"<b>{line.replace(' ', '</b> ', 1)}" for line in texts[0]]
    assert np.equal(*(each.translate(tagged, "de") for each in (lite, checkpoint))).mean() >= 0.8
    scores = [each.score(english, texts[0], "fr") for each in (lite, checkpoint)]
    assert scores[0] == pytest.approx(scores[1], abs=0.05)
    weights = [
        each.alignment(english[0], texts[0][0], "fr", engine="network").weights for each in (lite, checkpoint)
    ]
    assert np.allclose(*weights, atol=0.05)


def test_its_translation_memory_travels_and_its_card_says_so(path, lite):
    assert lite.translate([CORRECTION.source], "fr") == [CORRECTION.translation]
    assert "translation memory" in zipfile.Path(path, "model_card.md").read_text()


def test_a_line_does_not_depend_on_its_batch(lite, english):
    lines = [*english, "dog", english[0].rstrip(".") * 30, "Pay 7114,55 for order 9000331."]
    for beam in (1, 4):
        together, alone = (
            lite.alternatives(lines, "fr", 1, beam, size, engine="network") for size in (64, 1)
        )
        assert together == alone  # the scores too
    together = [found[0].text for found in together]
    assert "9000331" in together[-1]
    assert lite.score(lines, together, "fr") == [
        lite.score([a], [b], "fr")[0] for a, b in zip(lines, together, strict=True)
    ]
    drawn = [
        [row[0].text for row in lite.sample(lines, "fr", 1, 2.0, seed, size)]
        for seed, size in [(0, 64), (0, 1), (1, 64)]
    ]
    assert drawn[0] == drawn[1] != drawn[2]


def test_it_holds_no_sample_or_path_of_the_corpora(path, demo_corpus):
    with zipfile.ZipFile(path) as archive:
        record, card = (json.loads(archive.read(name)) for name in ("lite.json", "model_card.json"))
        assert not any(str(demo_corpus).encode() in archive.read(name) for name in archive.namelist())
    assert set(record["files"]) == {
        "vocabulary.model",
        "engines.json",
        "translation_memory.json",
    }
    assert card["languages"] == record["config"]["languages"]


@pytest.mark.parametrize(
    "member", ["lite.json", "run/engines.json", "network/weights.npy", "network/1/beam.npy", None]
)
def test_a_damaged_file_is_named(path, tmp_path, member):
    content = bytearray(path.read_bytes())
    if member:
        with zipfile.ZipFile(path) as archive:
            following = archive.infolist()[archive.namelist().index(member) + 1]
        content[following.header_offset - 4] ^= 1
    (damaged := tmp_path / "damaged.mumt").write_bytes(content if member else content[:-100])
    with pytest.raises(MumtError, match="damaged.mumt is damaged"):
        Translator.load(damaged).translate(["A dog."], "fr", engine="network")


def test_damage_to_an_arrays_shape_is_noticed(path, tmp_path):
    content = bytearray(path.read_bytes())
    start = zipfile.ZipFile(path).getinfo("network/weights.npy").header_offset
    content[content.index(b"'shape': (", start) + 10] = ord(" ")
    (tmp_path / "damaged.mumt").write_bytes(content)
    with pytest.raises(MumtError, match="Bad CRC"):
        Translator.load(tmp_path / "damaged.mumt").translate(["A dog."], "fr", engine="network")


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("run/engines.json", {"format": 99}, "from a later tf-mumt"),
        ("lite.json", {"config": {"languages": ["en", "fr"], "model": {"new": 1}}}, "model.new, .* a later"),
        ("lite.json", {"network": False}, "other.mumt has only the phrases engine"),
        ("lite.json", {"phrases": False}, "other.mumt has only the network engine"),
    ],
)
def test_a_part_that_is_later_or_left_out_is_explained(path, tmp_path, member, change, message):
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "other.mumt", "w") as other:
        for name in whole.namelist():
            content = whole.read(name)
            other.writestr(name, json.dumps(json.loads(content) | change) if name == member else content)
    with pytest.raises(MumtError, match=message):
        Translator.load(tmp_path / "other.mumt").translate(["A dog."], "fr", engine="both")


def test_a_later_format_and_a_wrong_name_are_refused(trained_run, tmp_path, capsys):
    with zipfile.ZipFile(tmp_path / "later.mumt", "w") as archive:
        archive.writestr("lite.json", '{"format": 3}')
    with pytest.raises(MumtError, match="has format 3, from a later tf-mumt"):
        Translator.load(tmp_path / "later.mumt")
    assert main(["export", str(trained_run), "--format", "lite", "--out", str(tmp_path / "model.zip")]) == 2
    assert "does not end in .mumt" in capsys.readouterr().err


# Everything but the libraries of the lite install is absent.
WITH_THAT_INSTALL = """
import importlib, pkgutil, sys
path, lines, run, *absent = sys.argv[1:]
sys.modules.update(dict.fromkeys(absent))
from tf_mumt.cli.main import main
for package in ("tui", "tf_mumt.documents", "tf_mumt.server", "tf_mumt.translation.backends.lite"):
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, package + "."):
        importlib.import_module(module.name)
import tf_mumt.cli.evaluate, tf_mumt.cli.prompt, tf_mumt.cli.serve, tf_mumt.worker
for engine in ("auto", "phrases", "network", "both"):
    assert main(["translate", path, lines, "--to", "fr", "--engine", engine, "--json", "--terms", "terms.csv"]) == 0
assert main(["translate", path, "page.html", "--to", "fr", "-o", "page.fr.html"]) == 0
assert main(["evaluate", path, "--to", "fr", lines, lines, "--json"]) == 0
assert main(["export", run, "--out", path]) == 2
"""


def test_the_lite_install_has_all_that_it_needs(path, trained_run, tmp_path):
    rows = re.findall(r"^\w.*", (ROOT / "requirements-lite.txt").read_text(), re.MULTILINE)
    pinned = re.findall(r"^(.*)==", (ROOT / "constraints.txt").read_text(), re.MULTILINE)
    assert {row for row in rows if "==" not in row} <= set(pinned)
    listed = {canonicalize_name(Requirement(row).name) for row in rows} | {"tf-mumt"}
    absent = [
        name
        for name, owners in packages_distributions().items()
        if not listed & set(map(canonicalize_name, owners))
    ]
    assert set(TRAINING_LIBRARIES) <= set(absent)
    (tmp_path / "lines").write_text("A dog runs.\n")
    (tmp_path / "terms.csv").write_text("en,fr\ndog,toutou\n")
    (tmp_path / "page.html").write_text(f"<p>{CORRECTION.source}</p>")
    command = [sys.executable, "-c", WITH_THAT_INSTALL, path, tmp_path / "lines", trained_run, *absent]
    result = subprocess.run(
        command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    assert result.returncode == 0, result.stderr
    *drafts, scores = result.stdout.split("\n", 4)
    drafts, scores = map(json.loads, drafts), json.loads(scores)
    assert [("toutou" in each["translation"], "confidence" in each) for each in drafts] == [(True, True)] * 4
    assert "bleu" in scores
    assert CORRECTION.translation in (tmp_path / "page.fr.html").read_text()
    assert "This needs the full install" in result.stderr
