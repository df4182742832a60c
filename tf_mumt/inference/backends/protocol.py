"""What a back end does: segments in, hypotheses out.

A segment is a string on one line that fits the network. Its spans are `text.pieces.PLACEHOLDERS`, numbered
from 0 in order. It has a letter, and may have white space at its ends. A language is an index into the model's.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Candidate(NamedTuple):
    """One translation of one segment."""

    text: str  # with the segment's placeholders, and no control character
    log_score: float  # the total
    length: float  # a text's score is its segments' summed log scores over their summed lengths


class Alignment(NamedTuple):
    source_words: list[str]
    target_words: list[str]
    weights: list[list[float]]  # [target words][source words]; each row sums to 1


class Engine(Protocol):
    """Threads may share one."""

    def search(
        self, segments: Sequence[str], language: int, n: int, beam: int, batch_size: int
    ) -> list[list[Candidate]]:
        """From 1 to `n` candidates for each segment, best first. `beam` is at least `n`."""


class Network(Engine, Protocol):
    """An engine that is a probability model."""

    def sample(
        self, segments: Sequence[str], language: int, keys: Sequence[str], temperature: float, batch_size: int
    ) -> list[list[Candidate]]:
        """One random candidate for each segment, fixed by its key."""

    def score(
        self, sources: Sequence[str], targets: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        """The mean log-probability of a piece of each target. Pairs are protected, and of any length."""

    def align(self, source: str, translation: str, language: int) -> Alignment | None: ...


class Hypothesis(NamedTuple):
    """One translation of a whole text."""

    text: str
    score: float  # the mean log-probability of a piece, the end included; 0 if nothing needed translating


class TextModel(Protocol):
    """Answers one request of raw texts: an export, or engines within Python's text handling."""

    def search(
        self, texts: Sequence[str], language: int, n: int, beam: int, batch_size: int
    ) -> list[list[Hypothesis]]: ...

    def sample(
        self, texts: Sequence[str], language: int, seeds: Sequence[str], temperature: float, batch_size: int
    ) -> list[Hypothesis]: ...

    def score(
        self, texts: Sequence[str], translations: Sequence[str], language: int, batch_size: int
    ) -> list[float]: ...

    def align(self, source: str, translation: str, language: int) -> Alignment | None: ...
