"""The settings of older runs."""

from typing import Any

from tf_mumt.config.model import PARTS
from tf_mumt.config.settings import Config


def upgraded_config(config: Config, run_format: int) -> Config:
    """With a value for each setting that the run's format lacks or spells otherwise."""
    model: dict[str, Any] = {}
    train: dict[str, Any] = {}
    if run_format == 1:
        model |= {"convolution": bool(config.model.convolution), "dropout": config.model.dropout or None}
        train |= {"softmax_samples": config.train.softmax_samples or 0}
    if run_format <= 2:
        model |= dict.fromkeys(PARTS, False)
        train |= {"optimizer": "adam", "em": all(stage.name != "no EM" for stage in config.train.stages)}
    return config.changed(model=model, train=train)


def upgraded_keras_config(config: Config, keras_format: int) -> Config:
    """A `.keras` file of format 1 has the settings of a run of format 2."""
    return upgraded_config(config, 2) if keras_format == 1 else config
