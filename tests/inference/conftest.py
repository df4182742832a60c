import pytest

from tests.inference.loading import load_once


@pytest.fixture(scope="session")
def translator(trained_run):
    return load_once(trained_run)


@pytest.fixture(scope="session")
def english(demo_corpus):
    return (demo_corpus / "val.en").read_text(encoding="utf-8").splitlines()[:20]
