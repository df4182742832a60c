"""Settings that the user left out: sized at a run's first launch, then frozen in its config."""

from typing import Any

import numpy as np

from tf_mumt.config.data import DataConfig
from tf_mumt.config.model import PARTS, SHAPE
from tf_mumt.config.settings import Config
from tf_mumt.config.train import DEFAULT_MINUTES, DEFAULT_STAGES, TrainConfig
from tf_mumt.errors import ConfigError
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.training.distribute.precision import multiplies_bfloat16
from tf_mumt.training.preparing.shape import (
    CORE_BATCH,
    GPU_BATCH,
    Shape,
    pieces_trained,
    shape_for,
    training_for,
)

# What the weights, the encoded corpora or the schedule depend on.
TRAINING_TEXT = tuple(f"data.{name}" for name in DataConfig.model_fields if name != "validation")
FIXED_FOR_A_RUN = ("languages", "seed", *TRAINING_TEXT, "vocabulary.", "model.", "train.stages", "train.em")
FREE_IN_A_MODEL = ("model.dropout", "model.split_sentences")
FEW_PASSES = 4  # over the text; until then dropout only slows learning
CPU_TOKENS_A_MINUTE, GPU_TOKENS_A_MINUTE = 300_000, 10_000_000  # rough; they only decide on dropout
STEPS_A_MINUTE = 360  # rough too; it only decides how much preparing a budget in steps is worth
MINUTES_A_MINING_ROUND, MOST_MINING_ROUNDS = 5, 3
PHRASE_WORDS_A_MINUTE = 1_200_000  # counting them takes about a quarter of the budget on two cores
PHRASE_WORDS = 1_000_000, 40_000_000  # the least, and the most that needs no more than 4 GB or so
SIZED = (
    "vocabulary.size",
    "model.feed_forward",
    "model.convolution",
    *(f"model.{name}" for name in PARTS),
    "model.dropout",
    "model.linformer.k",
    "train.mining_rounds",
    "train.phrase_words",
    "train.softmax_samples",
    "train.batch_tokens",
    "train.precision",
    "train.optimizer",
    "train.learning_rate",
    "train.label_smoothing",
    "distribute.replicas",
)
SOFTMAX_SAMPLES = 4096  # 1,024 saved a seventh of a step, but cost over 1 BLEU at equal updates


def flat(config: Config) -> dict[str, Any]:
    """Every setting, by dotted name. The data's entries are numbered, as in data.parallel.0.path."""

    def walk(node: Any, name: str) -> dict[str, Any]:
        if isinstance(node, list) and name.startswith("data."):
            node = dict(enumerate(node))
        if not isinstance(node, dict):
            return {name[:-1]: node}
        return {
            key: value for part, each in node.items() for key, value in walk(each, f"{name}{part}.").items()
        }

    return walk(config.model_dump(mode="json"), "")


def filled(config: Config, values: dict[str, Any]) -> Config:
    """With `values` in place of the settings that are still None."""

    def fill(section: Any, prefix: str) -> Any:
        changes = {
            name: fill(value, f"{prefix}{name}.")
            if hasattr(value, "model_copy")
            else values.get(prefix + name)
            for name, value in section
            if value is None or hasattr(value, "model_copy")
        }
        return section.model_copy(update=changes)

    return fill(config, "")


def counts_every_language(config: Config) -> bool:
    """Without phrases, only real pairs are counted, so a language that is learnt from text alone has no lexicon."""
    all_paired = len(config.languages) == 2 and bool(config.data.parallel)
    return config.train.has_phrases or all_paired or config.train.objectives == {"supervised"}


def with_parts(config: Config) -> Config:
    """What preparing must know of the network. The lexicon's pointer needs cross-attention over positions."""
    model = config.model
    has_lexicon = model.lexicon_bias
    if has_lexicon is None:
        is_wanted = counts_every_language(config) or bool(model.alignment_state)
        has_lexicon = is_wanted and not model.projects("cross")
    return filled(config, {f"model.{name}": has_lexicon for name in PARTS})


