"""The network's searches of segments: alone or guided by the phrases' n-best lists, with terms forced in either."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from tf_mumt.config.model import ModelConfig
from tf_mumt.formatting.names import Known, NameScreen
from tf_mumt.formatting.operations import TEXT, Ragged
from tf_mumt.formatting.origins import links_of_words
from tf_mumt.formatting.texts import around_network
from tf_mumt.results import Candidate
from tf_mumt.runs.engines import GuideWeights
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.text.segments import MID_WORD, has_letter
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.protocol import Guide, Network, Search
from tf_mumt.translation.rescoring import repeats
from tf_mumt.translation.threads import in_requests

SHARPNESS = 0.5  # of the posterior over an n-best list, against the phrases' scores

Lists = list[list[Candidate]]
Forced = Sequence[Sequence[Constraint]]  # by segment, or empty


class NetworkSearch:
    """A term takes its source's place in the segment, and the network must then copy it."""

    def __init__(self, network: Network, vocabulary: Vocabulary, settings: ModelConfig) -> None:
        self._network, self._vocabulary, self._settings = network, vocabulary, settings
        self.name_screen = NameScreen(Known.of(vocabulary))

    def alone(self, segments: Sequence[str], forced: Forced, search: Search) -> Lists:
        """A network with no lexicon cannot be forced."""

        def plain(masked: list[str]) -> Lists:
            return self._network.search(masked, search.language, search.n, search.beam, search.batch_size)

        def with_terms(lines: Sequence[str], terms: Sequence[list[str]]) -> Lists:
            def find(masked: list[str]) -> Lists:
                guides = [Guide(terms=numbers) for numbers in map(self._term_numbers, masked, terms)]
                return self._network.guided(masked, guides, search.language, search.beam, search.batch_size)

            return around_network(self.name_screen, lines, find)

        lines, terms = self._with_terms(
            segments, forced if self._settings.lexicon_bias else (), [""] * len(segments)
        )
        free, bound = ([row for row, own in enumerate(terms) if bool(own) == has] for has in (False, True))
        found = in_requests(
            partial(around_network, self.name_screen, search=plain),
            [[lines[row] for row in free]],
            search.batch_size,
        )
        found += in_requests(
            with_terms, [[each[row] for row in bound] for each in (lines, terms)], search.batch_size
        )
        return [found[place] for place in np.argsort(free + bound)]

    def guided(
        self, segments: Sequence[str], lists: Lists, forced: Forced, weights: GuideWeights, search: Search
    ) -> Lists:
        """The best takes the score of the phrases' own best, so that the engines share a scale."""
        texts = np.array([[each.text for each in row] for row in lists], object)
        scores = np.array([[each.log_score for each in row] for row in lists])
        odds = np.exp(SHARPNESS * (scores - scores.max(axis=1, keepdims=True))) * ~repeats(texts)
        posteriors = (odds / odds.sum(axis=1, keepdims=True)).tolist()
        lines, terms = self._with_terms(segments, forced, texts[:, 0].tolist())
        numbers = map(self._term_numbers, lines, terms)
        guides = list(map(Guide, texts.tolist(), posteriors, [weights] * len(lines), numbers))

        def request(lines: Sequence[str], guides: Sequence[Guide]) -> Lists:
            return self._network.guided(lines, guides, search.language, search.beam, search.batch_size)

        return [
            [
                Candidate(
                    each.text if has_letter(each.text) else best.text, best.log_score + behind, best.length
                )
                for each in row
                for behind in [each.log_score - row[0].log_score]
            ]
            for row, (best, *_) in zip(
                in_requests(request, [lines, guides], search.batch_size), lists, strict=True
            )
        ]

    def linked(self, segments: Sequence[str], lists: Lists, wanted: Sequence[bool], language: int) -> Lists:
        """The `wanted` segments' candidates that have no word links get the pointer's."""
        pairs = [
            (segment, each.text)
            for segment, row, is_wanted in zip(segments, lists, wanted, strict=True)
            for each in row
            if is_wanted and not each.links
        ]
        if not (pairs and self._settings.lexicon_bias):
            return lists
        sources, targets = zip(*pairs, strict=True)
        pieces = (Ragged.of(self._vocabulary.encode(side)) for side in (sources, targets))
        sizes = [Ragged(self._vocabulary.characters[ids], rows) for ids, rows in pieces]
        links = Ragged.of(self._network.links(sources, targets, language))
        values, rows = links_of_words(
            TEXT, (TEXT.strings(sources), TEXT.strings(targets)), (sizes[0], sizes[1]), links
        )
        flat = iter(values.tolist())
        found = {
            pair: list(islice(flat, count))
            for pair, count in zip(pairs, np.bincount(rows, minlength=len(pairs)), strict=True)
        }
        return [
            [each._replace(links=each.links or found.get((segment, each.text), ())) for each in row]
            for segment, row in zip(segments, lists, strict=True)
        ]

    def _with_terms(
        self, segments: Sequence[str], forced: Forced, drafts: Sequence[str]
    ) -> tuple[list[str], list[list[str]]]:
        """The segments with the terms' targets in them, and those targets. A draft's own choice of target stays."""
        lines, terms = list(segments), [list[str]() for _ in segments]
        for row, constraints in enumerate(forced):
            line, targets = segments[row], list[str]()
            for start, end, choices in sorted(constraints, reverse=True):
                target = next((each for each in choices if each.lower() in drafts[row].lower()), choices[0])
                if not start and line[:1].isupper() and target.split()[0].islower():
                    target = target[0].title() + target[1:]
                line, targets = line[:start] + target + line[end:], [target, *targets]
            if targets and len(self._vocabulary.encode_one(line)) < self._settings.max_length - 1:
                lines[row], terms[row] = line, targets
        return lines, terms

    def _term_numbers(self, line: str, targets: Sequence[str]) -> list[int]:
        """`Guide.terms`. A target that has gone into a name's placeholder needs no forcing."""
        if not targets or line.startswith(MID_WORD):
            return []
        sizes = self._vocabulary.characters[self._vocabulary.encode_one(line)]
        ends, numbers, done = np.cumsum(sizes), np.zeros(len(sizes), int), 0
        for number, target in enumerate(targets, 1):
            if (start := line.find(target, done)) >= 0:
                done = start + len(target)
                first, last = (len(line[:place].replace(" ", "")) for place in (start, done))
                numbers[(ends > first) & (ends - sizes < last)] = number
        return numbers.tolist()
