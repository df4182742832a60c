"""The engines' names, and what they give."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

AUTO, PHRASES, NETWORK, BOTH = ENGINES = ("auto", "phrases", "network", "both")


class Candidate(NamedTuple):
    """One translation of one segment."""

    text: str  # with the segment's placeholders, and no control character
    log_score: float  # the total
    length: float  # a text's score is its segments' summed log scores over their summed lengths
    # For each of its words, the segment's that it comes from; empty if unknown. Markup is put back by these.
    links: Sequence[int] = ()


class Hypothesis(NamedTuple):
    """One translation of a whole text."""

    text: str
    score: float  # by piece for the network, by source word for phrases; 0 if nothing needed translating


class Alignment(NamedTuple):
    source_words: list[str]
    target_words: list[str]
    weights: list[list[float]]  # [target words][source words]; each row sums to 1


class Identification(NamedTuple):
    language: str
    confidence: float  # from 0 to 1, given that the text is in one of the model's languages


class Result(NamedTuple):
    """What a back end gives for one text, with what it knows of it."""

    hypotheses: list[Hypothesis]  # best first
    engine: str  # AUTO where only an export's graph knows
    source: Identification | None = None  # the text's language, if the back end was told it or found it
    # Between the words of the text and of its best hypothesis. Few callers need them, so they are made on demand.
    links: Callable[[], Alignment | None] = lambda: None

    def with_hypotheses(self, hypotheses: list[Hypothesis]) -> "Result":
        """The links hold only while the best stays."""
        if hypotheses[0] == self.hypotheses[0]:
            return self._replace(hypotheses=hypotheses)
        return Result(hypotheses, self.engine, self.source)
