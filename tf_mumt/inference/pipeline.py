"""Text handling around the engines: normalise, protect, split, translate, restore, join."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from tf_mumt.config.model import ModelConfig
from tf_mumt.inference.backends.protocol import Alignment, Candidate, Engine, Hypothesis, Network
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.restoring import restore
from tf_mumt.text.segments import Segment, cut_into_segments, join_segments
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary

# (normalised texts, target language) -> the engine for each text
Router = Callable[[Sequence[str], int], Sequence[Engine]]


class Pipeline:
    """Searches with the engines that `route` chooses, or else the network. The network does all the rest."""

    def __init__(
        self, network: Network, vocabulary: Vocabulary, settings: ModelConfig, route: Router | None = None
    ) -> None:
        self._network = network
        self._route = route or (lambda texts, language: [network] * len(texts))
        self._cutter = Cutter(vocabulary, settings.max_length)
        self._split_sentences = settings.split_sentences

    def search(
        self, texts: Sequence[str], language: int, n: int, beam: int, batch_size: int
    ) -> list[list[Hypothesis]]:
        texts, segments = self._read(texts)
        engines = self._route(texts, language)
        shares: dict[Engine, list[int]] = defaultdict(list)
        for index, segment in enumerate(segments):
            if segment.worded:
                shares[engines[segment.row]].append(index)
        found: dict[int, list[Candidate]] = {}
        for engine, indices in shares.items():
            sources = [segments[index].text for index in indices]
            found.update(zip(indices, engine.search(sources, language, n, beam, batch_size), strict=True))
        ranks = [_assemble(texts, segments, found, rank) for rank in range(n)]
        return list(map(list, zip(*ranks, strict=True)))

    def sample(
        self, texts: Sequence[str], language: int, seeds: Sequence[str], temperature: float, batch_size: int
    ) -> list[Hypothesis]:
        texts, segments = self._read(texts)
        worded = {index: segment for index, segment in enumerate(segments) if segment.worded}
        sources = [segment.text for segment in worded.values()]
        keys = [f"{seeds[segment.row]} {segment.source}" for segment in worded.values()]
        drawn = self._network.sample(sources, language, keys, temperature, batch_size)
        return _assemble(texts, segments, dict(zip(worded, drawn, strict=True)), 0)

    def score(
        self, texts: Sequence[str], translations: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        sides = (
            [text.replace("\n", " ") for text in normalize_lines(side)] for side in (texts, translations)
        )
        sources, targets = zip(*map(protect_row, zip(*sides, strict=True)), strict=True)
        return self._network.score(sources, targets, language, batch_size)

    def align(self, source: str, translation: str, language: int) -> Alignment | None:
        return self._network.align(source, translation, language)

    def _read(self, texts: Sequence[str]) -> tuple[list[str], list[Segment]]:
        texts = normalize_lines(texts)
        return texts, cut_into_segments(texts, self._cutter, self._split_sentences)


def _assemble(
    texts: Sequence[str], segments: Sequence[Segment], found: Mapping[int, list[Candidate]], rank: int
) -> list[Hypothesis]:
    """Each text from its segments' candidates of one rank. Where a segment has too few, its best stands in."""
    chosen = {index: each[rank if rank < len(each) else 0] for index, each in found.items()}
    restored = restore(
        [candidate.text for candidate in chosen.values()], [segments[index] for index in chosen]
    )
    translated = dict(zip(chosen, restored, strict=True))
    parts = [translated[index] if each.worded else each.source for index, each in enumerate(segments)]
    totals, lengths = [0.0] * len(texts), [0.0] * len(texts)
    for index, candidate in chosen.items():
        totals[segments[index].row] += candidate.log_score
        lengths[segments[index].row] += candidate.length
    return [
        Hypothesis(text, total / length if length else 0.0)
        for text, total, length in zip(join_segments(parts, segments, texts), totals, lengths, strict=True)
    ]
