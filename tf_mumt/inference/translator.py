"""Translation from Python, with any kind of model. Only a back end imports TensorFlow."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tf_mumt.errors import MumtError
from tf_mumt.inference.backends.protocol import Alignment, Hypothesis, TextModel
from tf_mumt.inference.limits import (
    COLDEST,
    DEFAULT_BATCH_SIZE,
    DEFAULT_BEAM,
    HOTTEST,
    REQUEST_TEXTS,
    TEXT_BYTES,
    WIDEST_BEAM,
)
from tf_mumt.inference.model_folder import find_model
from tf_mumt.inference.pipeline import Pipeline
from tf_mumt.inference.threads import Answer, answer_all
from tf_mumt.languages import find_language
from tf_mumt.tensorflow_startup import import_quietly

if TYPE_CHECKING:
    from tf_mumt.config.settings import Config
    from tf_mumt.model.encoder_decoder import EncoderDecoder
    from tf_mumt.text.vocabulary import Vocabulary


class Translator:
    """Each method answers its texts in order, whatever their number. Threads may share one Translator."""

    def __init__(self, model: TextModel, languages: Sequence[str]) -> None:
        self._model = model
        self.languages = tuple(languages)

    @classmethod
    def load(cls, path: Path | str) -> "Translator":
        """From a run's best checkpoint, an export's latest version, or one version's own folder."""
        folder = find_model(path)
        import_quietly()
        if not folder.run:
            from tf_mumt.inference.backends.saved_model import ExportedModel

            return cls(ExportedModel.load(folder.path, folder.languages), folder.languages)
        from tf_mumt.model.loading import load_model

        trained = load_model(folder.run)
        return cls.from_model(trained.model, trained.vocabulary, trained.config)

    @classmethod
    def from_model(cls, model: "EncoderDecoder", vocabulary: "Vocabulary", config: "Config") -> "Translator":
        """Over a model in memory; it follows any later change to the weights."""
        from tf_mumt.inference.backends.network.backend import KerasNetwork

        network = KerasNetwork(model, vocabulary, config.model.max_length)
        return cls(Pipeline(network, vocabulary, config.model), config.languages)

    def translate(
        self, texts: Iterable[str], to: str, beam: int = DEFAULT_BEAM, batch_size: int = DEFAULT_BATCH_SIZE
    ) -> list[str]:
        """`beam=1` is greedy search."""
        return [found[0].text for found in self.alternatives(texts, to, 1, beam, batch_size)]

    def alternatives(
        self,
        texts: Iterable[str],
        to: str,
        n: int = DEFAULT_BEAM,
        beam: int = DEFAULT_BEAM,
        batch_size: int = DEFAULT_BATCH_SIZE,
    ) -> list[list[Hypothesis]]:
        """Up to `n` different translations of each text, best first, from a beam at least `n` wide."""
        width = max(_count("n", n, WIDEST_BEAM), _count("beam", beam, WIDEST_BEAM))
        ranks = 1 if n == 1 else width  # later ones take the place of repeats

        def search(columns: list[list[str]], language: int, batch_size: int) -> list[list[Hypothesis]]:
            return self._model.search(columns[0], language, ranks, width, batch_size)

        rows = self._run(search, [_encode(texts)], to, batch_size)
        return rows if n == 1 else [_distinct(row)[:n] for row in rows]

    def sample(
        self,
        texts: Iterable[str],
        to: str,
        n: int = 1,
        temperature: float = 1.0,
        seed: int = 0,
        batch_size: int = DEFAULT_BATCH_SIZE,
    ) -> list[list[Hypothesis]]:
        """`n` random translations of each text. They depend on the seed and that text alone."""
        if not COLDEST <= temperature <= HOTTEST:
            raise MumtError(f"The temperature must be from {COLDEST} to {HOTTEST:g}, not {temperature}.")
        encoded = _encode(texts)
        draws = range(_count("n", n))
        columns = [
            [text for text in encoded for _ in draws],
            [f"{seed}:{d}".encode() for d in draws] * len(encoded),
        ]

        def draw(columns: list[list[str]], language: int, batch_size: int) -> list[Hypothesis]:
            return self._model.sample(columns[0], language, columns[1], float(temperature), batch_size)

        samples = self._run(draw, columns, to, batch_size)
        return [samples[start : start + n] for start in range(0, len(samples), n)]

    def score(
        self, texts: Iterable[str], translations: Iterable[str], to: str, batch_size: int = DEFAULT_BATCH_SIZE
    ) -> list[float]:
        """The mean log-probability of a piece of each translation, given its text."""
        columns = [_encode(texts), _encode(translations)]
        if len(columns[0]) != len(columns[1]):
            raise MumtError(f"There are {len(columns[0]):,} texts but {len(columns[1]):,} translations.")

        def score(columns: list[list[str]], language: int, batch_size: int) -> list[float]:
            return self._model.score(columns[0], columns[1], language, batch_size)

        return self._run(score, columns, to, batch_size)

    def alignment(self, source: str, translation: str, to: str) -> Alignment | None:
        """Attention from word to word. None for an export, projected cross-attention or an over-long pair."""
        return self._model.align(source, translation, find_language(to, self.languages))

    def _run(
        self,
        function: Callable[[list[list[str]], int, int], list[Answer]],
        columns: list[list[bytes]],
        to: str,
        batch_size: int,
    ) -> list[Answer]:
        """Each row's answer from `function(columns, language, batch size)`, which gets one request at a time."""
        language = find_language(to, self.languages)
        batch_size = min(_count("batch_size", batch_size), REQUEST_TEXTS)

        def answer(rows: list[int]) -> Iterable[tuple[int, Answer]]:
            request = [[column[row].decode() for row in rows] for column in columns]
            return zip(rows, function(request, language, batch_size), strict=True)

        sizes = [max(map(len, row)) for row in zip(*columns, strict=True)]
        requests = list(_requests(sizes, min(2 * batch_size, REQUEST_TEXTS)))
        answers = dict(itertools.chain.from_iterable(answer_all(answer, requests)))
        return [answers[row] for row in range(len(sizes))]


def _count(name: str, value: int, most: float = math.inf) -> int:
    if not (1 <= value <= most and value == int(value)):
        allowed = "of 1 or more" if most == math.inf else f"from 1 to {most}"
        raise MumtError(f"{name} must be a whole number {allowed}, not {value!r}.")
    return int(value)


def _encode(texts: Iterable[str]) -> list[bytes]:
    if isinstance(texts, str | bytes):
        raise TypeError("Give a list of texts, not one string.")
    encoded = []
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"The text at index {index} is {type(text).__name__}, not str.")
        encoded.append(text.encode(errors="replace"))
        if len(encoded[-1]) > TEXT_BYTES:
            raise MumtError(
                f"The text at index {index} has {len(encoded[-1]):,} bytes; the limit is {TEXT_BYTES:,}. "
                "Break it into paragraphs."
            )
    return encoded


def _requests(sizes: list[int], most_rows: int) -> Iterator[list[int]]:
    """Row numbers, in groups of similar length, small enough to share out among threads."""
    rows: list[int] = []
    total = 0
    for row in sorted(range(len(sizes)), key=sizes.__getitem__):
        if len(rows) == most_rows or total + sizes[row] > TEXT_BYTES:
            yield rows
            rows, total = [], 0
        rows.append(row)
        total += sizes[row]
    if rows:
        yield rows


def _distinct(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    """Different pieces can spell the same text."""
    best: dict[str, Hypothesis] = {}
    for hypothesis in hypotheses:
        best.setdefault(hypothesis.text, hypothesis)
    return list(best.values())
