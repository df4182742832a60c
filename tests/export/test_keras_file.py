import pytest

from tf_mumt import Translator
from tf_mumt.cli.main import main


@pytest.fixture(scope="module")
def keras_file(trained_run, tmp_path_factory):
    out = tmp_path_factory.mktemp("keras") / "own.keras"
    assert main(["export", str(trained_run), "--out", str(out)]) == 0
    return out


def test_it_translates_as_the_runs_network_does(keras_file, translator, english):
    wanted = translator.translate(english, "de", beam=1, engine="network")
    assert Translator.load(keras_file).translate(english, "de", beam=1) == wanted


def test_it_is_not_written_over_by_its_own_export(keras_file, capsys):
    assert main(["export", str(keras_file), "--out", str(keras_file)]) == 2
    assert "is an input too" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--engine=phrases", "--to=de", "--with-corrections"])
def test_what_it_cannot_hold_is_refused(trained_run, tmp_path, capsys, option):
    assert main(["export", str(trained_run), "--out", str(tmp_path / "own.keras"), option]) == 2
    assert "the network alone" in capsys.readouterr().err and not any(tmp_path.iterdir())
