"""Text handling around the engines: take out markup, protect, split, translate, restore, join, put back."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from tf_mumt.config.settings import Config
from tf_mumt.formatting.names import Known, NameScreen
from tf_mumt.formatting.texts import (
    Marked,
    around_network,
    put_back,
    take_out,
    to_case,
    to_plain_case,
)
from tf_mumt.results import AUTO, BOTH, NETWORK, PHRASES, Alignment, Candidate, Hypothesis, Identification
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.endings import with_endings
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.restoring import restore
from tf_mumt.text.segments import Segment, cut_into_segments, join_segments
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends import phrases
from tf_mumt.translation.backends.protocol import Search
from tf_mumt.translation.engines import Engines
from tf_mumt.translation.rescoring import CANDIDATES, Rescorer
from tf_mumt.translation.threads import in_requests
from tf_mumt.translation.word_links import copied, link_words


class Reading(NamedTuple):
    texts: list[str]  # normalised, and without their markup
    segments: list[Segment]
    marked: Marked | None


class Pipeline:
    """Each text is searched by the engine of its direction. The network alone samples and scores."""

    def __init__(self, engines: Engines, vocabulary: Vocabulary, config: Config) -> None:
        self._engines = engines
        self._languages = config.languages
        self._vocabulary = vocabulary
        self._cutter = Cutter(vocabulary, config.model.max_length)
        self._recase = partial(to_plain_case, vocabulary)
        self._split_sentences = config.model.split_sentences

    @property
    def engines(self) -> tuple[str, ...]:
        return self._engines.names

    def choose(self, texts: Sequence[str], language: int, engine: str, source: int | None) -> list[str]:
        if self._network_only(engine):
            return [NETWORK] * len(texts)
        sources = self._phrase_sources(self._read(texts)[1], len(texts), language, engine, source)
        return [self._engine_of(tag, language, engine) if tag else NETWORK for tag in sources]

    def identify(self, texts: Sequence[str], language: int | None) -> list[Identification | None]:
        target = None if language is None else self._languages[language]
        return phrases.identifications(self._engines.phrases(), self._read(texts)[1], len(texts), target)

    def search(self, texts: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        found = {} if self._network_only(search.engine) else self._search_phrases(texts, search)
        if rest := [row for row in range(len(texts)) if row not in found]:
            found.update(zip(rest, self._search_network([texts[row] for row in rest], search), strict=True))
        return [found[row] for row in range(len(texts))]

    def sample(
        self, texts: Sequence[str], language: int, seeds: Sequence[str], temperature: float, batch_size: int
    ) -> list[Hypothesis]:
        network = self._engines.network()

        def request(texts: Sequence[str], seeds: Sequence[str]) -> list[Hypothesis]:
            reading = self._read(texts)
            worded = {index: segment for index, segment in enumerate(reading.segments) if segment.worded}
            sources = [segment.text for segment in worded.values()]
            keys = [f"{seeds[segment.row]} {segment.source}" for segment in worded.values()]
            drawn = around_network(
                self._name_screen,
                sources,
                lambda lines: network.sample(lines, language, keys, temperature, batch_size),
            )
            return _assemble(reading, dict(zip(worded, drawn, strict=True)), 0)

        return in_requests(request, [texts, seeds], batch_size)

    def score(
        self, texts: Sequence[str], translations: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        network = self._engines.network()

        def request(*columns: Sequence[str]) -> list[float]:
            sides = ([text.replace("\n", " ") for text in normalize_lines(side)] for side in columns)
            protect = partial(protect_row, mark_numbers=self._vocabulary.marks_numbers)
            sources, targets = zip(*map(protect, zip(*sides, strict=True)), strict=True)
            return network.score(sources, targets, language, batch_size)

        return in_requests(request, [texts, translations], batch_size)

    def align(
        self, text: str, translation: str, language: int, engine: str, source: int | None
    ) -> Alignment | None:
        if not self._network_only(engine):
            (normalised,), segments, _ = self._read([text])
            target = self._languages[language]
            if tag := self._phrase_sources(segments, 1, language, engine, source)[0]:
                origins = partial(phrases.origins, self._engines.phrases(), source=tag, target=target)
                (wanted,), _ = take_out([translation])
                return link_words(normalised, wanted, segments, copied if tag == target else origins)
        return self._engines.network().align(text, translation, language)

    @cached_property
    def _name_screen(self) -> NameScreen:
        return NameScreen(Known.of(self._vocabulary))

    def _network_only(self, engine: str) -> bool:
        return engine == NETWORK or (engine == AUTO and PHRASES not in self.engines)

    def _phrase_sources(
        self, segments: Sequence[Segment], texts: int, language: int, engine: str, source: int | None
    ) -> list[str | None]:
        """Each text's language; None for one that goes to the network."""
        target = self._languages[language]
        if source is None:
            sources = phrases.identify(self._engines.phrases(), segments, texts, target)
        else:
            sources = [self._languages[source]] * texts
        return [None if self._engine_of(tag, language, engine) == NETWORK else tag for tag in sources]

    def _engine_of(self, source: str, language: int, engine: str) -> str:
        return self._engines.choice.engine((source, self._languages[language])) if engine == AUTO else engine

    def _search_phrases(self, texts: Sequence[str], search: Search) -> dict[int, list[Hypothesis]]:
        """By row, for the texts that are not the network's. All go at once: the decoder needs large batches."""
        if search.engine != AUTO:
            self._engines.phrases()  # a model without them refuses, even if nothing needs translating
        reading = self._read(texts)
        segments, target = reading.segments, self._languages[search.language]
        sources = self._phrase_sources(segments, len(texts), search.language, search.engine, search.source)
        shares: dict[str, list[int]] = defaultdict(list)
        for index, segment in enumerate(segments):
            if segment.worded and (tag := sources[segment.row]) and tag != target:
                shares[tag].append(index)
        found: dict[int, list[Candidate]] = {}
        for tag, indices in shares.items():
            lines = [segments[index].text for index in indices]
            found.update(zip(indices, self._phrase_candidates(lines, tag, search), strict=True))
        unchanged = {row for row, tag in enumerate(sources) if tag == target}
        return {
            row: hypotheses[:1] if row in unchanged else hypotheses
            for row, hypotheses in enumerate(_ranked(reading, found, search.n, unchanged))
            if sources[row]
        }

    def _phrase_candidates(self, lines: list[str], source: str, search: Search) -> list[list[Candidate]]:
        direction = source, self._languages[search.language]
        forced = list(map(search.constraints, lines)) if search.constraints else []
        propose = partial(
            phrases.search, self._engines.phrases(), lines, *direction, beam=search.beam, constraints=forced
        )
        if self._engine_of(source, search.language, search.engine) != BOTH:
            return propose(search.n)
        languages = self._languages.index(source), search.language
        rescorer = Rescorer(self._engines.network(), self._vocabulary, languages)
        lists, weights = (
            dict(zip(lines, propose(max(search.n, CANDIDATES)), strict=True)),
            self._engines.choice.weights(direction),
        )

        def request(lines: Sequence[str]) -> list[list[Candidate]]:
            return rescorer.rerank(lines, [lists[line] for line in lines], weights, search.batch_size)

        return in_requests(request, [lines], search.batch_size)

    def _search_network(self, texts: Sequence[str], search: Search) -> list[list[Hypothesis]]:
        network = self._engines.network()

        def request(texts: Sequence[str]) -> list[list[Hypothesis]]:
            reading = self._read(texts)
            if search.source == search.language:
                return _ranked(reading, {}, 1, range(len(texts)))
            worded = {index: segment.text for index, segment in enumerate(reading.segments) if segment.worded}
            found = around_network(
                self._name_screen,
                list(worded.values()),
                lambda lines: network.search(
                    lines, search.language, search.n, search.beam, search.batch_size
                ),
            )
            return _ranked(reading, dict(zip(worded, found, strict=True)), search.n)

        return in_requests(request, [texts], search.batch_size)

    def _read(self, texts: Sequence[str]) -> Reading:
        plain, marked = take_out(texts)
        return Reading(
            plain, cut_into_segments(plain, self._cutter, self._split_sentences, self._recase), marked
        )


