import gc
import os
import random
import shutil
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import portalocker
import pytest
import yaml
from hypothesis import settings

from tests.translation.loading import load_once
from tf_mumt.demo.sample import write_demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# The longest groups, longest first. One that started late would leave the other worker idle at the end.
LONG_GROUPS = (
    "trained",
    "test_journey",
    "test_distribution",
    "test_resuming",
    "test_screens",
    "test_text_ops",
    "test_attention",
    "test_released",
    "test_learning",
    "test_keras_api",
    "test_em_step",
)


def pytest_configure(config):
    # Imports and traces make millions of lasting objects, and collecting among them took a tenth of the time.
    gc.set_threshold(100_000, 20, 20)
    config.option.loadscopereorder = False  # or xdist would order the groups by their number of tests


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture share a worker process, and the long groups start first."""
    with_model = {item.path for item in items if "trained_run" in item.fixturenames}
    groups = {item: "trained" if item.path in with_model else item.path.stem for item in items}
    for item, group in groups.items():
        item.add_marker(pytest.mark.xdist_group(group))
    ranks = {group: rank for rank, group in enumerate(LONG_GROUPS)}
    items.sort(key=lambda item: ranks.get(groups[item], len(ranks)))


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the third-party corpora are not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session", params=["model-written", "ntrex"])
def fourteen_languages(request, tmp_path_factory):
    """A file for each language, all aligned: first a small sample, then real news where that is at hand."""
    if request.param == "ntrex":
        files = sorted((request.getfixturevalue("shared_data") / "ntrex").glob("ntrex.*"))
        return {path.suffix[1:]: path for path in files}
    sentences = yaml.safe_load(Path(__file__).with_name("fourteen_languages.yaml").read_bytes())
    rows = [row for size in range(1, 5) for row in permutations(range(4), size)]
    random.Random(1).shuffle(rows)
    folder = tmp_path_factory.mktemp("fourteen")
    for tag, texts in sentences.items():
        (folder / tag).write_bytes(
            "".join(" ".join(texts[at] for at in row) + "\r\n" for row in rows).encode()
        )
    return {tag: folder / tag for tag in sentences}


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Gives the folder that `make(folder)` fills, in whichever worker asks first.

    MUMT_TEST_MODELS names a folder that keeps them from one test run to the next.
    """
    own = tmp_path_factory.getbasetemp()
    shared = Path(os.environ.get("MUMT_TEST_MODELS") or (own if worker_id == "master" else own.parent))
    shared.mkdir(parents=True, exist_ok=True)

    def folder_of(name, make):
        with portalocker.Lock(shared / f"{name}.lock", timeout=900):
            if not (done := shared / f"{name}.done").exists():
                shutil.rmtree(shared / name, ignore_errors=True)
                make(shared / name)
                done.touch()
        return shared / name

    return folder_of


@pytest.fixture(scope="session")
def demo_corpus(made_once):
    """The folder of the demo's files: config.yaml, mono.*, pairs.*, val.* and test.*."""
    return made_once("demo", write_demo)


@pytest.fixture(scope="session")
def trained_run(demo_corpus, made_once, tmp_path_factory):
    """A small model, really trained on the demo's corpus. Copy it before changing it."""
    settings = [
        "model.width=64",
        "train.steps=300",
        "train.batch_tokens=512",
        "train.evaluations=1",
        "distribute.replicas=1",
    ]

    def train(run):
        command = [
            "train",
            demo_corpus / "config.yaml",
            "--run",
            run,
            *(f"--set={each}" for each in settings),
        ]
        result = subprocess.run([sys.executable, "-m", "tf_mumt", *command], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr

    return shutil.copytree(made_once("small", train), tmp_path_factory.mktemp("runs") / "small")


@pytest.fixture(scope="session")
def translator(trained_run):
    return load_once(trained_run)


@pytest.fixture(scope="session")
def english(demo_corpus):
    return (demo_corpus / "val.en").read_text(encoding="utf-8").splitlines()[:20]
