"""Text handling around the engines: take out markup, protect, split, translate, restore, join, put back."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from tf_mumt.config.settings import Config
from tf_mumt.formatting.names import Known, NameScreen
from tf_mumt.formatting.texts import around_network, take_out, to_plain_case
from tf_mumt.results import (
    AUTO,
    BOTH,
    NETWORK,
    PHRASES,
    Alignment,
    Candidate,
    Hypothesis,
    Identification,
    Result,
)
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.segments import Segment, cut_into_segments
from tf_mumt.text.spans import protect_row
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.assembly import Assembly, Reading, finished
from tf_mumt.translation.backends import phrases
from tf_mumt.translation.backends.protocol import Search
from tf_mumt.translation.engines import Engines
from tf_mumt.translation.limits import DEFAULT_BEAM, WIDEST_BEAM
from tf_mumt.translation.rescoring import CANDIDATES, Rescorer
from tf_mumt.translation.threads import in_requests
from tf_mumt.translation.word_links import choices_that_spell

# The widest lists of these beams are searched for a translation that is to be aligned.
ALIGNING_BEAMS = (DEFAULT_BEAM, 1, WIDEST_BEAM)
Found = dict[int, list[Candidate]]  # by segment, best first


class Route(NamedTuple):
    """How one text is translated."""

    engine: str
    source: Identification | None  # None if the engine is the network, and nothing needed to know
    unchanged: bool  # it is in the target language already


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

    def choose(self, texts: Sequence[str], search: Search) -> list[str]:
        return [route.engine for route in self._routes(self._read(texts), search)]

    def identify(self, texts: Sequence[str], language: int | None) -> list[Identification | None]:
        sentences = self._read(texts).sentences()
        target = None if language is None else self._languages[language]
        found = self._engines.phrases().identifier.identify(sentences, target)
        return [each if own else None for each, own in zip(found, sentences, strict=True)]

    def search(self, texts: Sequence[str], search: Search) -> list[Result]:
        reading = self._read(texts)
        return self._results(reading, self._routes(reading, search), search)

    def sample(
        self, texts: Sequence[str], language: int, seeds: Sequence[str], temperature: float, batch_size: int
    ) -> list[Hypothesis]:
        network, reading = self._engines.network(), self._read(texts)

        def request(lines: Sequence[str], keys: Sequence[str]) -> list[list[Candidate]]:
            def draw(masked: list[str]) -> list[list[Candidate]]:
                return network.sample(masked, language, keys, temperature, batch_size)

            return around_network(self._name_screen, lines, draw)

        worded = reading.worded()
        lines = [segment.text for segment in worded.values()]
        keys = [f"{seeds[segment.row]} {segment.source}" for segment in worded.values()]
        drawn = [own[0] for own in in_requests(request, [lines, keys], batch_size)]
        return Assembly(reading, dict(zip(worded, drawn, strict=True))).hypotheses()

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

    def align(self, text: str, translation: str, search: Search) -> Alignment | None:
        reading = self._read([text])
        (route,) = self._routes(reading, search)
        if route.engine == NETWORK:
            return self._engines.network().align(text, translation, search.language)
        routes = [route._replace(engine=PHRASES)]  # `both` only picks among theirs
        (result,) = self._results(reading, routes, search)
        if result.hypotheses[0].text == translation:
            return result.links()
        found: Found = defaultdict(list)
        for beam in ALIGNING_BEAMS:
            for index, own in self._find(reading, routes, search._replace(n=WIDEST_BEAM, beam=beam)).items():
                found[index] += own
        options = [
            finished([segment] * len(found[index]), found[index])[1] if index in found else [segment.source]
            for index, segment in enumerate(reading.segments)
        ]
        if not (choices := choices_that_spell(take_out([translation])[0][0], options)):
            return None
        return Assembly(reading, {index: own[choices[index]] for index, own in found.items()}).links(0)

    @cached_property
    def _name_screen(self) -> NameScreen:
        return NameScreen(Known.of(self._vocabulary))

    def _routes(self, reading: Reading, search: Search) -> list[Route]:
        target, has_phrases = self._languages[search.language], PHRASES in self.engines
        engine = NETWORK if search.engine == AUTO and not has_phrases else search.engine
        sources: Sequence[Identification | None] = [None] * len(reading.texts)
        if search.source is not None:
            sources = [Identification(self._languages[search.source], 1.0)] * len(reading.texts)
        elif engine != NETWORK or (has_phrases and search.constraints):
            sources = self._engines.phrases().identifier.identify(reading.sentences(), target)

        def route(source: Identification | None) -> Route:
            if source is None or (engine == NETWORK and search.source is None):
                return Route(NETWORK, source, False)
            own = self._engines.choice.engine((source.language, target)) if engine == AUTO else engine
            return Route(own, source, source.language == target)

        return list(map(route, sources))

    def _results(self, reading: Reading, routes: Sequence[Route], search: Search) -> list[Result]:
        """The kth hypothesis joins each segment's kth candidate, or its best where it has too few."""
        found = self._find(reading, routes, search)
        unchanged = [row for row, route in enumerate(routes) if route.unchanged]
        ranks = [
            Assembly(reading, {at: own[k if k < len(own) else 0] for at, own in found.items()}, unchanged)
            for k in range(search.n)
        ]
        rows = zip(*(rank.hypotheses() for rank in ranks), strict=True)
        return [
            Result(list(hypotheses), route.engine, route.source, partial(ranks[0].links, row))
            for row, (hypotheses, route) in enumerate(zip(rows, routes, strict=True))
        ]

    def _find(self, reading: Reading, routes: Sequence[Route], search: Search) -> Found:
        # A model that lacks the engine refuses, even if nothing needs translating.
        if search.engine == NETWORK:
            self._engines.network()
        elif search.engine != AUTO:
            self._engines.phrases()
        shares: dict[tuple[str, str | None], dict[int, Segment]] = defaultdict(dict)
        for index, segment in reading.worded().items():
            engine, source, unchanged = routes[segment.row]
            if not unchanged:
                shares[engine, source.language if source and engine != NETWORK else None][index] = segment
        found: Found = {}
        for (engine, tag), share in shares.items():
            lines = [segment.text for segment in share.values()]
            if tag is None:
                lists = self._search_network(lines, search)
            else:
                forced = []
                if constrain := search.constraints:
                    forced = [constrain(each.text, routes[each.row].source) for each in share.values()]
                lists = self._search_phrases(lines, tag, forced, search._replace(engine=engine))
            found.update(zip(share, lists, strict=True))
        return found

    def _search_phrases(
        self, lines: list[str], source: str, forced: Sequence[Sequence[Constraint]], search: Search
    ) -> list[list[Candidate]]:
        """All go at once: the decoder needs large batches."""
        direction = source, self._languages[search.language]
        n = max(search.n, CANDIDATES) if search.engine == BOTH else search.n
        lists = phrases.search(self._engines.phrases(), lines, *direction, n, search.beam, forced)
        if search.engine != BOTH:
            return lists
        languages = self._languages.index(source), search.language
        rescorer = Rescorer(self._engines.network(), self._vocabulary, languages)
        by_line, weights = dict(zip(lines, lists, strict=True)), self._engines.choice.weights(direction)

        def request(lines: Sequence[str]) -> list[list[Candidate]]:
            return rescorer.rerank(lines, [by_line[line] for line in lines], weights, search.batch_size)

        return in_requests(request, [lines], search.batch_size)

    def _search_network(self, lines: list[str], search: Search) -> list[list[Candidate]]:
        network = self._engines.network()

        def find(lines: Sequence[str]) -> list[list[Candidate]]:
            return network.search(lines, search.language, search.n, search.beam, search.batch_size)

        request = partial(around_network, self._name_screen, search=find)
        return in_requests(request, [lines], search.batch_size)

    def _read(self, texts: Sequence[str]) -> Reading:
        plain, marked = take_out(texts)
        segments = cut_into_segments(plain, self._cutter, self._split_sentences, self._recase)
        return Reading(plain, segments, marked)
