"""629816c wrote these files' graphs, from random weights, and their outputs. They have no shortlist or phrases."""

import json
from pathlib import Path

import pytest

from tf_mumt import Translator

FOLDER = Path(__file__).parent / "format_1"
OUTPUTS = json.loads((FOLDER / "outputs.json").read_bytes())


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_released_file_translates_as_it_did_whatever_its_attention(name):
    translator, stored = Translator.load(FOLDER / f"{name}.mumt"), OUTPUTS[name]
    texts = stored["texts"]
    for batch_size in (1, 64):
        assert translator.translate(texts, "fr", 1, batch_size) == stored["greedy"]
    assert translator.translate(texts, "fr", 3) == stored["beam"]
    assert [row[0].text for row in translator.sample(texts, "fr", 1, 1.0, 0)] == stored["samples"]
    assert translator.score(texts, texts[::-1], "fr") == pytest.approx(stored["scores"], abs=1e-4)
