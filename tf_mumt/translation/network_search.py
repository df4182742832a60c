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
from tf_mumt.text.vocabulary import UNSPACED, Vocabulary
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

        if not self._settings.lexicon_bias:
            forced = ()
        lines, terms = self._with_terms(segments, forced, [""] * len(segments))
        free, bound = ([row for row, own in enumerate(terms) if bool(own) == has] for has in (False, True))
        request = partial(around_network, self.name_screen, search=plain)
        found = in_requests(request, [[lines[row] for row in free]], search.batch_size)
        found += self._guided(
            [lines[row] for row in bound], [Guide(terms=terms[row]) for row in bound], search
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
        guides = list(map(Guide, texts.tolist(), posteriors, [weights] * len(lines), terms))

        def rescaled(found: list[Candidate], best: Candidate) -> list[Candidate]:
            shift = best.log_score - found[0].log_score
            return [
                Candidate(text if has_letter(text) else best.text, total + shift, best.length)
                for text, total, *_ in found
            ]

        return list(map(rescaled, self._guided(lines, guides, search), (row[0] for row in lists)))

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

    def _guided(self, lines: Sequence[str], guides: Sequence[Guide], search: Search) -> Lists:
        def request(lines: Sequence[str], guides: Sequence[Guide]) -> Lists:
            return self._network.guided(lines, guides, search.language, search.beam, search.batch_size)

        return in_requests(request, [lines, guides], search.batch_size)

    def _with_terms(
        self, segments: Sequence[str], forced: Forced, drafts: Sequence[str]
    ) -> tuple[list[str], list[list[int]]]:
        """The segments with the terms' targets in them, and `Guide.terms`. A draft's own choice of target stays."""
        lines, terms = list(segments), [list[int]() for _ in segments]
        for row, constraints in enumerate(forced):
            segment, line, done, stretches = segments[row], "", 0, []
            for start, end, choices in sorted(constraints):
                target = next((each for each in choices if each.lower() in drafts[row].lower()), choices[0])
                if not start and segment[:1].isupper() and target.split()[0].islower():
                    target = target[0].title() + target[1:]
                before, done = line + segment[done:start], end
                # The target's first piece must be spaced as its own script is, whatever the source's.
                if UNSPACED.match(target):
                    before = before.rstrip(" ")
                elif UNSPACED.match(segment, start):
                    before, target = f"{before.rstrip(' ')} ".lstrip(" "), f"{target} "
                line = before + target
                stretches.append([len(each.replace(" ", "")) for each in (before, line)])
            line = (line + segment[done:]).replace("  ", " ").rstrip(" ")
            sizes = self._vocabulary.characters[self._vocabulary.encode_one(line)]
            if stretches and len(sizes) < self._settings.max_length and not line.startswith(MID_WORD):
                ends, numbers = np.cumsum(sizes), np.zeros(len(sizes), int)
                for number, (first, last) in enumerate(stretches, 1):
                    numbers[(ends > first) & (ends - sizes < last)] = number
                lines[row], terms[row] = line, numbers.tolist()
        return lines, terms
