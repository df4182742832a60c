"""Language tags. Any short tag works; case and the choice of - or _ do not matter."""

import re

_TAG = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
LONGEST_TAG = 35

Direction = tuple[str, str]  # a direction: the source's tag, then the target's


def canonical(tag: str) -> str:
    return tag.strip().lower().replace("_", "-")


def is_tag(tag: str) -> bool:
    return len(tag) <= LONGEST_TAG and _TAG.fullmatch(canonical(tag)) is not None
