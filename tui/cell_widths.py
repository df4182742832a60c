"""Rich's measure of text, set to the terminals' for the scripts of India and South-East Asia.

Rich gives no cell to a spacing vowel sign, or to the letter after a zero-width joiner. Terminals that follow the C
library's wcwidth give each one, so such lines would run over their frames and be cut off.
"""

from functools import cache
from itertools import groupby
from unicodedata import category

import regex
from rich import cells

_JOINER_IN_WORD = regex.compile(r"\u200d(?!\p{Extended_Pictographic})")
_load, _cell_len, _split_graphemes = cells.load_cell_table, cells._cell_len, cells.split_graphemes


def measure_as_terminals_do() -> None:
    vars(cells).update(
        load_cell_table=_cell_table,
        _cell_len=lambda text, *version: _cell_len(_unjoined(text), *version),
        split_graphemes=lambda text, *version: _split_graphemes(_unjoined(text), *version),
    )
    cells.get_character_cell_size.cache_clear()
    cells.cached_cell_len.cache_clear()


@cache
def _cell_table(version: str = "auto") -> cells.CellTable:
    """What it does not list has one cell."""
    table, widths = _load(version), []
    for first, last, width in table.widths:
        if width:
            widths.append((first, last, width))
            continue
        for is_spacing, group in groupby(range(first, last + 1), lambda code: category(chr(code)) == "Mc"):
            if not is_spacing:
                codes = list(group)
                widths.append((codes[0], codes[-1], 0))
    return table._replace(widths=widths)


def _unjoined(text: str) -> str:
    return _JOINER_IN_WORD.sub("\u200c", text) if "\u200d" in text else text
