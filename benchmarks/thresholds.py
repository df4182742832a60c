"""Whether the score is level where the phrases switch between two methods: BLEU / chrF on val, by each method.

Each corpus is cut to lie at the switch, and a setting pushes it to either side. No network is trained.
"""

import argparse
import tempfile
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any

from counts import References, corpora_of, learnt_with, mean_score, write_scripture
from tasks import TASKS, Task, both

from tf_mumt.smt.settings import SETTINGS
from tf_mumt.smt.system import Corpora

NEVER = 10**9
WITH_TEXT = {
    "French captions": Task("multi30k-u", ["en", "fr"], ("en", "fr"), ["en", "fr"], both(("en", "fr"))),
    "Luganda": TASKS["luganda"],
}
Case = tuple[str, Corpora, References, dict[str, Any], dict[str, Any]]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="see tasks.py")
parser.add_argument("--only", nargs="+", metavar="SETTING")
arguments = parser.parse_args()


def read(task: Task) -> tuple[Corpora, References]:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch) if task.folder == "gaddi" else arguments.data
        if task.folder == "gaddi":
            write_scripture(arguments.data, data)
        return corpora_of(task.settings(data)), task.references(data, "val")


def with_pairs(corpora: Corpora, characters: float) -> Corpora:
    """The first corpus of pairs is cut to so many. The rest of its second side is lost too."""
    (direction, rows), *others = corpora.pairs.items()
    count = sum(total <= characters for total in accumulate(len(x) + len(y) for x, y in rows))
    held_out = dict(corpora.held_out) | {direction: corpora.held_out[direction][: count // 9]}
    return corpora._replace(pairs={direction: rows[:count], **dict(others)}, held_out=held_out)


def ample_characters() -> Iterator[Case]:
    for name, task in WITH_TEXT.items():
        corpora, references = read(task)
        cut = with_pairs(corpora, SETTINGS.ample_characters)
        yield name, cut, references, {"ample_characters": NEVER}, {"ample_characters": 0}


def trial() -> Iterator[Case]:
    """Well below `ample_characters`: what the trial keeps, against the pairs alone."""
    for name, task in WITH_TEXT.items():
        corpora, references = read(task)
        yield (
            name,
            with_pairs(corpora, SETTINGS.ample_characters / 4),
            references,
            {},
            {"ample_characters": 0},
        )


def ample_share() -> Iterator[Case]:
    for name, task in WITH_TEXT.items():
        corpora, references = read(task)
        cut, tag = with_pairs(corpora, 175_000), task.languages[1]
        lines = int(len(cut.pairs["en", tag]) * (1 / SETTINGS.ample_share - 1))
        cut = cut._replace(texts={"en": cut.texts["en"], tag: cut.texts[tag][:lines]})
        yield name, cut, references, {"ample_share": NEVER}, {"ample_share": 0}


def least_gain() -> Iterator[Case]:
    """Gaddi has pairs of its own with Hindi, about a quarter as many as Kangri has."""
    with tempfile.TemporaryDirectory() as scratch:
        write_scripture(arguments.data, data := Path(scratch))
        task = Task("gaddi", ["hi", "xnr", "gbk"], ("hi", "xnr"), [], both(("hi", "gbk")))
        settings = task.settings(data)
        settings["data"]["parallel"].append({tag: data / "gaddi" / f"mono.{tag}" for tag in ("hi", "gbk")})
        corpora, references = corpora_of(settings), task.references(data, "val")
    own = next(direction for direction in corpora.pairs if "gbk" in direction)
    corpora = corpora._replace(pairs={own: corpora.pairs[own], **corpora.pairs})
    paired = sum(len(x) + len(y) for x, y in corpora.pairs["hi", "xnr"])
    yield "Gaddi", with_pairs(corpora, paired / 4), references, {"least_gain": NEVER}, {"least_gain": 0}


def least_weight() -> Iterator[Case]:
    """With its fit raised to this power, the second of Gaddi's two relatives has about the least weight."""
    corpora, references = read(
        Task("gaddi", ["hi", "xnr", "gbk"], ("hi", "xnr"), ["gbk"], both(("hi", "gbk")))
    )
    yield (
        "Gaddi",
        corpora,
        references,
        {"fit_power": 14, "least_weight": 0.9},
        {"fit_power": 14, "least_weight": 0.05},
    )


print("| setting | corpus | below it | above it |\n| --- | --- | --- | --- |")
for cases in (ample_characters, trial, ample_share, least_gain, least_weight):
    for name, corpora, references, *sides in (
        cases() if cases.__name__ in (arguments.only or [cases.__name__]) else ()
    ):
        cells = [
            "{:.1f} / {:.1f}".format(*mean_score(learnt_with(corpora, **each), references)) for each in sides
        ]
        print(f"| `{cases.__name__}` | {name} | {' | '.join(cells)} |", flush=True)
