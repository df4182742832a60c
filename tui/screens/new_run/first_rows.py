"""A file's first rows, under the names of its columns."""

from itertools import accumulate

from textual.content import Content

from tui.backend import FORMAT_TITLES, Guess
from tui.form_words import in_form_words
from tui.labels import MUTED, cell, plain, side_by_side, stacked, wrapped

NARROWEST_COLUMN = 12


def format_title(guess: Guess) -> str:
    return FORMAT_TITLES.get(guess.format, "")


def first_rows(guess: Guess, width: int, lines: int) -> Content:
    if not guess.rows:
        return plain(in_form_words(guess.problem or ""), "$text-warning")
    if not guess.choices:
        notes = [plain(guess.problem, "$text-warning")] if guess.problem and not guess.kind else []
        texts = [*notes, *(plain(row[0], MUTED) for row in guess.rows)]
        return stacked(_whole([wrapped(text, max(width, 2)) for text in texts], lines))
    languages = {column: tag for tag, column in guess.columns.items()}
    named_first = sorted(range(len(guess.choices)), key=lambda at: guess.choices[at] not in languages)
    shown = sorted(named_first[: max(2, width // (NARROWEST_COLUMN + 2))])
    names = [
        f"{name} ({languages[name]})" if languages.get(name, name) != name else name for name in guess.choices
    ]
    needs = {at: max(plain(row[at]).cell_length for row in (names, *guess.rows)) for at in shown}
    room, widths = width + 2, {}
    for done, at in enumerate(
        sorted(shown, key=needs.__getitem__)
    ):  # what a narrow one leaves, the rest share
        widths[at] = max(1, min(needs[at], room // (len(shown) - done) - 2))
        room -= widths[at] + 2
    header = [
        cell(names[at], widths[at], "bold" if guess.choices[at] in languages else MUTED) for at in shown
    ]
    body = [
        side_by_side([(plain(row[at], MUTED), widths[at], 2 * (at != shown[-1])) for at in shown])
        for row in guess.rows
    ]
    return stacked([Content("  ").join(header), *_whole(body, lines - 1)])


def _whole(rows: list[list[Content]], most: int) -> list[Content]:
    """The lines of as many rows as fit. Only a first row that is too long by itself is cut."""
    count = sum(total <= most for total in accumulate(map(len, rows)))
    return [line for row in rows[: max(count, 1)] for line in row][:most]
