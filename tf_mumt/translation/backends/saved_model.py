"""An export, which handles text with its own graph. Needs TensorFlow."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import tensorflow as tf
import tensorflow_text  # noqa: F401 (an export needs its ops registered)

from tf_mumt.errors import ModelError
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.results import AUTO, NETWORK, Hypothesis, Result
from tf_mumt.runs.migrate.saved_model import upgraded_graph
from tf_mumt.translation.backends.protocol import ExportRecord, Search
from tf_mumt.translation.threads import in_requests

IDENTIFY = -1  # in place of a source language
PHRASE_BATCH_SIZE = 256


class ExportedModel:
    """`graph` has the functions `greedy` and `beam`, and with a network `sample` and `score`."""

    def __init__(self, graph: Any, languages: Sequence[str], record: ExportRecord | None = None) -> None:
        self._record = record or ExportRecord()
        self._graph = upgraded_graph(graph, self._record.format)
        self._languages = languages
        self.orthographies = Orthographies.parse(
            graph.orthographies.numpy() if hasattr(graph, "orthographies") else None
        )

    @classmethod
    def load(
        cls, version: Path, languages: Sequence[str], record: ExportRecord | None = None
    ) -> "ExportedModel":
        try:
            return cls(tf.saved_model.load(str(version)), languages, record)
        except Exception as error:  # the loader has no error type of its own
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            raise ModelError(f"{version} is damaged: {cause}. Export the run again.", file=version) from None

    @property
    def engines(self) -> tuple[str, ...]:
        return () if self._record.engine == AUTO else (self._record.engine,)

    def choose(self, texts: Sequence[str], search: Search) -> list[str]:
        self._require(search.engine)
        return [self._record.engine] * len(texts)

    def identify(self, texts: Sequence[str], language: int | None) -> NoReturn:
        raise ModelError("A SavedModel does not say what language a text is in. Use its run.")

    def search(self, texts: Sequence[str], search: Search) -> list[Result]:
        self._require(search.engine)

        def answer(texts: Sequence[str]) -> list[list[Hypothesis]]:
            request = self._request(texts, search.language, search.batch_size)
            if search.beam == 1:
                return _hypotheses(self._graph.greedy(*request, source), search.n)
            return _hypotheses(self._graph.beam(*request, search.beam, search.n, source), search.n)

        source = IDENTIFY if search.source is None else search.source
        rows = max(search.batch_size, 1 if self._record.engine == NETWORK else PHRASE_BATCH_SIZE)
        return [Result(found, self._record.engine) for found in in_requests(answer, [texts], rows)]

    def sample(
        self, texts: Sequence[str], language: int, seeds: Sequence[str], temperature: float, batch_size: int
    ) -> list[Hypothesis]:
        self._require_network()

        def answer(texts: Sequence[str], seeds: Sequence[str]) -> list[Hypothesis]:
            request = self._request(texts, language, batch_size)
            drawn = self._graph.sample(*request, tf.constant(seeds), temperature)
            return [hypothesis for (hypothesis,) in _hypotheses(drawn, 1)]

        return in_requests(answer, [texts, seeds], batch_size)

    def score(
        self, texts: Sequence[str], translations: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        self._require_network()

        def answer(texts: Sequence[str], translations: Sequence[str]) -> list[float]:
            request = self._request(texts, language, batch_size)
            return self._graph.score(*request, tf.constant(translations)).numpy().tolist()

        return in_requests(answer, [texts, translations], batch_size)

    def align(self, text: str, translation: str, search: Search) -> None:
        """An export gives no alignments."""
        self._require(search.engine)

    def _require(self, engine: str) -> None:
        if engine not in (AUTO, self._record.engine):
            raise ModelError(
                f"This export's engine is fixed as {self._record.engine}, so it cannot be asked for {engine}. "
                f"Use the run, or export it again with --engine {engine}."
            )

    def _require_network(self) -> None:
        if not hasattr(self._graph, "score"):
            raise ModelError(
                "Sampling and scoring use the network, and this export was made before its run had one. "
                "Export the run again once it has a checkpoint."
            )

    def _request(
        self, texts: Sequence[str], language: int, batch_size: int
    ) -> tuple[tf.Tensor, tf.Tensor, int]:
        return tf.constant(texts), tf.constant([self._languages[language]] * len(texts)), batch_size


def _hypotheses(found: Sequence[tf.Tensor], n: int) -> list[list[Hypothesis]]:
    rows = zip(*(part.numpy()[:, :n].tolist() for part in found), strict=True)
    return [[Hypothesis(text.decode(), score) for text, score in zip(*row, strict=True)] for row in rows]
