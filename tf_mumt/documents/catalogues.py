"""What PO and XLIFF share: they name their language, and an output that exists holds work to keep."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tf_mumt.documents.segments import Passage
from tf_mumt.documents.source import Source
from tf_mumt.text.language_names import same_language


class Earlier(NamedTuple):
    """The catalogue that a translation is about to replace."""

    source: Source
    is_corrected: Callable[[str], bool]  # a segment's text; its correction then replaces an unreviewed draft

    def gives_way(self, passages: Iterable[Passage]) -> bool:
        return any(self.is_corrected(segment.text) for passage in passages for segment in passage.segments)


def check_language(source: Source, declared: str | None, to: str) -> list[str]:
    """Of a catalogue that holds translations. Returns a notice where nothing tells if they are in `to`."""
    same = not declared or same_language(declared, to)
    if same is False:
        source.refuse(
            f"it holds translations into {declared!r:.40}, and drafts in {to!r} would be mixed with them. Translate "
            f"the template into a file of its own; or, if they are one language, declare {to} in this file"
        )
    return (
        [] if same else [f"{to!r} is taken to be {declared!r:.40}, the language that {source.name} declares"]
    )


def kept_notice(earlier: Earlier, kept: int) -> list[str]:
    return [f"kept {kept:,} of the translations in {earlier.source.name}"] if kept else []
