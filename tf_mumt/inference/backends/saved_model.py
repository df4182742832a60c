"""An export, which handles text by the rules of the release that wrote it. Needs TensorFlow."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tensorflow as tf
import tensorflow_text  # noqa: F401 (an export needs its ops registered)

from tf_mumt.errors import ModelError
from tf_mumt.inference.backends.protocol import Hypothesis


class ExportedModel:
    """`graph` has the functions `greedy`, `beam`, `sample` and `score`, as every release's exports have."""

    def __init__(self, graph: Any, languages: Sequence[str]) -> None:
        self._graph = graph
        self._languages = languages

    @classmethod
    def load(cls, version: Path, languages: Sequence[str]) -> "ExportedModel":
        try:
            return cls(tf.saved_model.load(str(version)), languages)
        except Exception as error:  # the loader has no error type of its own
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            raise ModelError(f"{version} is damaged: {cause}. Export the run again.", file=version) from None

    def search(
        self, texts: Sequence[str], language: int, n: int, beam: int, batch_size: int
    ) -> list[list[Hypothesis]]:
        request = self._request(texts, language, batch_size)
        found = self._graph.greedy(*request) if beam == 1 else self._graph.beam(*request, beam)
        return _hypotheses(found, n)

    def sample(
        self, texts: Sequence[str], language: int, seeds: Sequence[str], temperature: float, batch_size: int
    ) -> list[Hypothesis]:
        drawn = self._graph.sample(
            *self._request(texts, language, batch_size), tf.constant(seeds), temperature
        )
        return [hypothesis for (hypothesis,) in _hypotheses(drawn, 1)]

    def score(
        self, texts: Sequence[str], translations: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        request = self._request(texts, language, batch_size)
        return self._graph.score(*request, tf.constant(translations)).numpy().tolist()

    def align(self, source: str, translation: str, language: int) -> None:
        """An export does not give its attention."""

    def _request(
        self, texts: Sequence[str], language: int, batch_size: int
    ) -> tuple[tf.Tensor, tf.Tensor, int]:
        return tf.constant(texts), tf.constant([self._languages[language]] * len(texts)), batch_size


def _hypotheses(found: Sequence[tf.Tensor], n: int) -> list[list[Hypothesis]]:
    rows = zip(*(part.numpy()[:, :n].tolist() for part in found), strict=True)
    return [[Hypothesis(text.decode(), score) for text, score in zip(*row, strict=True)] for row in rows]
