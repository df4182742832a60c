"""A new run that starts from an old run's weights (`train.start_from`)."""

import numpy as np

from tf_mumt.config.model import LinformerConfig
from tf_mumt.config.settings import Config
from tf_mumt.runs.checkpoints import AVERAGE, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.settings import read_config
from tf_mumt.text.vocabulary import WORD_START, Vocabulary
from tf_mumt.training.preparing.sizing import differences, refuse_differences

# Only the projections depend on these, so a network for sentences can start one for documents.
MAY_DIFFER = ("model.max_length", "model.attention", "model.linformer.k")


def with_model_of(config: Config, other: Config) -> Config:
    """`config`, with the other's model settings wherever it gives none."""
    mine, theirs = config.model.model_dump(exclude_unset=True), other.model.model_dump()
    linformer = LinformerConfig.model_construct(**theirs["linformer"] | mine.pop("linformer", {}))
    return config.model_copy(
        update={"model": other.model.model_copy(update={**mine, "linformer": linformer})}
    )


class Parent:
    def __init__(self, run: RunFolder) -> None:
        self._run = run
        self._arrays = chosen_checkpoint(run).arrays
        self._config = read_config(run)
        self._vocabulary = Vocabulary.load(run.vocabulary)

    def fitted(self, config: Config) -> Config:
        config = with_model_of(config, self._config)
        every = differences(config, self._config, ("model.",))
        fits = (config.model.linformer.k or 0) <= config.model.max_length
        changed = {key: values for key, values in every.items() if key not in MAY_DIFFER or not fits}
        refuse_differences(changed, f"{self._run.path} (train.start_from)", "Leave them out to inherit them.")
        return config

    def vocabulary_for(self, config: Config) -> Vocabulary | None:
        """The parent's, unless a further language or another size calls for a new one."""
        same_size = config.vocabulary.size in (None, self._vocabulary.size, self._config.vocabulary.size)
        return (
            self._vocabulary if same_size and set(config.languages) <= set(self._config.languages) else None
        )

    def weights_for(self, config: Config, vocabulary: Vocabulary) -> dict[str, np.ndarray]:
        """A new piece starts as the mean of the old pieces that spell it, a new language as the old ones' mean."""
        weights = {name.removeprefix(AVERAGE): array for name, array in self._arrays.items()}
        if differences(config, self._config, MAY_DIFFER):  # the projections start afresh
            weights = {name: array for name, array in weights.items() if not name.endswith("/matrix")}
        old_ids = {piece: index for index, piece in enumerate(self._vocabulary.pieces())}
        table = weights["embedding/pieces"]

        def spelling(piece: str) -> list[int]:
            if piece in old_ids:
                return [old_ids[piece]]
            ids = self._vocabulary.encode([piece.replace(WORD_START, " ")])[0]
            return [index for index in ids if index != old_ids.get(WORD_START)] or ids

        weights["embedding/pieces"] = np.stack([table[spelling(p)].mean(axis=0) for p in vocabulary.pieces()])
        old = self._config.languages
        for name, array in weights.items():
            if name == "embedding/languages" or (name.endswith("/out") and array.ndim == 3):
                rows = [
                    array[old.index(tag)] if tag in old else array.mean(axis=0) for tag in config.languages
                ]
                weights[name] = np.stack(rows)
        return weights
