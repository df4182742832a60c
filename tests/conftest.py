import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tf_mumt.corpora.demo import write_demo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the third-party corpora are not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def demo_corpus(tmp_path_factory):
    """The folder of the demo's files: config.yaml, mono.*, pairs.*, val.* and test.*."""
    return write_demo(tmp_path_factory.mktemp("demo")).parent


@pytest.fixture(scope="session")
def trained_run(demo_corpus, tmp_path_factory):
    """A small model, really trained on the demo's corpus. Copy it before changing it."""
    if os.environ.get("MUMT_TEST_RUN"):
        return Path(os.environ["MUMT_TEST_RUN"])
    run = tmp_path_factory.mktemp("runs") / "small"
    settings = ["model.width=64", "train.steps=600", "train.batch_tokens=768", "train.evaluations=2"]
    command = ["train", demo_corpus / "config.yaml", "--run", run, *(f"--set={each}" for each in settings)]
    result = subprocess.run([sys.executable, "-m", "tf_mumt", *command], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return run
