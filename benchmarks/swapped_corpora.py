"""How often `mumt check` and `--terms` take pairs for swapped: as they are, and with their sides swapped.

    python benchmarks/swapped_corpora.py DATA

Files of several sizes are drawn from each set of pairs, and judged by other text of one language or of both.
Word lists are made of the words that most often stand in the same rows, names and cognates among them.
"""

import argparse
import csv
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from pathlib import Path

from tf_mumt.data.checks.swaps import SwapDetector
from tf_mumt.errors import MumtError
from tf_mumt.files.lines import read_lines
from tf_mumt.results import PHRASES, Identification
from tf_mumt.smt.monolingual.identifier import Identifier
from tf_mumt.text.normalizing import normalize
from tf_mumt.translation.terms.glossary import Glossary

SIZES, KNOWN_LINES, DRAWS = (3, 10, 30, 300), (30, 3000), 5
# The pairs, then the other text of each language.
SETS = [
    ("sorbian/val.dsb-hsb", "dsb", "hsb", "sorbian/mono.dsb.gz", "sorbian/pairs.de-hsb.hsb.gz"),
    ("sorbian/val.de-hsb", "de", "hsb", "everyday/mono.de.gz", "sorbian/pairs.de-hsb.hsb.gz"),
    ("sorbian/val.de-dsb", "de", "dsb", "sorbian/pairs.de-hsb.de.gz", "sorbian/mono.dsb.gz"),
    ("portuguese/val.en-pt", "en", "pt", "luganda/mono.en.gz", "portuguese/mono.pt.gz"),
    ("ukrainian/val.en-uk", "en", "uk", "everyday/mono.en.gz", "ukrainian/mono.uk.gz"),
    ("ntrex/ntrex", "ru", "uk", "everyday/mono.ru.gz", "ukrainian/mono.uk.gz"),
    ("luganda/val.en-lg", "en", "lg", "multi30k-u/mono.en.gz", "luganda/mono.lg.gz"),
    ("guarani/val.es-gn", "es", "gn", "guarani/pairs.es-gn.es.gz", "guarani/pairs.es-gn.gn.gz"),
    ("multi30k-u/val", "en", "fr", "multi30k-u/mono.en.gz", "multi30k-u/mono.fr.gz"),
    ("multi30k-u/val", "de", "cs", "multi30k-u/mono.de.gz", "multi30k-u/mono.cs.gz"),
    ("everyday/val.en-ru", "en", "ru", "everyday/mono.en.gz", "everyday/mono.ru.gz"),
]
NTREX_PAIRS = ["es fr", "es ro", "ar fa", "ja zh", "en zh", "en th", "en hi"]

Pair = tuple[str, str]
Case = tuple[str, list[Pair], list[list[str]]]


def cases(data: Path) -> Iterator[Case]:
    def read(name: str) -> list[str]:
        return normalize(list(read_lines(data / name))[:20_000])

    def verses(language: str, pattern: str) -> dict[tuple[str, ...], str]:
        books = sorted((data / "scripture" / language).glob(pattern))
        return {tuple(row[:3]): row[3] for book in books for row in list(csv.reader(read_lines(book)))[1:]}

    for stem, a, b, *others in SETS:
        yield (
            f"{a}-{b}",
            list(zip(read(f"{stem}.{a}"), read(f"{stem}.{b}"), strict=True)),
            list(map(read, others)),
        )
    for a, b in map(str.split, NTREX_PAIRS):
        sides = [read(f"ntrex/ntrex.{tag}") for tag in (a, b)]
        yield f"{a}-{b}", list(zip(*sides, strict=True))[1000:], [side[:1000] for side in sides]
    for a, b in combinations(("hi", "xnr", "gbk"), 2):
        x, y = verses(a, "*LUK*"), verses(b, "*LUK*")
        others = [normalize(list(verses(tag, "[56]*").values())) for tag in (a, b)]
        yield f"{a}-{b}", [tuple(normalize([x[key], y[key]])) for key in x if key in y], others
    # No file pairs these two, so the rows are unrelated sentences.
    es, pt = read("portuguese/pairs.en-es.es.gz"), read("portuguese/val.en-pt.pt")
    yield "es-pt", list(zip(es, pt, strict=False)), [es[len(pt) :], read("portuguese/mono.pt.gz")]


def word_list(rows: list[Pair]) -> list[Pair]:
    sides = [[sorted(set(filter(str.isprintable, text.split()))) for text in row] for row in rows]
    alone = [Counter(word for row in sides for word in row[side]) for side in (0, 1)]
    together = Counter(pair for row in sides for pair in product(*row))
    dice = {(x, y): count / (alone[0][x] + alone[1][y] + 1) for (x, y), count in together.items()}
    return list(dict(sorted(dice, key=dice.__getitem__)).items())


class Model:
    """As much of a model as `--terms` asks."""

    engines = (PHRASES,)

    def __init__(self, lines: dict[str, list[str]]) -> None:
        self._identifier = Identifier.learn(lines)

    def identify(self, texts: Sequence[str], to: str | None = None) -> list[Identification]:
        return self._identifier.identify([[text] for text in texts], to)

    def refuses(self, languages: Pair, rows: list[Pair]) -> bool:
        try:
            Glossary({languages: rows}).refuse_swapped(self)
        except MumtError:
            return True
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    rng, totals = random.Random(1), defaultdict(Counter)
    print("pair\tstraight files refused\tswapped files of 30 or more rows refused")
    for name, rows, others in cases(parser.parse_args().data):
        own, kinds = Counter(), {"sentences": rows, "words": word_list(rows[:500])}
        for lines, known in product(KNOWN_LINES, ("a", "b", "ab")):
            detector = SwapDetector()
            for tag, texts in zip("ab", others, strict=True):
                if tag in known:
                    detector.learn(
                        tag, {(tag,): [(text,) for text in rng.sample(texts, min(lines, len(texts)))]}
                    )
            for kind, size, _ in product(kinds, SIZES, range(DRAWS)):
                drawn = rng.sample(kinds[kind], min(size, len(kinds[kind])))
                false, true = (detector.is_swapped(order, drawn) for order in (("a", "b"), ("b", "a")))
                totals[kind, lines, len(known), size].update(files=1, false=false, true=true)
                own.update(files=1, false=false, large=size >= 30, true=true and size >= 30)
        model = Model(dict(zip("ab", others, strict=True)))
        for size, _ in product(SIZES, range(4 * DRAWS)):
            drawn = rng.sample(kinds["words"], min(size, len(kinds["words"])))
            false, true = (model.refuses(order, drawn) for order in (("a", "b"), ("b", "a")))
            totals["--terms", "all", 2, size].update(files=1, false=false, true=true)
            own.update(files=1, false=false, large=size >= 30, true=true and size >= 30)
        print(f"{name}\t{own['false']} of {own['files']}\t{own['true']} of {own['large']}")
    print("\nrows of\tother lines\tlanguages with them\trows\tstraight refused\tswapped refused")
    for key, each in sorted(totals.items()):
        print(*key, f"{each['false']} of {each['files']}", f"{each['true'] / each['files']:.0%}", sep="\t")


if __name__ == "__main__":
    main()
