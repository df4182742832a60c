"""How many pairs are right where two texts number their chapters differently.

    python benchmarks/versification.py DATA/scripture/hi DATA/scripture/xnr

Of the chapters that both number alike, every third is changed in the second text. Each change is tried with the
text as it is, and in a cipher, which leaves only the lengths to go by, as between two scripts.
"""

import argparse
import random
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from tf_mumt.data.readers.prose.scripture import read_scripture
from tf_mumt.documents.verses import Verse
from tf_mumt.documents.versification import match_verses

Chapters = tuple[list[str], list[str]]  # the texts of one chapter's verses, and of the next's
CHANGES: dict[str, Callable[[list[str], list[str], int], Chapters]] = {
    "two verses joined": lambda a, b, at: ([*a[: at - 1], " ".join(a[at - 1 : at + 1]), *a[at + 1 :]], b),
    "a verse left out": lambda a, b, at: (a[:at] + a[at + 1 :], b),
    "a title as verse 1": lambda a, b, at: ([b[-1][::-1][:60], *a], b),
    "a chapter ends earlier": lambda a, b, at: (a[: -1 - at % 5], a[-1 - at % 5 :] + b),
    "a chapter half done": lambda a, b, at: (a[:at], b),
}


def chapters_of(verses: list[Verse]) -> dict[tuple[str, int], list[Verse]]:
    return {chapter: list(group) for chapter, group in groupby(verses, lambda verse: verse[:2])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("texts", type=Path, nargs=2)
    first, second = (chapters_of(read_scripture(path)) for path in parser.parse_args().texts)
    even = [key for key in first if [v[:4] for v in first[key]] == [v[:4] for v in second.get(key, ())]]
    even = [key for key in even if len(first[key]) == first[key][-1].last > 6]
    source = [verse for key in even for verse in first[key]]
    changed = [
        (key, (key[0], key[1] + 1)) for key in even if key[1] % 3 == 1 and (key[0], key[1] + 1) in even
    ]
    print("| change | text | verses | wrong by numbers | wrong | left out |\n" + "| --- " * 6 + "|")
    for name, change in CHANGES.items():
        for script, shift in (("as it is", 0), ("cipher", 0x4000)):
            chance = random.Random(0)
            cipher = {code: code + shift for code in range(33, 0x3000)}
            true = {key: [verse.text.translate(cipher) for verse in second[key]] for key in even}
            texts = dict(true)
            for one, other in changed:
                at = chance.randrange(1, len(true[one]))
                texts[one], texts[other] = change(true[one], true[other], at)
            target = [Verse(*key, at, at, text) for key in even for at, text in enumerate(texts[key], 1)]
            keys = {key for key in even if texts[key] != true[key]}
            pairs = [pair for pair in match_verses(source, target).pairs if pair[0][:2] in keys]
            wrong = sum(y.text != " ".join(true[x[:2]][x.first - 1 : x.last]) for x, y in pairs)
            naive = sum(x != y for key in keys for x, y in zip(true[key], texts[key], strict=False))
            total = sum(min(len(true[key]), len(texts[key])) for key in keys)
            print(f"| {name} | {script} | {total:,} | {naive:,} | {wrong} | {max(total - len(pairs), 0)} |")


if __name__ == "__main__":
    main()
