"""What each source looks like as a whole, gathered while it is read."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tf_mumt.data.checks.misalignment import MisalignmentDetector
from tf_mumt.data.checks.swaps import SAMPLE_CHARACTERS, SAMPLE_ROWS, Pair, spread
from tf_mumt.data.checks.wrapping import wrapping_width
from tf_mumt.data.readers.rows import Rows, lengths_of
from tf_mumt.data.readers.sources import Source
from tf_mumt.text.scripts import script_of

_SAMPLES_A_CHUNK = 48
# Lines that are not running text, and the share of them at which a file has probably been misread.
NOISE_PATTERNS = {
    "tabs": (re.compile(r"\S *\t\s*\S"), 0.5),
    "markup": (re.compile(r'^\s*(\{\s*".*\}|<[a-zA-Z?/].*>)\s*$'), 0.5),
    "cues": (re.compile(r"\d:\d\d[,.]\d+ *(-->|,) *\d+:\d\d"), 0.1),
    "numbers": (re.compile(r"^\s*\d[\d.,:/-]*\s*$"), 0.9),
    "garbled": (re.compile("[ÂÃÐÑØÙ][\x80-\xa9\xac-\xba]|â€|â\x80"), 0.1),
}


class Side:
    """One language of one source."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.rows = self.sampled = 0
        self.alike = 0  # sampled lines that start like the one before
        self.wrapped_at: int | None = None
        self.scripts: Counter[str] = Counter()
        self.noise: Counter[str] = Counter()

    def add(self, raw: list[str], texts: list[str]) -> None:
        if not self.rows:
            self.wrapped_at = wrapping_width(raw)
        self.rows += len(texts) - texts.count("")
        self.digest.update("".join(texts).encode())
        # An odd step, since lines often come in twos or fours.
        sample = list(filter(str.strip, raw[:: (1 + len(raw) // _SAMPLES_A_CHUNK) | 1]))
        self.alike += sum(first[:30] == second[:30] for first, second in pairwise(sample))
        for text in sample:
            self.sampled += 1
            if script := script_of(text):
                self.scripts[script] += 1
            for name, (pattern, _) in NOISE_PATTERNS.items():
                if pattern.search(text[:1000]):
                    self.noise[name] += 1


class Profile:
    def __init__(self, source: Source, pairs: Sequence[tuple[str, ...]]) -> None:
        self.source = source
        self.sides: defaultdict[str, Side] = defaultdict(Side)
        self.detectors = {(pair[0], pair[1]): MisalignmentDetector() for pair in pairs if len(pair) == 2}
        self.samples: dict[Pair, list[Pair]] = {}  # each from its first chunk
        self.unpaired = 0  # units with fewer than two of the run's languages
        self.first_unpaired = 0

    def add(self, raw: Rows, rows: Rows) -> None:
        for language, texts in rows.texts.items():
            self.sides[language].add(raw.texts[language], texts)
        for pair, detector in self.detectors.items():
            lines, sides = rows.select(pair)
            detector.add(lines, *map(lengths_of, sides))
            if not self.samples.get(pair):
                sample = spread([row for row in zip(*sides, strict=True) if all(row)], SAMPLE_ROWS)
                self.samples[pair] = [(x[:SAMPLE_CHARACTERS], y[:SAMPLE_CHARACTERS]) for x, y in sample]
        if self.detectors:
            counts = sum(rows.present.values()) if rows.present else len(rows.texts)
            unpaired = rows.lines[np.broadcast_to(counts, rows.lines.shape) < 2]
            self.unpaired += len(unpaired)
            self.first_unpaired = self.first_unpaired or int(unpaired[:1].sum())
