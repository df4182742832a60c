"""629816c also tuned the network of an improved run, after its phrases."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tf_mumt import Translator
from tf_mumt.cli.main import main
from tf_mumt.runs.checkpoints import best_checkpoint, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status

RELEASE = Path(__file__).parent / "629816c"
EARLIER = {"A man works under a roof.": "Ein Mann schuftet unter einem Dach."}


@pytest.fixture(params=["finished", "cut off while tuning"])
def improved(request, tmp_path):
    """Until tuning was over, its weights were only in step-*.npz."""
    run = RunFolder(shutil.copytree(RELEASE / "improved", tmp_path / "improved"))
    if request.param != "finished":
        shutil.copy(best_checkpoint(RunFolder(RELEASE / "run")), best_checkpoint(run))
        for file, change in ((run.improvement, {"finished": False}), (run.status, {"state": "running"})):
            file.write_text(json.dumps(run.read_json(file) | change))
    return run


def weights(run):
    return chosen_checkpoint(run).arrays


def test_resuming_finishes_it_and_changes_no_engine(improved):
    before, phrases = weights(improved), improved.phrases.read_bytes()
    assert main(["train", str(improved.config), "--set=train.minutes=99"]) == 0
    status = read_status(improved)
    assert (status.state, status.best_step) == ("finished", chosen_checkpoint(improved).state["step"])
    assert improved.phrases.read_bytes() == phrases
    np.testing.assert_equal(weights(improved), before)


def test_the_command_that_made_it_resumes_it(improved):
    sheet = RELEASE / "corpus" / "corrections.csv"
    assert main(["improve", str(RELEASE / "run"), str(sheet), f"--run={improved.path}"]) == 0
    assert read_status(improved).state == "finished"


def test_it_is_improved_again_and_exported_with_its_network_and_all_corrections(improved, tmp_path):
    later = {"A wombat sleeps.": "Ein Plumpbeutler schläft."}
    sheet, again, lite = tmp_path / "pairs.tsv", tmp_path / "again", tmp_path / "again.mumt"
    sheet.write_text("en\tde\n" + "\t".join(*later.items()), "utf-8")
    assert main(["improve", str(improved.path), str(sheet), f"--run={again}"]) == 0
    np.testing.assert_equal(weights(RunFolder(again)), weights(improved))
    assert main(["export", str(again), f"--out={lite}", "--with-corrections", "--engine=phrases"]) == 0
    translator = Translator.load(lite)
    assert translator.translate([*EARLIER, *later], "de") == [*EARLIER.values(), *later.values()]
    assert "Plumpbeutler" in translator.translate(["The man sees a wombat."], "de", source="en")[0]
