"""What a back end does: segments in, hypotheses out.

A segment is a string on one line that fits the network. Its spans are `text.pieces.PLACEHOLDERS`, numbered
from 0 in order. It has a letter, and may have white space at its ends. A language is an index into the model's.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from tf_mumt.results import AUTO, NETWORK, Alignment, Candidate, Hypothesis, Identification, Result
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.translation.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM

EXPORT_FORMAT = 2


class Guide(NamedTuple):
    """What a search of one segment is to follow."""

    texts: Sequence[str] = ("",)  # another engine's translations; as many for each segment
    posteriors: Sequence[float] = (0.0,)
    weights: Sequence[float] = (0.0,) * 4  # see `decoding.guiding.Guide`
    terms: Sequence[int] = ()  # for the segment's first pieces, the number of the term that each is in, or 0


class Network(Protocol):
    """Threads may share one. `guided` and `links` need a lexicon."""

    def search(
        self, segments: Sequence[str], language: int, n: int, beam: int, batch_size: int
    ) -> list[list[Candidate]]:
        """From 1 to `n` candidates for each segment, best first. `beam` is at least `n`."""

    def guided(
        self, segments: Sequence[str], guides: Sequence[Guide], language: int, beam: int, batch_size: int
    ) -> list[list[Candidate]]:
        """From 1 to `beam` candidates for each segment, best first. Their scores include the guide's gains."""

    def sample(
        self, segments: Sequence[str], language: int, keys: Sequence[str], temperature: float, batch_size: int
    ) -> list[list[Candidate]]:
        """One random candidate for each segment, fixed by its key."""

    def score(
        self, sources: Sequence[str], targets: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        """The mean log-probability of a piece of each target. Pairs are protected, and of any length."""

    def links(self, sources: Sequence[str], targets: Sequence[str], language: int) -> list[list[int]]:
        """For each piece of each target, its source piece. Pieces past the network's length are passed over."""

    def align(self, source: str, translation: str, language: int) -> Alignment | None: ...


class Search(NamedTuple):
    language: int
    engine: str = AUTO
    source: int | None = None  # the texts' language, where it is known
    n: int = 1
    beam: int = DEFAULT_BEAM
    batch_size: int = DEFAULT_BATCH_SIZE
    # What a segment's translation must hold, given its text's language, for an engine that can force it.
    constraints: Callable[[str, Identification | None], Sequence[Constraint]] | None = None


class ExportRecord(NamedTuple):
    """What an export's card says of how to call it."""

    format: int = EXPORT_FORMAT
    engine: str = NETWORK  # AUTO only if the directions differ in it


class TextModel(Protocol):
    """Answers any number of raw texts: an export, or engines within Python's text handling."""

    @property
    def engines(self) -> tuple[str, ...]:
        """Those that can be asked for by name."""

    def choose(self, texts: Sequence[str], search: Search) -> list[str]:
        """The engine that translates each text; AUTO where only an export's graph knows."""

    def identify(self, texts: Sequence[str], language: int | None) -> list[Identification | None]: ...

    def search(self, texts: Sequence[str], search: Search) -> list[Result]: ...

    def sample(
        self, texts: Sequence[str], language: int, seeds: Sequence[str], temperature: float, batch_size: int
    ) -> list[Hypothesis]: ...

    def score(
        self, texts: Sequence[str], translations: Sequence[str], language: int, batch_size: int
    ) -> list[float]: ...

    def align(self, text: str, translation: str, search: Search) -> Alignment | None: ...
