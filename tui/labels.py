"""Small pieces of styled text. Users' text enters only through `plain`, and is never read as markup."""

import re
import shlex
from pathlib import Path

from textual.content import Content

from tui.backend import printable

SYNTHETIC = "The demo's corpus is synthetic: a small grammar wrote it. Real text is much harder."
MUTED = "$foreground 60%"
FAINT = "$foreground 22%"
WORD = re.compile(r"\w+")
STATES = {  # a sign as well as a colour, for terminals without colour
    "running": ("●", "text-success"),
    "starting": ("◌", "text-success"),
    "stopping": ("◌", "text-warning"),
    "deleting": ("◌", "text-error"),
    "stopped": ("■", "text-warning"),
    "finished": ("✓", "text-primary"),
    "failed": ("✗", "text-error"),
    "dead": ("†", "text-error"),
    "broken": ("?", "text-error"),
}


def plain(text: object, style: str = "") -> Content:
    return Content.styled(printable(str(text)), style) if style else Content(printable(str(text)))


def paragraphs(text: object, style: str = "") -> Content:
    return stacked([plain(line, style) for line in str(text).split("\n")])


def stacked(lines: list[Content]) -> Content:
    return Content("\n").join(lines)


def dotted(parts: list[Content]) -> Content:
    return plain(" · ", MUTED).join(part for part in parts if part)


def cell(text: object, width: int, style: str = "") -> Content:
    return plain(text, style).truncate(width, ellipsis=True, pad=True)


def marked_against(text: str, original: str) -> Content:
    """`text`, with the words that `original` lacks picked out."""
    known = set(WORD.findall(original.lower()))
    content = plain(text)
    for word in WORD.finditer(content.plain):
        if word[0].lower() not in known:
            content = content.stylize("underline $text-accent", *word.span())
    return content


def hanging(label: Content, text: Content, width: int) -> list[Content]:
    """`text` wrapped beside `label`."""
    indent = Content(" " * label.cell_length)
    lines = text.wrap(max(10, width - label.cell_length)) or [Content()]
    return [(indent if number else label) + line for number, line in enumerate(lines)]


def badge(state: str) -> Content:
    sign, colour = STATES[state]
    return plain(f"{sign} {state}", f"bold ${colour}")


def bar(share: float, width: int, style: str = "$text-primary") -> Content:
    done = round(share * width)
    return Content.assemble(("━" * done, style), ("─" * (width - done), FAINT))


def short_path(path: Path) -> str:
    """Relative to the working folder, if it lies inside."""
    try:
        return str(path.absolute().relative_to(Path.cwd()))
    except (ValueError, FileNotFoundError):
        return str(path)


def shell_equal(*words: str | Path) -> Content:
    command = shlex.join(short_path(word) if isinstance(word, Path) else word for word in words)
    return plain(f"$ mumt {command}", MUTED)


def short_number(value: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(value) >= size:
            return f"{value / size:.4g}{unit}"
    return f"{value:.4g}"
