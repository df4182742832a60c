"""What each source looks like as a whole, gathered while it is read."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tf_mumt.data.checks.misalignment import SlipFinder
from tf_mumt.data.readers.rows import Rows, lengths_of
from tf_mumt.data.readers.sources import Source
from tf_mumt.text.scripts import script_of

_GLANCES_A_CHUNK = 48
# Lines that are not running text, and the share of them at which a file has probably been misread.
ODDITIES = {
    "tabs": (re.compile(r"\S *\t\s*\S"), 0.5),
    "markup": (re.compile(r'^\s*(\{\s*".*\}|<[a-zA-Z?/].*>)\s*$'), 0.5),
    "numbers": (re.compile(r"^\s*\d[\d.,:/-]*\s*$"), 0.9),
    "garbled": (re.compile("[ÂÃÐÑØÙ][\x80-\xa9\xac-\xba]|â€|â\x80"), 0.1),
}


class Side:
    """One language of one source."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.rows = self.glanced = 0
        self.alike = 0  # glanced lines that start like the one before
        self.scripts: Counter[str] = Counter()
        self.oddities: Counter[str] = Counter()

    def add(self, raw: list[str], texts: list[str]) -> None:
        self.rows += len(texts) - texts.count("")
        self.digest.update("".join(texts).encode())
        glances = list(filter(str.strip, raw[:: 1 + len(raw) // _GLANCES_A_CHUNK]))
        self.alike += sum(first[:30] == second[:30] for first, second in pairwise(glances))
        for text in glances:
            self.glanced += 1
            if script := script_of(text):
                self.scripts[script] += 1
            for name, (pattern, _) in ODDITIES.items():
                if pattern.search(text[:1000]):
                    self.oddities[name] += 1


class Profile:
    def __init__(self, source: Source, pairs: Sequence[tuple[str, ...]]) -> None:
        self.source = source
        self.sides: defaultdict[str, Side] = defaultdict(Side)
        self.slips = {pair: SlipFinder() for pair in pairs if len(pair) == 2}
        self.unpaired = 0  # units with fewer than two of the run's languages
        self.first_unpaired = 0

    def add(self, raw: Rows, rows: Rows) -> None:
        for language, texts in rows.texts.items():
            self.sides[language].add(raw.texts[language], texts)
        for pair, finder in self.slips.items():
            lines, sides = rows.select(pair)
            finder.add(lines, *map(lengths_of, sides))
        if self.slips:
            counts = sum(rows.present.values()) if rows.present else len(rows.texts)
            unpaired = rows.lines[np.broadcast_to(counts, rows.lines.shape) < 2]
            self.unpaired += len(unpaired)
            self.first_unpaired = self.first_unpaired or int(unpaired[:1].sum())
