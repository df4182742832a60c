"""Names and log lines as a terminal may safely show them."""

from collections.abc import Sequence

_VISIBLE = {
    **{code: 0x2400 + code for code in range(0x20)},  # Unicode's pictures of the control characters
    **dict.fromkeys([*range(0x7F, 0xA0), 0x2028, 0x2029, *range(0xD800, 0xE000)], 0xFFFD),
    ord("\t"): ord(" "),
}


def printable(text: str) -> str:
    """One line of the same length, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else text.translate(_VISIBLE)


def listed(names: Sequence[object], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(printable(str(name)) for name in names[:most]) + rest


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
