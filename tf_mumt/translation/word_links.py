"""From the origins of each segment's characters to an alignment of whole texts' words.

White space is left out on both sides, since joining segments and restoring spans change it. So is case.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate

import numpy as np

from tf_mumt.results import Alignment
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.segments import Segment
from tf_mumt.text.spans import without_number_marks

# A segment's possible translations, each with the place in the segment that each character comes from.
Origins = Mapping[str, Sequence[int]]


def copied(segment: str) -> Origins:
    return {segment: range(len(segment))}


def link_words(
    source: str, translation: str, segments: Sequence[Segment], origins: Callable[[str], Origins]
) -> Alignment | None:
    """None unless `translation` is one of `origins` for each of the source's segments in turn."""
    source_words, target_words = source.split(), translation.split()
    folded = [word.casefold() for word in source_words], [word.casefold() for word in target_words]
    wanted = "".join(folded[1])
    matched: dict[int, list[int]] = {0: []}  # so many characters of `wanted` -> their places in the source
    start = 0
    for segment in segments:
        found = origins(segment.text) if segment.worded else copied(segment.text)
        spelt = [_restored(segment, text, places, start) for text, places in found.items()]
        matched = {
            done + len(text): earlier + places
            for done, earlier in matched.items()
            for text, places in reversed(spelt)  # of two that spell the same, the better prevails
            if wanted.startswith(text, done)
        }
        if not matched:
            return None
        start += len(_unspaced(segment.source))
    if not wanted or len(wanted) not in matched:
        return None

    of_source, of_target = (np.repeat(np.arange(len(words)), list(map(len, words))) for words in folded)
    weights = np.zeros((len(target_words), len(source_words)))
    np.add.at(weights, (of_target, of_source.take(matched[len(wanted)], mode="clip")), 1)
    return Alignment(source_words, target_words, (weights / weights.sum(axis=1, keepdims=True)).tolist())


def _restored(segment: Segment, translation: str, places: Sequence[int], start: int) -> tuple[str, list[int]]:
    """With its spans back, as `text.restoring` puts them."""
    spans = dict(zip(PLACEHOLDERS, segment.spans, strict=False))
    offsets = list(
        accumulate((len(_unspaced(spans.get(each, each))) for each in segment.text), initial=start)
    )
    dropped = "".join(mark for mark in spans if mark not in translation)
    parts, origins = [], []
    for index, character in enumerate(translation + dropped):
        if character in spans:
            parts.append(_unspaced(spans[character]))
            first = offsets[segment.text.index(character)]
            origins += list(range(first, first + len(parts[-1])))
        elif character not in PLACEHOLDERS and _unspaced(character):
            parts.append(character.casefold())
            origins += [offsets[places[index]]] * len(parts[-1])
    return "".join(parts), origins


def _unspaced(text: str) -> str:
    return "".join(without_number_marks(text).casefold().split())
