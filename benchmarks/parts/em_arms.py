"""One warm start, and what its network writes after each way of going on."""

import sys
import time
from collections.abc import Mapping
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from commands import write_config
from tasks import TASKS, Direction

import tf_mumt
from tf_mumt.config.train import WITH_LATENTS, Stage
from tf_mumt.evaluation.guiding import UNTUNED
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.model.loading import assign_weights
from tf_mumt.runs.checkpoints import AVERAGE
from tf_mumt.runs.engines import EngineChoice
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.distribute.cluster import Cluster
from tf_mumt.training.distribute.strategy import compile_step
from tf_mumt.training.state import averaged_weights
from tf_mumt.training.trainer import Trainer
from tf_mumt.translation.engines import Engines, keras_network

Texts = Mapping[Direction, tuple[list[str], list[str]]]


class Arm(NamedTuple):
    terms: tuple[str, ...]  # of EM
    e_step: str = "greedy"


ARMS = {
    "no EM": Arm(()),
    "back-translation": Arm(("back_translation",)),
    "with cross-translation": Arm(WITH_LATENTS),
    "sampled": Arm(WITH_LATENTS, "sample"),
}


class WarmStart:
    def __init__(self, task: str, data: Path, out: Path, minutes: float) -> None:
        self.task, self.data, self.seconds, self.run = TASKS[task], data, 60 * minutes, RunFolder(out / task)
        settings = self.task.settings(data) | {"distribute": {"replicas": 1}}
        self.model, _ = tf_mumt.prepare(write_config(out / f"{task}.yaml", settings), self.run.path)
        self.config, self.prepared = self.model.run_config, open_prepared(self.run)
        self.trainer = Trainer(self.model, self.prepared, Cluster())
        warm, self.em = self.config.train.stages
        self.train(warm, warm.share)
        self.saved = [(each, each.numpy()) for each in (*self.model.weights, *self.model.optimizer.variables)]
        self.state = self.trainer.state.step, dict(self.trainer.state.positions), warm.share

        self.network = EncoderDecoder(self.config.model, self.prepared.vocabulary_mask)
        backend = keras_network(self.network, self.prepared.vocabulary, self.config)
        phrases = load_phrases(self.run.phrases)
        choice = EngineChoice(tuned=dict.fromkeys(permutations(self.config.languages, 2), UNTUNED))
        engines = Engines(lambda: backend, lambda: phrases, choice)
        self.translator = tf_mumt.Translator.from_engines(engines, self.prepared.vocabulary, self.config)

    def unpaired(self, split: str, lines: int | None) -> Texts:
        """Sources and references of the directions that have no pairs, or else of all."""
        texts = {
            key: (x[:lines], y[:lines]) for key, (x, y) in self.task.references(self.data, split).items()
        }
        return {key: rows for key, rows in texts.items() if set(key) != set(self.task.paired or ())} or texts

    def train(self, stage: Stage, until: float) -> None:
        trainer, state, first = self.trainer, self.trainer.state, self.trainer.state.step
        while state.progress < until:
            data, _ = trainer.batches.step_input(state.step, stage, state.positions)
            began = time.process_time()
            trainer.compiled_step(data, np.float32(trainer.learning_rate), np.zeros(1))
            state.progress += (
                (time.process_time() - began) / self.seconds * (state.step > first)
            )  # it may trace
            state.step += 1
        print(f"{state.step - first} updates of {stage.objectives}", file=sys.stderr)

    def outputs(self, arm: Arm, texts: Texts) -> dict[tuple[Direction, str], list[str]]:
        self.rewind(arm.e_step)
        self.train(self.stage(arm), 1.0)
        return self.translated(texts)

    def rewind(self, e_step: str) -> None:
        if e_step != self.model.run_config.train.e_step:
            self.model.run_config = self.config.changed(train={"e_step": e_step})
            self.trainer.compiled_step = compile_step(self.model.distribute_strategy, self.model)
        for variable, value in self.saved:
            variable.assign(value)
        state = self.trainer.state
        state.step, positions, state.progress = self.state
        state.positions = dict(positions)

    def stage(self, arm: Arm) -> Stage:
        """The terms that are left out give their weight to another of EM's, or else to the synthetic pairs."""
        weights = dict(self.em.objectives)
        freed = sum(weights.pop(name, 0) for name in WITH_LATENTS if name not in arm.terms)
        heir = arm.terms[0] if arm.terms else "lexicon"
        return self.em.model_copy(update={"objectives": weights | {heir: weights[heir] + freed}})

    def translated(self, texts: Texts) -> dict[tuple[Direction, str], list[str]]:
        assign_weights(self.network, averaged_weights(self.model), AVERAGE)
        return {
            (direction, engine): self.translator.translate(
                lines, direction[1], engine=engine, source=direction[0]
            )
            for engine in ("network", "both")
            for direction, (lines, _) in texts.items()
        }
