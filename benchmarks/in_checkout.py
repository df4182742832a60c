"""The work of against_release.py's child processes, each with the code of one checkout."""

import sys
import time
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any

import numpy as np

PACKAGES = {"tf_mumt": "tf_mumt", "tf_mumt_configs": "configs"}  # and their folders
STILL = "train.learning_rate=0.000000000001"  # costs the same, and keeps the E-step's length as it is

translator: Any = None
trainer: Any = None


class CheckoutFinder:
    """An editable install would supply any module that the checkout lacks, so this finder has the last word."""

    def __init__(self, checkout: Path) -> None:
        self._checkout = checkout

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if name in PACKAGES:
            return spec_from_file_location(name, self._checkout / PACKAGES[name] / "__init__.py")
        if name.partition(".")[0] not in PACKAGES:
            return None
        if spec := PathFinder.find_spec(name, path):
            return spec
        raise ModuleNotFoundError(f"{self._checkout} has no {name}", name=name)


def import_only_from(checkout: Path) -> None:
    assert PACKAGES.keys().isdisjoint(sys.modules), "tf_mumt was imported too early"
    sys.meta_path.insert(0, CheckoutFinder(checkout))


def timed(work: Callable, *arguments: Any) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def mumt(words: list[str]) -> int:
    from tf_mumt.cli.main import main

    return main(words)


def load_translator(run: Path) -> None:
    global translator
    if _is_first_release():
        from tf_mumt.translation.threads import keep_ops_whole
    else:
        from tf_mumt.inference.threads import keep_ops_whole
    keep_ops_whole()
    from tf_mumt import Translator

    translator = Translator.load(run)


def translate(lines: list[str], target: str, beam: int) -> list[str]:
    return translator.translate(lines, target, beam, **({} if _is_first_release() else {"engine": "network"}))


def load_trainer(path: Path) -> None:
    """From the run's newest checkpoint."""
    global trainer
    from tf_mumt.config.loading import load_config
    from tf_mumt.runs.folder import RunFolder
    from tf_mumt.tensorflow_startup import import_quietly

    import_quietly()
    run = RunFolder.open(path)
    trainer = (_first_trainer if _is_first_release() else _trainer)(run, load_config(run.config, [STILL]))


def update(progress: float, count: int) -> None:
    """Every version draws the same batches, so long as each is asked for the same updates."""
    trainer.state.progress = progress
    for _ in range(count):
        assert trainer.update(np.zeros(0))[0].applied


def _is_first_release() -> bool:
    import tf_mumt

    return "prepare" not in tf_mumt.__all__


def _trainer(run: Any, config: Any) -> Any:
    from tf_mumt.training.batches.prepared import open_prepared
    from tf_mumt.training.distribute.cluster import Cluster
    from tf_mumt.training.distribute.strategy import make_strategy
    from tf_mumt.training.initial_model import initial_model
    from tf_mumt.training.trainer import Trainer

    data = open_prepared(run)
    with make_strategy(config.distribute.replicas, Cluster()).scope():
        model, checkpoint = initial_model(run, config, data)
    return Trainer(model, data, Cluster(), checkpoint)


def _first_trainer(run: Any, config: Any) -> Any:
    from tf_mumt.training.cluster import Cluster
    from tf_mumt.training.prepared import open_prepared
    from tf_mumt.training.strategy import make_strategy

    from tf_mumt.runs.checkpoints import newest_first, read_checkpoint
    from tf_mumt.training.state import restore
    from tf_mumt.training.trainer import Trainer

    strategy = make_strategy(config.distribute.replicas, Cluster())
    first = Trainer(config, open_prepared(run), strategy, Cluster())
    first.state = restore(first.model, read_checkpoint(newest_first(run)[0]))
    return first