def sized_from_data(config: Config, data: PreparedData, replicas: int, gpus: int) -> Config:
    train = config.train
    lengths = [corpus.text.lengths()[:100_000].ravel() for corpus in data.given]
    typical = int(np.median(np.concatenate(lengths)))
    size = _with_lexicon if config.model.lexicon_bias else _plain
    config = size(config, data, typical, replicas, gpus)
    config = _with_shape_of(config, config)
    return filled(
        config,
        {
            "vocabulary.size": data.vocabulary.size,
            "model.convolution": True,
            "model.linformer.k": min(max(-(-typical // 4) * 8, 16), 256, config.model.max_length),
            "train.minutes": None if train.steps else DEFAULT_MINUTES,
            "train.mining_rounds": mining_rounds(train),
            "train.phrase_words": phrase_words(train),
            "train.precision": "bfloat16" if multiplies_bfloat16() and not gpus else "float32",
            "distribute.replicas": replicas,
        },
    )


def _with_shape_of(config: Config, other: Config) -> Config:
    """Where `config` leaves it open."""
    shape = {name: getattr(other.model, name) for name in SHAPE if name not in config.model.model_fields_set}
    return config.changed(model=shape)


def _with_lexicon(config: Config, data: PreparedData, typical: int, replicas: int, gpus: int) -> Config:
    model, train, minutes = config.model, config.train, budget_minutes(config.train)
    paired = sum(corpus.target_pieces for corpus in data.corpora) or data.pieces
    if model.affix_embeddings and model.model_fields_set.isdisjoint(SHAPE):
        width, layers, heads = shape_for(minutes, paired, replicas, gpus)
        model = model.model_copy(update=dict(zip(SHAPE, (width, layers, layers, heads), strict=True)))
    shape = Shape(model.width, -(-(model.encoder_layers + model.decoder_layers) // 2), model.heads)
    batch_tokens = train.batch_tokens or max(GPU_BATCH * gpus or CORE_BATCH * replicas, 16 * typical)
    trained = train.steps * batch_tokens if train.steps else pieces_trained(shape, minutes, replicas, gpus)
    values = training_for(shape, trained, paired) | {"train.batch_tokens": batch_tokens}
    return filled(config.model_copy(update={"model": model}), values)


def _plain(config: Config, data: PreparedData, typical: int, replicas: int, gpus: int) -> Config:
    model = config.model
    shallowness = min(4 / (model.encoder_layers + model.decoder_layers), 1.0) ** 0.5
    batch_tokens = config.train.batch_tokens or (4096 * gpus or max(512 * max(replicas, 2), 16 * typical))
    return filled(
        config,
        {
            "model.feed_forward": (3 if model.width <= 128 else 4) * model.width,
            # Until it is needed it stays open, which means none, so that more budget can bring it in.
            "model.dropout": 0.1 if _passes(config, data, batch_tokens, gpus) > FEW_PASSES else None,
            "train.softmax_samples": 0 if gpus else SOFTMAX_SAMPLES,
            "train.batch_tokens": batch_tokens,
            "train.optimizer": "adam",
            "train.learning_rate": round(0.007 * min(128 / model.width, 1.0) ** 1.25 * shallowness, 6),
            "train.label_smoothing": 0.1,
        },
    )


def mining_rounds(train: TrainConfig) -> int:
    if train.mining_rounds is not None:
        return train.mining_rounds
    return int(np.clip(budget_minutes(train) / MINUTES_A_MINING_ROUND, 0, MOST_MINING_ROUNDS))


def phrase_words(train: TrainConfig) -> int:
    return train.phrase_words or int(np.clip(PHRASE_WORDS_A_MINUTE * budget_minutes(train), *PHRASE_WORDS))


def synthetic_characters(train: TrainConfig) -> int:
    """Over all directions: about what a run on a CPU gets through, since making more would eat its time."""
    return int(np.clip(600_000 * budget_minutes(train), 800_000, 120_000_000))


def budget_minutes(train: TrainConfig) -> float:
    return train.steps / STEPS_A_MINUTE if train.steps else train.minutes or DEFAULT_MINUTES


def _passes(config: Config, data: PreparedData, batch_tokens: int, gpus: int) -> float:
    train = config.train
    a_minute = GPU_TOKENS_A_MINUTE * gpus or CPU_TOKENS_A_MINUTE
    tokens = train.steps * batch_tokens if train.steps else (train.minutes or DEFAULT_MINUTES) * a_minute
    return tokens / data.pieces


def with_sizes_of(config: Config, stored: Config) -> Config:
    """`config` with the sizes that the run was first given."""
    values = flat(stored)
    sizes = {key: values[key] for key in SIZED}
    if config.train.minutes is None and config.train.steps is None:
        sizes |= {key: values[key] for key in ("train.minutes", "train.steps")}
    # The default stages of the run's own release stand for today's.
    were_default = [stage.name for stage in stored.train.stages[:1]] == [DEFAULT_STAGES[0].name]
    if were_default and not config.train.lists_stages:
        config = config.changed(train={"stages": stored.train.stages})
    return filled(_with_shape_of(config, stored), sizes)


def differences(config: Config, stored: Config, prefixes: tuple[str, ...]) -> dict[str, str]:
    """How each setting under `prefixes` has changed. Files may move, so a path counts only as given or not."""
    old, new = flat(stored), flat(config)
    keys = [key for key in old | new if key.startswith(prefixes) and key not in FREE_IN_A_MODEL]
    paths = [key for key in keys if key.endswith(".path")]
    if entries := [key for key in paths if (key in old) != (key in new)]:
        return {
            key.removesuffix(".path"): "is gone from the config" if key in old else "is new"
            for key in entries
        }
    return {
        key: "differs" if key == "train.stages" else f"is {new.get(key)}, not {old.get(key)}"
        for key in keys
        if key not in paths and old.get(key) != new.get(key)
    }


def refuse_differences(changed: dict[str, str], whose: str, way_out: str) -> None:
    if changed:
        listed = "; ".join(f"{key} {change}" for key, change in changed.items())
        raise ConfigError(f"These settings do not fit {whose}: {listed}. {way_out}", next(iter(changed)))
