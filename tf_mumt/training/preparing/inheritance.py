"""A new run that starts from the weights of an old run or a `.keras` file (`train.start_from`)."""

from pathlib import Path

import numpy as np
from scipy import sparse

from tf_mumt.config.model import LinformerConfig
from tf_mumt.config.settings import Config
from tf_mumt.runs.checkpoints import AVERAGE, chosen_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.keras_file import KerasFile, is_keras_file
from tf_mumt.runs.settings import read_config
from tf_mumt.text.affixes import row_count
from tf_mumt.text.vocabulary import WORD_START, Vocabulary
from tf_mumt.training.preparing.lexicon import LexiconCounts
from tf_mumt.training.preparing.sizing import differences, refuse_differences

# Only the projections depend on these, so a network for sentences can start one for documents.
MAY_DIFFER = ("model.max_length", "model.attention", "model.linformer.k")

Weights = dict[str, np.ndarray]


def with_model_of(config: Config, other: Config) -> Config:
    """`config`, with the other's model settings wherever it gives none."""
    mine, theirs = config.model.model_dump(exclude_unset=True), other.model.model_dump()
    linformer = LinformerConfig.model_construct(**theirs["linformer"] | mine.pop("linformer", {}))
    return config.model_copy(
        update={"model": other.model.model_copy(update={**mine, "linformer": linformer})}
    )


def vocabulary_of(parent: Path) -> Vocabulary:
    if is_keras_file(parent):
        return KerasFile.read(parent).vocabulary
    return Vocabulary.load(RunFolder.open(parent).vocabulary)


class Parent:
    def __init__(self, path: Path) -> None:
        self._path = path
        if is_keras_file(path):
            _, self._config, self._vocabulary = KerasFile.read(path)
        else:
            run = RunFolder.open(path)
            self._arrays = chosen_checkpoint(run).arrays
            self._config, self._vocabulary = read_config(run), Vocabulary.load(run.vocabulary)

    def _weights(self) -> Weights:
        """A `.keras` file's take TensorFlow, which must not start before its devices are set."""
        if not is_keras_file(self._path):
            return {name.removeprefix(AVERAGE): array for name, array in self._arrays.items()}
        from tf_mumt.model.loading import load_keras_file

        return load_keras_file(self._path).model.named_arrays()

    def fitted(self, config: Config) -> Config:
        """Dropout follows the new run's own data."""
        dropout, config = config.model.dropout, with_model_of(config, self._config)
        config = config.changed(model={"dropout": dropout})
        every = differences(config, self._config, ("model.",))
        fits = (config.model.linformer.k or 0) <= config.model.max_length
        changed = {key: values for key, values in every.items() if key not in MAY_DIFFER or not fits}
        refuse_differences(changed, f"{self._path} (train.start_from)", "Leave them out to inherit them.")
        return config

    def vocabulary_for(self, config: Config) -> Vocabulary | None:
        """The parent's, unless a further language or another size calls for a new one."""
        same_size = config.vocabulary.size in (None, self._vocabulary.size, self._config.vocabulary.size)
        return (
            self._vocabulary if same_size and set(config.languages) <= set(self._config.languages) else None
        )

    def weights_for(self, config: Config, vocabulary: Vocabulary, counted: Weights) -> Weights:
        """A new piece starts as the mean of the old pieces that spell it, a new language as the old ones' mean.

        `counted` are the weights that the new run's own text gives.
        """
        weights = self._weights()
        if differences(config, self._config, MAY_DIFFER):  # the projections start afresh
            weights = {name: array for name, array in weights.items() if not name.endswith("/matrix")}
        if config.model.lexicon_bias:
            weights |= self._lexicon(config, vocabulary, weights, LexiconCounts.among(counted)).named()
        if vocabulary.pieces() != self._vocabulary.pieces():
            weights |= self._embeddings(vocabulary, weights, counted)
        old = self._config.languages
        for name, array in weights.items():
            if name == "embedding/languages" or (name.endswith("/out") and array.ndim == 3):
                rows = [
                    array[old.index(tag)] if tag in old else array.mean(axis=0) for tag in config.languages
                ]
                weights[name] = np.stack(rows)
        return weights

    def _embeddings(self, vocabulary: Vocabulary, weights: Weights, counted: Weights) -> Weights:
        old_ids = {piece: index for index, piece in enumerate(self._vocabulary.pieces())}

        def spelling(piece: str) -> list[int]:
            if piece in old_ids:
                return [old_ids[piece]]
            ids = self._vocabulary.encode([piece.replace(WORD_START, " ")])[0]
            return [index for index in ids if index != old_ids.get(WORD_START)] or ids

        spellings = list(map(spelling, vocabulary.pieces()))

        def respelt(table: np.ndarray) -> np.ndarray:
            return np.stack([table[ids].mean(axis=0) for ids in spellings])

        if not self._config.model.affix_embeddings:
            return {"embedding/pieces": respelt(weights["embedding/pieces"])}
        found = {}
        for side in ("embedding/inputs/", "embedding/outputs/"):  # the affixes start at 0
            sums = respelt(weights[f"{side}rows"][weights[f"{side}parts"]].sum(axis=1))
            parts = found[f"{side}parts"] = counted[f"{side}parts"]
            own = sums / (parts == parts[:, :1]).sum(axis=1, keepdims=True)
            found[f"{side}rows"] = np.pad(own, [(0, row_count(len(own)) - len(own)), (0, 0)])
        return found

    def _lexicon(
        self, config: Config, vocabulary: Vocabulary, weights: Weights, own: LexiconCounts
    ) -> LexiconCounts:
        """Where the new text says nothing of a piece, the old translations stay."""
        old, ids = LexiconCounts.among(weights), {piece: at for at, piece in enumerate(vocabulary.pieces())}
        pieces = np.array([ids.get(piece, -1) for piece in self._vocabulary.pieces()])
        tags = config.languages
        languages = np.array([tags.index(tag) if tag in tags else -1 for tag in self._config.languages])
        row, rank = np.nonzero(old.counts)
        language, source = np.divmod(row, len(pieces))
        language, source, target = languages[language], pieces[source], pieces[old.candidates[row, rank]]
        rows = language * len(ids) + source
        kept = (np.min([language, source, target], axis=0) >= 0) & (own.totals.take(rows, mode="clip") == 0)
        cells = rows[kept], target[kept]
        return own.with_links(
            sparse.csr_array((old.counts[row, rank][kept], cells), (len(own.totals), len(ids)))
        )
