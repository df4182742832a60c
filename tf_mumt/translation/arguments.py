"""What a caller gives `Translator`, held against the limits."""

import math
from collections.abc import Iterable

from tf_mumt.errors import MumtError
from tf_mumt.translation.backends.protocol import Search
from tf_mumt.translation.limits import REQUEST_TEXTS, TEXT_BYTES, WIDEST_BEAM


def checked_batch_size(size: int) -> int:
    return min(checked_count("batch_size", size), REQUEST_TEXTS)


def checked_count(name: str, value: int, most: float = math.inf) -> int:
    if not (1 <= value <= most and value == int(value)):
        allowed = "of 1 or more" if most == math.inf else f"from 1 to {most}"
        raise MumtError(f"{name} must be a whole number {allowed}, not {value!r}.")
    return int(value)


def checked_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes):
        raise TypeError("Give a list of texts, not one string.")
    encoded = []
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"The text at index {index} is {type(text).__name__}, not str.")
        encoded.append(text.encode(errors="replace"))
        if len(encoded[-1]) > TEXT_BYTES:
            raise MumtError(
                f"The text at index {index} has {len(encoded[-1]):,} bytes; the limit is {TEXT_BYTES:,}. "
                "Break it into paragraphs."
            )
    return [text.decode() for text in encoded]


def sized(search: Search, n: int, beam: int, batch_size: int) -> Search:
    width = max(checked_count("n", n, WIDEST_BEAM), checked_count("beam", beam, WIDEST_BEAM))
    ranks = 1 if n == 1 else width  # later ones take the place of repeats
    return search._replace(n=ranks, beam=width, batch_size=checked_batch_size(batch_size))
