"""Text handling around the engines: take out markup, protect, split, translate, restore, join, put back."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from tf_mumt.config.settings import Config
from tf_mumt.formatting.texts import around_network, take_out, to_plain_case
from tf_mumt.formatting.writing.orthographies import Orthographies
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
from tf_mumt.runs.engines import GuideWeights
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.text.cutting import Cutter
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.segments import Segment, cut_into_segments
from tf_mumt.text.spans import protect_row
from tf_mumt.text.stand_ins import spelt_out
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.assembly import Assembly, Reading, finished
from tf_mumt.translation.backends import phrases
from tf_mumt.translation.backends.protocol import Search
from tf_mumt.translation.engines import Engines
from tf_mumt.translation.limits import DEFAULT_BEAM, WIDEST_BEAM
from tf_mumt.translation.network_search import NetworkSearch
from tf_mumt.translation.rescoring import CANDIDATES, Rescorer
from tf_mumt.translation.threads import in_requests, overlapped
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
        self.orthographies = Orthographies.of(vocabulary)
        self._cutter = Cutter(vocabulary, config.model.max_length)
        self._recase = partial(to_plain_case, vocabulary)
        self._model = config.model

    @property
    def engines(self) -> tuple[str, ...]:
        return self._engines.names

    def choose(self, texts: Sequence[str], search: Search) -> list[str]:
        return [route.engine for route in self._routes(self._read(self._respelt(texts, search)), search)]

    def identify(self, texts: Sequence[str], language: int | None) -> list[Identification | None]:
        target = None if language is None else self._languages[language]
        sentences = self._read(self.orthographies.plain(texts, None, target)).sentences()
        identifier = self._engines.phrases().identifier
        found = (identifier if target else identifier._replace(barred=())).identify(sentences, target)
        return [each if own else None for each, own in zip(found, sentences, strict=True)]

    def search(self, texts: Sequence[str], search: Search) -> list[Result]:
        return overlapped(partial(self._search, search=search), texts, search.batch_size)

    def _search(self, texts: Sequence[str], search: Search) -> list[Result]:
        respelt = self._respelt(texts, search)
        reading = self._read(respelt, search.language)
        routes = self._routes(reading, search)
        results = self._results(reading, routes, search)
        if not self.orthographies:
            return results
        found = iter(
            self._written([each for result in results for each in result.hypotheses], search.language)
        )
        for row, (result, route) in enumerate(zip(results, routes, strict=True)):
            own = list(islice(found, len(result.hypotheses)))
            if not route.unchanged:
                results[row] = result._replace(hypotheses=own, links=partial(_spelt_out, result.links))
            elif respelt[row] != texts[row]:
                results[row] = result.with_hypotheses([each._replace(text=texts[row]) for each in own])
        return results

    def sample(
        self, texts: Sequence[str], language: int, seeds: Sequence[str], temperature: float, batch_size: int
    ) -> list[Hypothesis]:
        network, reading = (
            self._engines.network(),
            self._read(self._respelt(texts, Search(language)), language),
        )

        def request(lines: Sequence[str], keys: Sequence[str]) -> list[list[Candidate]]:
            def draw(masked: list[str]) -> list[list[Candidate]]:
                return network.sample(masked, language, keys, temperature, batch_size)

            return around_network(self._network_search.name_screen, lines, draw)

        worded = reading.worded()
        lines = [segment.text for segment in worded.values()]
        keys = [f"{seeds[segment.row]} {segment.source}" for segment in worded.values()]
        drawn = [own[0] for own in in_requests(request, [lines, keys], batch_size)]
        return self._written(Assembly(reading, dict(zip(worded, drawn, strict=True))).hypotheses(), language)

    def score(
        self, texts: Sequence[str], translations: Sequence[str], language: int, batch_size: int
    ) -> list[float]:
        network = self._engines.network()

        def request(*columns: Sequence[str]) -> list[float]:
            sides = ([text.replace("\n", " ") for text in normalize_lines(side)] for side in columns)
            protect = partial(protect_row, mark_numbers=self._vocabulary.marks_numbers)
            sources, targets = zip(*map(protect, zip(*sides, strict=True)), strict=True)
            return network.score(sources, targets, language, batch_size)

        plain = self.orthographies.plain(translations, self._languages[language])
        return in_requests(request, [self._respelt(texts, Search(language)), plain], batch_size)

    def align(self, text: str, translation: str, search: Search) -> Alignment | None:
        return _spelt_out(partial(self._align, self._respelt([text], search)[0], translation, search))

    def _align(self, text: str, written: str, search: Search) -> Alignment | None:
        reading = self._read([text], search.language)
        (translation,) = self.orthographies.plain([written], self._languages[search.language])
        (route,) = self._routes(reading, search)
        target = self._languages[search.language]
        is_guided = (
            route.engine == BOTH and route.source and self._guide_weights(route.source.language, target)
        )
        if route.engine == NETWORK or is_guided:
            return self._engines.network().align(text, translation, search.language)
        routes = [route._replace(engine=PHRASES)]  # rescoring only picks among theirs
        (result,) = self._results(reading, routes, search)
        if self._written(result.hypotheses, search.language)[0].text == written:
            return result.links()
        found: Found = defaultdict(list)
        for beam in ALIGNING_BEAMS:
            for index, own in self._find(reading, routes, search._replace(n=WIDEST_BEAM, beam=beam)).items():
                found[index] += own
        options = [
            finished([segment] * len(found[index]), found[index], reading.dotted_i)[1]
            if index in found
            else [segment.source]
            for index, segment in enumerate(reading.segments)
        ]
        if not (choices := choices_that_spell(take_out([translation])[0][0], options)):
            return None
        return Assembly(reading, {index: own[choices[index]] for index, own in found.items()}).links(0)

    @cached_property
    def _network_search(self) -> NetworkSearch:
        return NetworkSearch(self._engines.network(), self._vocabulary, self._model)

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
            lines, forced = [segment.text for segment in share.values()], list[Sequence[Constraint]]()
            if constrain := search.constraints:
                forced = [constrain(each.text, routes[each.row].source) for each in share.values()]
            if tag is None:
                lists = self._network_search.alone(lines, forced, search)
            else:
                lists = self._search_phrases(lines, tag, forced, search._replace(engine=engine))
            if reading.marked and engine != PHRASES:
                marked = set(reading.marked.rows)
                wanted = [segment.row in marked for segment in share.values()]
                lists = self._network_search.linked(lines, lists, wanted, search.language)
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
        if guide := self._guide_weights(*direction):
            return self._network_search.guided(lines, lists, forced, guide, search)
        languages = self._languages.index(source), search.language
        rescorer = Rescorer(self._engines.network(), self._vocabulary, languages)
        by_line, weights = dict(zip(lines, lists, strict=True)), self._engines.choice.rescoring(direction)

        def request(lines: Sequence[str]) -> list[list[Candidate]]:
            return rescorer.rerank(lines, [by_line[line] for line in lines], weights, search.batch_size)

        return in_requests(request, [lines], search.batch_size)

    def _guide_weights(self, source: str, target: str) -> GuideWeights | None:
        return self._engines.choice.guide((source, target)) if self._model.lexicon_bias else None

    def _respelt(self, texts: Sequence[str], search: Search) -> list[str]:
        source = None if search.source is None else self._languages[search.source]
        return self.orthographies.to_translate(texts, source, self._languages[search.language])

    def _written(self, hypotheses: Sequence[Hypothesis], language: int) -> list[Hypothesis]:
        texts = self.orthographies.written([each.text for each in hypotheses], self._languages[language])
        return [Hypothesis(text, each.score) for text, each in zip(texts, hypotheses, strict=True)]

    def _read(self, texts: Sequence[str], language: int | None = None) -> Reading:
        """`texts` are respelt, and are to go into `language`."""
        plain, marked = take_out(texts)
        segments = cut_into_segments(plain, self._cutter, self._model.split_sentences, self._recase)
        dotted_i = language is not None and self.orthographies[self._languages[language]].dotted_i
        return Reading(plain, segments, marked, dotted_i)


def _spelt_out(links: Callable[[], Alignment | None]) -> Alignment | None:
    if not (found := links()):
        return None
    source_words, target_words = (list(map(spelt_out, words)) for words in found[:2])
    return Alignment(source_words, target_words, found.weights)
