import pytest

from tf_mumt import Translator
from tf_mumt.errors import MumtError
from tf_mumt.runs.status import read_status
from tf_mumt.training import session
from tf_mumt.training.distribute.interruptions import Stopped
from tf_mumt.training.reporting.monitor import Monitor


def test_a_run_translates_before_its_first_update_and_owns_up_to_learning_little(
    bench, idle_network, monkeypatch, capsys
):
    """One language's only text is machine-made, and the other has too little to match."""
    synthetic = f"data.parallel=[{{en: {bench.folder}/pairs.en, fr: {bench.folder}/pairs.fr, synthetic: fr}}]"
    settings = synthetic, f"data.monolingual={{en: {bench.folder}/mono.en, de: {bench.folder}/mono.de}}"

    monkeypatch.setattr(Monitor, "_translate", lambda _, lines, target: list(lines))

    def stop(*_):
        raise Stopped

    with monkeypatch.context() as patch:
        patch.setattr(session, "_run_trainer", stop)
        assert bench.train("early", *settings) == 0
    translator, (source, wanted) = (
        Translator.load(bench.run("early").path),
        ((bench.folder / f"pairs.{tag}").read_text().splitlines()[:20] for tag in ("en", "fr")),
    )
    assert sum(map(str.__eq__, translator.translate(source, "fr"), wanted)) > 10
    with pytest.raises(MumtError):
        translator.translate(source, "fr", engine="network")

    assert bench.train("early", *settings) == 0
    printed, found = capsys.readouterr().err, read_status(bench.run("early")).shortcomings
    assert any("en→de" in each and "little better than chance" in each for each in found)
    assert "Try it" not in printed and "It has learnt little" in printed
