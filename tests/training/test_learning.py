from statistics import fmean

import numpy as np
import pytest

from tf_mumt import Translator
from tf_mumt.config.loading import load_config
from tf_mumt.evaluation.scores import score
from tf_mumt.files.lines import read_lines
from tf_mumt.model.loading import assign_weights, load_model
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.counted_start import counted_weights
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.distribute.strategy import make_strategy
from tf_mumt.training.initial_model import new_model
from tf_mumt.training.trainer import Trainer
from tf_mumt.translation.engines import Engines, keras_network
from tf_mumt.translation.limits import DEFAULT_BEAM

UNPAIRED = [("en", "de"), ("de", "en"), ("de", "fr"), ("fr", "de")]
EM_STEPS = 400
EM_ALONE = "[{name: EM, rate: 0.6, objectives: {back_translation: 1, cross_translation: 1, supervised: 0.4}}]"


def bleu(translator, corpus, direction, engine):
    texts, references = (list(read_lines(corpus / f"test.{tag}")) for tag in direction)
    assert score(texts, references, direction[1]).bleu < 2
    beam = 1 if engine == "network" else DEFAULT_BEAM
    return score(
        translator.translate(texts, to=direction[1], beam=beam, engine=engine), references, direction[1]
    ).bleu


@pytest.mark.parametrize("engine", ["network", "phrases"])
def test_a_small_model_learns_directions_that_have_no_pairs(trained_run, demo_corpus, engine):
    translator = Translator.load(trained_run)
    assert min(bleu(translator, demo_corpus, direction, engine) for direction in UNPAIRED) > 30


def test_the_lexicon_bias_and_the_alignment_state_translate_before_any_update(trained_run, demo_corpus):
    """The bias gives the words, and the state leads the pointer along the source. Neither does much alone."""
    run = RunFolder(trained_run)
    data, config = open_prepared(run), load_config(run.config)
    texts, references = (list(read_lines(demo_corpus / f"val.{tag}"))[:50] for tag in ("en", "de"))

    def chrf(*changes):
        model = new_model(load_config(run.config, changes), data)
        assign_weights(
            model,
            {name: each.numpy() for name, each in model.named_weights().items()}
            | counted_weights(model, run, data.vocabulary),
        )
        network = keras_network(model, data.vocabulary, config)
        translator = Translator.from_engines(Engines(lambda: network), data.vocabulary, config)
        return score(translator.translate(texts, "de", beam=1), references, "de").chrf

    assert chrf() > 55 > 35 > chrf("model.alignment_state=false")


def test_em_lifts_the_network_above_the_counts(trained_run, demo_corpus):
    """German is learnt through the E-step alone here. With one that copies its input, BLEU ends 13 below them."""
    run = RunFolder(trained_run)
    data = open_prepared(run)
    config = load_config(run.config, [f"train.steps={EM_STEPS}", f"train.stages={EM_ALONE}"])
    with make_strategy(1, Cluster()).scope():
        model = new_model(config, data)
    assign_weights(model, {name: each.numpy() for name, each in load_model(run)[0].named_weights().items()})
    trainer = Trainer(model, data, Cluster())
    for step in range(EM_STEPS):
        trainer.state.progress = step / EM_STEPS
        trainer.update(np.zeros(4))

    network = keras_network(model, data.vocabulary, config)
    trained = Translator.from_engines(Engines(lambda: network), data.vocabulary, config)
    start = Translator.load(trained_run)
    before, counts, after = (
        fmean(bleu(translator, demo_corpus, direction, engine) for direction in UNPAIRED)
        for translator, engine in [(start, "network"), (start, "phrases"), (trained, "network")]
    )
    assert before < counts + 2 < after
