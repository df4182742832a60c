"""Language tags. Any short tag works; case and the choice of - or _ do not matter."""

import re
from collections.abc import Sequence

from tf_mumt.errors import MumtError

_TAG = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
LONGEST_TAG = 35

Direction = tuple[str, str]  # a direction: the source's tag, then the target's


def canonical(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def is_tag(tag: str) -> bool:
    return len(tag) <= LONGEST_TAG and _TAG.fullmatch(canonical(tag)) is not None


def find_language(tag: str, languages: Sequence[str]) -> int:
    """The tag's position among a model's languages."""
    if canonical(tag) not in languages:
        raise MumtError(f"Unknown language {tag!r}. This model has: {', '.join(languages)}.")
    return languages.index(canonical(tag))
