import pytest

from tf_mumt import Translator


@pytest.fixture(scope="session")
def translator(trained_run):
    return Translator.load(trained_run)


@pytest.fixture(scope="session")
def english(demo_corpus):
    return (demo_corpus / "val.en").read_text(encoding="utf-8").splitlines()[:40]
