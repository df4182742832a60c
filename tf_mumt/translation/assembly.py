"""From a candidate for each segment to whole texts: endings, case, spans, joints and markup come back."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from tf_mumt.formatting.texts import Marked, put_back, to_case
from tf_mumt.results import Alignment, Candidate, Hypothesis
from tf_mumt.text.endings import with_endings
from tf_mumt.text.restoring import restore
from tf_mumt.text.segments import Segment, join_segments
from tf_mumt.translation.word_links import link_words


class Reading(NamedTuple):
    texts: list[str]  # normalised, and without their markup
    segments: list[Segment]
    marked: Marked | None
    dotted_i: bool  # of the language that they are to go into

    def worded(self) -> dict[int, Segment]:
        """The segments that have something to translate, by their index."""
        return {index: segment for index, segment in enumerate(self.segments) if segment.worded}

    def sentences(self) -> list[list[str]]:
        """Those segments, by text."""
        found: list[list[str]] = [[] for _ in self.texts]
        for segment in self.worded().values():
            found[segment.row].append(segment.text)
        return found


class Assembly:
    """One translation of each text. A segment with no candidate is copied, as are the `unchanged` rows."""

    def __init__(
        self, reading: Reading, chosen: Mapping[int, Candidate], unchanged: Collection[int] = ()
    ) -> None:
        self._reading = texts, segments, _, dotted_i = reading
        own = [segments[index] for index in chosen]
        ended, spelt = finished(own, list(chosen.values()), dotted_i)
        candidates, parts = dict(zip(chosen, ended, strict=True)), dict(zip(chosen, spelt, strict=True))
        self._candidates = [
            candidates.get(index) or Candidate(each.text, 0, 0) for index, each in enumerate(segments)
        ]
        self._plain = join_segments(
            [parts.get(index, each.source) for index, each in enumerate(segments)], segments, texts
        )
        for row in unchanged:
            self._plain[row] = texts[row]

    def hypotheses(self) -> list[Hypothesis]:
        texts, segments, marked, _ = self._reading
        whole = put_back(marked, texts, self._plain, segments, self._candidates) if marked else self._plain
        totals, lengths = [0.0] * len(texts), [0.0] * len(texts)
        for segment, candidate in zip(segments, self._candidates, strict=True):
            totals[segment.row] += candidate.log_score
            lengths[segment.row] += candidate.length
        return [
            Hypothesis(text, total / length if length else 0.0)
            for text, total, length in zip(whole, totals, lengths, strict=True)
        ]

    def links(self, row: int) -> Alignment | None:
        texts, segments, *_ = self._reading
        return link_words(texts[row], self._plain[row], segments, self._candidates, row)


def finished(
    segments: Sequence[Segment], candidates: Sequence[Candidate], dotted_i: bool
) -> tuple[list[Candidate], list[str]]:
    """The candidates with their segments' endings, and their texts with case and spans as well."""
    texts = with_endings([each.text for each in candidates], [each.text for each in segments])
    ended = [Candidate(text, *each[1:]) for text, each in zip(texts, candidates, strict=True)]
    return ended, restore(to_case(texts, [each.case for each in segments], dotted_i), segments)
