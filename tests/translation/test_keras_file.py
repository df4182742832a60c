import zipfile
from pathlib import Path

import pytest

from tf_mumt import MumtError, Translator
from tf_mumt.cli.main import main
from tf_mumt.model.em import EMModel
from tf_mumt.model.loading import load_model
from tf_mumt.runs.folder import RunFolder

RELEASED = Path(__file__).parents[1] / "released" / "9060eaf"


def test_a_keras_file_translates_as_its_weights_do(tmp_path, capsys):
    network, vocabulary, config, _ = load_model(RunFolder(RELEASED / "run"))
    model = EMModel(config, vocabulary.proto, network.vocabulary_mask)
    for name, weight in model.named_weights().items():
        weight.assign(network.named_weights()[name])
    model.save(tmp_path / "own.keras")
    source = RELEASED / "corpus" / "val.en"
    assert main(["translate", str(tmp_path / "own.keras"), str(source), "--to", "de", "--beam", "1"]) == 0
    texts = source.read_text(encoding="utf-8").splitlines()
    expected = Translator.from_model(network, vocabulary, config).translate(texts, "de", beam=1)
    assert capsys.readouterr().out.splitlines() == expected


@pytest.mark.parametrize("saved", ['{"config": {"layers": []}}', "[]"])
def test_a_file_that_is_no_such_model_is_refused(tmp_path, saved):
    path = tmp_path / "other.keras"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("config.json", saved)
    with pytest.raises(MumtError, match="another kind of Keras model"):
        Translator.load(path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(MumtError, match="is damaged"):
        Translator.load(path)
