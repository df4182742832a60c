import pytest

from tests.smt.tables import unweighted


@pytest.fixture(scope="session")
def read(demo_corpus):
    return lambda name: (demo_corpus / name).read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="session")
def english_french(read):
    return unweighted(list(zip(read("pairs.en"), read("pairs.fr"), strict=True))[:1500])
