"""The settings of older runs."""

from tf_mumt.config.settings import Config


def upgraded_config(config: Config, run_format: int) -> Config:
    """With a value for each setting that the run's format lacks or spells otherwise."""
    if run_format == 1:
        model = {"convolution": bool(config.model.convolution), "dropout": config.model.dropout or None}
        train = {"softmax_samples": config.train.softmax_samples or 0}
        config = config.model_copy(
            update={
                "model": config.model.model_copy(update=model),
                "train": config.train.model_copy(update=train),
            }
        )
    return config
