"""`recipe: phrases`: the counts alone."""

import shutil
import subprocess
import sys

import pytest

from tf_mumt import MumtError, Translator
from tf_mumt.cli.main import main
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status

WITHOUT_TENSORFLOW = """
import sys
sys.modules.update(dict.fromkeys(["tensorflow", "tensorflow_text", "keras", "tensorboard"]))
from tf_mumt.cli.main import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def folder(demo_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrases")
    for tag in ("en", "fr"):
        (folder / tag).write_text("".join((demo_corpus / f"pairs.{tag}").read_text().splitlines(True)[:600]))
    (folder / "a.yaml").write_text(
        "languages: [en, fr]\nrecipe: phrases\ndata: {parallel: [{en: en, fr: fr}]}\n"
    )
    command = [sys.executable, "-c", WITHOUT_TENSORFLOW, "train", "a.yaml", "--run=run"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0 and "untrained" not in result.stderr, result.stderr
    return folder


@pytest.fixture
def copy(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "copy"))
    return RunFolder(tmp_path / "copy" / "run")


def test_the_run_ends_with_its_phrases_and_needs_no_tensorflow(copy):
    translator = Translator.load(copy.path)
    assert (read_status(copy).state, translator.engines) == ("finished", ("phrases",))
    assert translator.translate(["The man sees the doctor."], "fr") == ["L'homme voit le médecin."]
    with pytest.raises(MumtError, match="recipe: phrases"):
        translator.translate(["A dog."], "fr", engine="network")


def test_the_same_command_keeps_it_and_other_text_is_refused(copy, capsys):
    stamp = copy.phrases.stat().st_mtime_ns
    assert main(["train", "a.yaml", "--run=run"]) == 0
    (copy.path.parent / "en").write_text((copy.path.parent / "en").read_text().replace("man", "boy"))
    assert main(["train", "a.yaml", "--run=run"]) == 2 and "The text has changed" in capsys.readouterr().err
    assert (copy.phrases.stat().st_mtime_ns, read_status(copy).state) == (stamp, "finished")


def test_it_is_improved_and_exported_as_any_run(copy):
    (copy.path.parent / "a.csv").write_text("source (en),correction (fr)\nThe zebu sleeps.,Le zébu dort.\n")
    assert main(["improve", "run", "a.csv", "--run=better"]) == 0
    assert main(["export", "better", "--out=a.mumt"]) == 0
    assert "zébu" in Translator.load("a.mumt").translate(["The man sees the zebu."], "fr")[0]
