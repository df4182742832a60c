"""A finished message's segments with their translations, as a translator would be asked for them and answer."""

from collections.abc import Hashable
from typing import NamedTuple

from tf_mumt.documents.inline import SPACING, Code, Content, Role
from tf_mumt.documents.messages import Message, Pair
from tf_mumt.documents.segments import Passage, Segment
from tf_mumt.documents.tags import TAG, number_of, tidy


class Finished(NamedTuple):
    pair: Pair
    source: Content
    target: Content

    def segments(self) -> list[tuple[str, str]]:
        """None of them, if the sides are not divided alike. A translation keeps its access key."""
        sources, targets = Message(self.source, self.pair.line).segments, Passage(self.target).segments
        if len(sources) != len(targets) or _boundaries(self.source) != _boundaries(self.target):
            return []
        return [(x.text, text) for x, y in zip(sources, targets, strict=True) if (text := renumbered(y, x))]


def as_translations(passage: Passage, translation: Content) -> list[str]:
    """For each of the passage's segments, its part of the translation. None, if they are not divided alike."""
    parts = Passage(translation).segments
    if len(parts) != len(passage.segments):
        return []
    return [renumbered(y, x, strict=False) or "" for x, y in zip(passage.segments, parts, strict=True)]


def renumbered(target: Segment, source: Segment, strict: bool = True) -> str | None:
    """Its text with the source's tags. If `strict`, None for a code that the source lacks, bar a line break."""
    free, numbers = {number: _identity(code) for number, code in source.codes.items()}, {}
    for own, code in target.codes.items():
        if number := next((number for number, other in free.items() if other == _identity(code)), None):
            numbers[own] = number
            del free[number]
        elif strict and code.role not in SPACING:
            return None

    def own_tag(tag: str) -> str:
        own = number_of(tag)
        return tag.replace(str(own), str(numbers[own])) if own in numbers else target.codes[own].plain

    return tidy(TAG.sub(lambda found: own_tag(found[0]), target.text))


def _boundaries(content: Content) -> list[Hashable]:
    return [_identity(node) for node in content if isinstance(node, Code) and node.role is Role.BOUNDARY]


def _identity(code: Code) -> Hashable:
    markup = code.markup
    if isinstance(markup, tuple | list):  # Word's
        return code.role, code.look, code.plain
    return "".join(markup.split()) if isinstance(markup, str) else (markup.tag, markup.get("id"))
