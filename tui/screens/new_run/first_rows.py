"""A file's first rows, under the names of its columns."""

from textual.content import Content

from tui.backend import FORMAT_TITLES, Guess
from tui.form_words import in_form_words
from tui.labels import MUTED, cell, plain, stacked

NARROWEST_COLUMN = 12


def format_title(guess: Guess) -> str:
    return FORMAT_TITLES.get(guess.format, "")


def first_rows(guess: Guess, width: int, lines: int) -> Content:
    if not guess.rows:
        return plain(in_form_words(guess.problem or ""), "$text-warning")
    if not guess.choices:
        notes = [cell(guess.problem, width, "$text-warning")] if guess.problem and not guess.kind else []
        return stacked([*notes, *(cell(row[0], width, MUTED) for row in guess.rows)][:lines])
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
    body = [[cell(row[at], widths[at], MUTED) for at in shown] for row in guess.rows[: lines - 1]]
    return stacked([Content("  ").join(cells) for cells in (header, *body)])
