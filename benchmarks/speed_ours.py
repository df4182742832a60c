"""tf-mumt's entries in speed.py."""

# ruff: noqa: E402 (TensorFlow is imported as the commands import it)
from collections.abc import Callable

import numpy as np
from speed_job import LENGTH, SOURCE, TARGET, Job

from tf_mumt.tensorflow_startup import import_quietly

import_quietly()

from tf_mumt.config.loading import parse_config
from tf_mumt.config.settings import Config
from tf_mumt.config.train import OBJECTIVES
from tf_mumt.layers.output import Sample
from tf_mumt.model.batch import Batch, StepInput
from tf_mumt.model.em import EMModel
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.model.objectives import DIRECT
from tf_mumt.model.optimizer import Optimizer
from tf_mumt.runs.settings import read_config
from tf_mumt.text.pieces import END
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.distribute.strategy import compile_step, make_strategy
from tf_mumt.training.initial_model import POLICIES, initial_model
from tf_mumt.training.preparing.sizing import SOFTMAX_SAMPLES
from tf_mumt.training.trainer import Trainer

Work = Callable[[], int]


def training(job: Job, precision: str, tokens: int, replicas: int, em: bool = False) -> Work:
    strategy = make_strategy(replicas, Cluster())
    config = _config(job)
    with strategy.scope():
        model = EMModel(config, job.vocabulary, _vocabulary_mask(job), dtype=POLICIES[precision])
        model.compile(Optimizer())
    _never_end(model)
    step = compile_step(strategy, model)
    source, target = job.pairs(tokens)
    columns = (np.full(len(source), value, np.int32) for value in (1, 0 if em else DIRECT, 0, 0))
    batch = Batch(source, target, *columns, np.full(len(source), 1 / tokens, np.float32))
    pieces = np.sort(np.random.default_rng(0).permutation(job.outputs)[:SOFTMAX_SAMPLES])
    sample = Sample.of([pieces] * 2, [np.full(len(pieces), len(job.outputs) / len(pieces))] * 2)
    data = StepInput(batch, np.ones(len(OBJECTIVES), np.float32), np.zeros(2, np.int64), sample)

    def work() -> int:
        # A rate of 0 costs the same, and keeps the E-step's length as it is.
        assert step(data, np.float32(0), np.zeros(0))[0].applied.numpy()
        return tokens

    return work


def of_run(job: Job, tokens: int, replicas: int) -> Work:
    """The run's own network, on the batches of its first stage."""
    data = open_prepared(job.run)
    config = read_config(job.run).changed(train={"batch_tokens": tokens})
    with make_strategy(replicas, Cluster()).scope():
        model, _ = initial_model(job.run, config, data)
    trainer = Trainer(model, data, Cluster())
    return lambda: trainer.update(np.zeros(0))[1]


def _never_end(model: EncoderDecoder) -> None:
    """With a logit of 0 among random ones the end is never chosen, so every output runs to `max_length`."""
    table = model.embedding.pieces.numpy()
    table[END] = 0
    model.embedding.pieces.assign(table)


def _config(job: Job) -> Config:
    width, hidden, heads, layers = job.shape
    model = {"width": width, "feed_forward": hidden, "heads": heads, "dropout": 0.0, "max_length": LENGTH}
    model |= {"encoder_layers": layers, "decoder_layers": layers, "linformer": {"k": LENGTH}}
    model["convolution"] = True
    data = {"monolingual": {SOURCE: "unread", TARGET: "unread"}}
    return parse_config({"languages": [SOURCE, TARGET], "data": data, "model": model}, job.scratch)


def _vocabulary_mask(job: Job) -> np.ndarray:
    return np.stack([np.isin(np.arange(Vocabulary(job.vocabulary).size), job.outputs)] * 2)
