"""Small pieces of styled text. Users' text enters only through `plain`, and is never read as markup."""

import os
import re
import shlex
from collections.abc import Iterable
from itertools import chain, count, zip_longest
from pathlib import Path

from textual.content import Content

from tui.backend import printable

SYNTHETIC = "The demo's corpus is synthetic: a small grammar wrote it. Real text is much harder."
NO_TRAINING = (
    "This is the lite install: it translates and reviews, with a .mumt file. "
    "Training, improving and exporting need the full install, with TensorFlow."
)
TERMS = "A word list or a dictionary whose translations must be used."
ANY_LANGUAGE = "*"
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


def wrapped(text: Content, width: int) -> list[Content]:
    return text.wrap(width) or [Content()]


def hanging(label: Content, text: Content, width: int) -> list[Content]:
    """`text` wrapped beside `label`."""
    indent = Content(" " * label.cell_length)
    lines = wrapped(text, max(10, width - label.cell_length))
    return [(indent if number else label) + line for number, line in enumerate(lines)]


def side_by_side(columns: list[tuple[Content, int, int]]) -> list[Content]:
    """Each text wrapped to its width, with a gap after it."""
    rows = zip_longest(*(wrapped(text, width) for text, width, _ in columns), fillvalue=Content())
    sizes = [width + gap for _, width, gap in columns]
    return [
        Content().join(part.truncate(size, pad=True) for part, size in zip(row, sizes, strict=True))
        for row in rows
    ]


def badge(state: str) -> Content:
    sign, colour = STATES[state]
    return plain(f"{sign} {state}", f"bold ${colour}")


def bar(share: float, width: int, style: str = "$text-primary") -> Content:
    done = round(share * width)
    return Content.assemble(("━" * done, style), ("─" * (width - done), FAINT))


def sureness(confidence: float | None) -> Content:
    if confidence is None:
        return Content()
    share = min(1.0, max(0.0, confidence))
    colour = "$text-error" if share < 1 / 3 else "$text-warning" if share < 2 / 3 else "$text-success"
    return bar(share, 5, colour) + plain(f" {share:.2f}", colour)


def warned(warnings: Iterable[str], width: int, indent: int = 0) -> list[Content]:
    mark = plain(" " * indent + "! ", "bold $text-warning")
    return [line for text in warnings for line in hanging(mark, plain(text, "$text-warning"), width)]


def language_options(languages: list[str], unnamed: str = "") -> list[tuple[Content, str]]:
    """For a Select. `unnamed` labels a first choice, of no language."""
    return [(plain(unnamed), ANY_LANGUAGE)] * bool(unnamed) + [(plain(tag), tag) for tag in languages]


def free_path(folder: Path, stem: str, suffix: str = "") -> Path:
    """Numbered, if the name is taken."""
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(path for each in stems if not os.path.lexists(path := folder / f"{each}{suffix}"))


def short_path(path: Path) -> str:
    """Relative to the working folder, if it lies inside."""
    try:
        return str(path.absolute().relative_to(Path.cwd()))
    except (ValueError, FileNotFoundError):
        return str(path)


def model_name(model: Path) -> str:
    """An export's versions are numbered folders."""
    return model.parent.name if model.name.isdecimal() else model.name


def shell_equal(*words: str | Path) -> Content:
    command = shlex.join(short_path(word) if isinstance(word, Path) else word for word in words)
    return plain(f"$ mumt {command}", MUTED)


def short_number(value: float) -> str:
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(value) >= size:
            return f"{value / size:.4g}{unit}"
    return f"{value:.4g}"
