"""The guides, from their own text. The slow tests run each whole, in a shell, outside the checkout."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

import tf_mumt
from tests.docs import hurried
from tests.docs.pages import GUIDES, ROOT, blocks, commands
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status

WORKER, RESEARCHER, DEPLOYER = (
    GUIDES / f"{name}.md" for name in ("language-worker", "researcher", "deployer")
)
PORTS = ("5000", "2222", "2223")
PATIENCE = 1200  # seconds


def saved(page):
    return {block.file_name: block.text for block in blocks(page) if block.file_name}


def test_a_language_worker_drafts_and_corrects_the_story(trained_run, tmp_path, monkeypatch):
    """The steps that neither train nor export."""
    monkeypatch.chdir(tmp_path)
    first, *later = commands(WORKER)
    assert hurried.main(first) == 0
    monkeypatch.chdir("practice")
    assert yaml.safe_load(saved(WORKER)["ours.yaml"]) == yaml.safe_load(Path("ours.yaml").read_bytes())
    shutil.copytree(trained_run, "runs/ours")
    for words in later:
        if words[:1] == ["check"] or words[:2] == ["translate", "runs/ours"]:
            assert hurried.main(words) == 0, words
    draft, corrected = (
        Path(f"story.de{end}.md").read_text("utf-8").splitlines() for end in ("", ".corrected")
    )
    assert corrected == [f"# {hurried.CORRECTION}", *draft[1:]]
    assert draft[2] not in Path("story.md").read_text("utf-8")


def test_the_researchers_objective_adds_its_term_to_the_loss(trained_run, tmp_path):
    run = shutil.copytree(trained_run, tmp_path / "run")
    model, batches = tf_mumt.prepare(run / "config.yaml", run)
    guide, own = {}, model.add_objective("denoising", 0.5)
    exec(saved(RESEARCHER)["denoising.py"], guide)
    plain, extended = next(iter(batches.map(lambda step: (step, guide["with_denoising"](step, own)))))

    added = extended.batch.source.numpy()[len(plain.batch.source) :]
    sentences = plain.batch.target.numpy()[
        np.isin(plain.batch.objective, [guide["BACK_TRANSLATION"], guide["LEXICON"]])
    ]
    added = added[:, : sentences.shape[1]]
    assert np.array_equal(np.sort(added), np.sort(sentences)) and not np.array_equal(added, sentences)

    before, after = model.test_step(plain), model.test_step(extended)
    assert before["denoising"] == 0 and after["denoising"] > 0
    assert after["loss"] - before["loss"] > 0.4 * after["denoising"]


@pytest.fixture
def follow(tmp_path):
    """Saves a guide's Python files and runs its shell blocks, all but Docker's. Gives what they printed."""
    programs = tmp_path / "bin"
    programs.mkdir()
    for name, words in {"mumt": [sys.executable, hurried.__file__], "python": [sys.executable]}.items():
        (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        (programs / name).chmod(0o755)
    environment = os.environ | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "no_proxy": "127.0.0.1",
    }

    def run(page):
        for name, text in saved(page).items():
            if name.endswith(".py"):
                (tmp_path / name).write_text(
                    re.sub(r"steps_per_epoch=\d+", "steps_per_epoch=2", text), "utf-8"
                )
        script = "".join(b.text for b in blocks(page) if b.language == "sh" and "docker" not in b.text)
        with contextlib.ExitStack() as held:
            for port in PORTS:
                free = held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                script = re.sub(rf"\b{port}\b", str(free), script)
        with (tmp_path / "log").open("w") as log:
            shell = subprocess.Popen(
                ["bash", "-exo", "pipefail", "-c", script],
                cwd=tmp_path,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            shell.wait(PATIENCE)
        finally:
            with contextlib.suppress(ProcessLookupError):  # what a failure left in the background
                os.killpg(shell.pid, signal.SIGKILL)
        printed = (tmp_path / "log").read_text("utf-8")
        assert shell.returncode == 0 and "Traceback" not in printed, printed
        return printed

    return run


@pytest.mark.slow
def test_a_correction_reaches_the_colleagues_draft(follow, tmp_path):
    follow(WORKER)
    assert (tmp_path / "practice/theirs.de.md").read_text("utf-8").startswith(f"# {hurried.CORRECTION}\n")


@pytest.mark.slow
def test_the_researcher_gets_two_comparisons(follow):
    printed = follow(RESEARCHER)
    assert printed.count("p (chrF)") == 2
    losses = dict(re.findall(r"(\w+): denoising loss ([\d.]+)", printed))
    assert float(losses["control"]) == 0 < float(losses["denoising"])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("curl"), reason="the guide calls the server with curl")
def test_the_deployer_serves_exports_and_trains_on_two_workers(follow, tmp_path):
    assert '"translatedText"' in follow(DEPLOYER)
    assert (tmp_path / "practice/saved_models/ours/1/saved_model.pb").is_file()
    assert read_status(RunFolder(tmp_path / "practice/runs/shared")).state == "finished"
