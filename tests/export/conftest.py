import contextlib
import io
import json
import shutil
from pathlib import Path

import pytest

from tests.translation.loading import load_once, with_both_engines
from tf_mumt.cli.main import main


@pytest.fixture(scope="session")
def report(trained_run, tmp_path_factory):
    """What `mumt export --json` says of a run that uses both engines and has been moved."""
    folder = tmp_path_factory.mktemp("export") / "new place"
    run = shutil.copytree(with_both_engines(trained_run), folder / "modèle")
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(["export", str(run), "--out", str(folder / "servi à"), "--json"]) == 0
    shutil.rmtree(run)
    return json.loads(output.getvalue())


@pytest.fixture(scope="session")
def version(report):
    return Path(report["path"])


@pytest.fixture(scope="session")
def checkpoint(trained_run):
    return load_once(with_both_engines(trained_run))
