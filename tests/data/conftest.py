import pytest

from tf_mumt.config.loading import parse_config
from tf_mumt.data.inspection import inspect_corpora


@pytest.fixture
def inspect(tmp_path):
    """Writes the files, then inspects a config with these data settings."""

    def inspect(files, languages=("en", "fr"), settings=None, **data):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return inspect_corpora(
            parse_config({"languages": languages, "data": data, **(settings or {})}, tmp_path)
        )

    return inspect


@pytest.fixture
def english(inspect):
    """The corpus that one monolingual entry gives."""

    def english(files, entry, **settings):
        monolingual = {"en": entry, "fr": "other.fr"}
        return inspect(files | {"other.fr": "Bonjour."}, monolingual=monolingual, **settings).monolingual[
            "en"
        ]

    return english
