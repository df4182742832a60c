"""Language tags. Any short tag works; case and the choice of - or _ do not matter."""

import re
from collections.abc import Collection, Sequence

_TAG = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
LONGEST_TAG = 35

Direction = tuple[str, str]  # a direction: the source's tag, then the target's


def canonical(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def is_tag(tag: str) -> bool:
    return len(tag) <= LONGEST_TAG and _TAG.fullmatch(canonical(tag)) is not None


def sides_of(
    directions: Collection[Direction], languages: Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Their sources and their targets, in the order of `languages`."""
    sources, targets = (
        tuple(tag for tag in languages if any(each[side] == tag for each in directions)) for side in (0, 1)
    )
    return sources, targets
