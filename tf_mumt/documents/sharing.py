"""Cutting a translated sentence into the shares of its cues or lines."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from tf_mumt.documents.inline import PAIRED, Code, Content

# Text in these scripts may be cut before any letter; other text, only at a space.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_CUT = regex.compile(rf"(?<=[^ ] +)(?=[^ !?:;»])|(?<=[^ \p{{Ps}}])(?=\p{{L}})(?={_UNSPACED})")
_ENDS_CLAUSE = regex.compile(r"""(?r)(?<!&\w+)\p{Terminal_Punctuation}[\p{Pe}\p{Pf}"']* *""")
CLAUSE_BONUS = 10  # characters that a cut may stray from its ideal place, to fall behind punctuation


def width_of(content: Content) -> int:
    return len("".join(_texts(content)))


def share_out(content: Content, weights: Sequence[int]) -> list[Content]:
    """Shares as long as their weights, each with its pairs closed. The last are empty if words run out."""
    text = "".join(_texts(content))
    places = [found.start() for found in _CUT.finditer(text)]
    cuts = [0]
    for share in range(len(weights) - 1):
        ideal = cuts[-1] + (len(text) - cuts[-1]) * weights[share] / sum(weights[share:])
        bonus = min(CLAUSE_BONUS, (ideal - cuts[-1]) / 3)
        later = [place for place in places if place > cuts[-1]]
        spared = len(weights) - 2 - share  # a word for each later share
        costs = {
            place: abs(place - ideal) - bonus * bool(_ENDS_CLAUSE.match(text, 0, place))
            for place in later[: max(len(later) - spared, 1)]
        }
        cuts.append(min(costs, key=costs.__getitem__, default=len(text) + 1))
    return [
        _between(content, start, stop, start + len(text[start:stop].rstrip(" ")))
        for start, stop in itertools.pairwise([*cuts, len(text) + 1])
    ]


def _texts(content: Content) -> Iterator[str]:
    for node in content:
        yield from [node] if isinstance(node, str) else _texts(node.content)


def _between(content: Content, start: int, stop: int, text_stop: int) -> Content:
    """The text from `start` to `text_stop`, and the codes that stand from there to `stop`."""
    share: Content = []
    at = 0
    for node in content:
        if isinstance(node, str):
            share += filter(None, [node[max(start - at, 0) : max(text_stop - at, 0)]])
        elif _is_divisible(node):
            inner = _between(node.content, start - at, stop - at, text_stop - at)
            share += [replace(node, content=inner)] if inner else []
        elif start <= at < stop:
            share.append(node)
        at += width_of([node])
    return share


def _is_divisible(code: Code) -> bool:
    return code.role in PAIRED and bool(code.content)