def _ranked(
    reading: Reading, found: Mapping[int, list[Candidate]], n: int, unchanged: Collection[int] = ()
) -> list[list[Hypothesis]]:
    return list(
        map(list, zip(*(_assemble(reading, found, rank, unchanged) for rank in range(n)), strict=True))
    )


def _assemble(
    reading: Reading, found: Mapping[int, list[Candidate]], rank: int, unchanged: Collection[int] = ()
) -> list[Hypothesis]:
    """Each text from its segments' candidates of one rank. Where a segment has too few, its best stands in."""
    texts, segments, marked = reading
    chosen = {index: each[rank if rank < len(each) else 0] for index, each in found.items()}
    own = [segments[index] for index in chosen]
    written = with_endings([each.text for each in chosen.values()], [each.text for each in own])
    restored = restore(to_case(written, [each.case for each in own]), own)
    translated = dict(zip(chosen, restored, strict=True))
    parts = [translated.get(index, each.source) for index, each in enumerate(segments)]
    joined = join_segments(parts, segments, texts)
    for row in unchanged:
        joined[row] = texts[row]
    if marked:
        chosen |= {
            index: chosen[index]._replace(text=text) for index, text in zip(chosen, written, strict=True)
        }
        candidates = [chosen.get(index) or Candidate(each.text, 0, 0) for index, each in enumerate(segments)]
        joined = put_back(marked, texts, joined, segments, candidates)
    totals, lengths = [0.0] * len(texts), [0.0] * len(texts)
    for index, candidate in chosen.items():
        totals[segments[index].row] += candidate.log_score
        lengths[segments[index].row] += candidate.length
    return [
        Hypothesis(text, total / length if length else 0.0)
        for text, total, length in zip(joined, totals, lengths, strict=True)
    ]
