import pytest

from tf_mumt import Translator
from tf_mumt.data.readers.lines import read_lines
from tf_mumt.evaluation.scores import score


@pytest.mark.parametrize(("source", "target"), [("en", "de"), ("de", "en"), ("de", "fr")])
@pytest.mark.parametrize("engine", ["network", "phrases"])
def test_a_small_model_learns_directions_that_have_no_pairs(trained_run, demo_corpus, engine, source, target):
    texts, references = (list(read_lines(demo_corpus / f"test.{tag}")) for tag in (source, target))
    outputs = Translator.load(trained_run).translate(texts, to=target, beam=1, engine=engine)
    assert score(texts, references, target).bleu < 2
    assert score(outputs, references, target).bleu > 30
