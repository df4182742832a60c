"""Draw chrF against the amount of pairs, the amount of text, and minutes. Each point is the mean of both directions.

The first two panels are the phrase-based translator's, learnt from random parts of the real tasks. The third shows
whole runs, as real_languages.py trains them. Points that OUT already holds are not measured again.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from task_runs import TaskRun, kept_point
from tasks import TASKS, Direction, both

from tf_mumt.evaluation.scores import score
from tf_mumt.files.lines import read_lines
from tf_mumt.smt.decoder.search import beam_of_width
from tf_mumt.smt.learning import learn
from tf_mumt.smt.settings import Budget
from tf_mumt.smt.system import Corpora
from tf_mumt.text.normalizing import normalize

TEST_LINES = 500
PAIRS_FOR_TEXT = 30_000  # the most of a relative's pairs, or of their other side as text
Curve = tuple[Callable[[int], float], Sequence[int]]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds a folder for each task; see tasks.py")
parser.add_argument("out", type=Path, help="for the runs and the points")
parser.add_argument("--minutes", type=int, nargs="*", default=[3, 10, 30])
parser.add_argument("--plot", type=Path, default=Path("docs/images/expectations.png"))
arguments = parser.parse_args()


@cache
def shuffled(*files: Path) -> list[tuple[str, ...]]:
    sides = (normalize(list(read_lines(file))) for file in files)
    rows = [row for row in dict.fromkeys(zip(*sides, strict=True)) if all(row)]
    return random.Random(1).sample(rows, len(rows))


def pairs(task: str, count: int) -> list:
    return shuffled(*TASKS[task].settings(arguments.data)["data"]["parallel"][0].values())[:count]


def text(task: str, tag: str, count: int) -> list[str]:
    """Of a language with no text of its own, its side of the pairs."""
    if file := TASKS[task].settings(arguments.data)["data"]["monolingual"].get(tag):
        return [line for (line,) in shuffled(file)[:count]]
    return [row[0] for row in pairs(task, PAIRS_FOR_TEXT)]


def chrf_of_phrases(task: str, direction: Direction, corpora: Corpora) -> float:
    translator = learn(corpora, Budget.of(10, 2), 1).translator
    references, scores = TASKS[task].references(arguments.data, "test"), []
    for each in both(direction):
        sources, wanted = (side[:TEST_LINES] for side in references[each])
        scores.append(
            score(translator.translate(normalize(sources), *each, beam_of_width(4)), wanted, each[1]).chrf
        )
    return fmean(scores)


def from_pairs(task: str, direction: Direction, count: int) -> float:
    return chrf_of_phrases(
        task, direction, Corpora({tag: [] for tag in direction}, {direction: pairs(task, count)})
    )


def with_relative(task: str, direction: Direction, relative: str, count: int) -> float:
    texts = {direction[0]: [], relative: [], direction[1]: text(task, direction[1], count)}
    return chrf_of_phrases(
        task, direction, Corpora(texts, {(direction[0], relative): pairs(task, PAIRS_FOR_TEXT)})
    )


def from_text(task: str, direction: Direction, count: int) -> float:
    return chrf_of_phrases(task, direction, Corpora({tag: text(task, tag, count) for tag in direction}))


def of_run(task: str, engine: str, minutes: int) -> float:
    outputs = TaskRun.trained(task, arguments.data, arguments.out, minutes).outputs("test", (engine,))
    references = TASKS[task].references(arguments.data, "test")
    return fmean(
        score(outputs[direction][engine], references[direction][1], direction[1]).chrf
        for direction in outputs
    )


SORBIAN, PORTUGUESE = ("sorbian", ("de", "dsb")), ("portuguese", ("en", "pt"))
PANELS: dict[str, dict[str, Curve]] = {
    "sentence pairs": {
        "Upper Sorbian": (partial(from_pairs, "sorbian", ("de", "hsb")), [250, 1000, 4000, 16_000, 64_000]),
        "Luganda": (partial(from_pairs, "luganda", ("en", "lg")), [250, 1000, 4000]),
        "Guarani, other subjects": (partial(from_pairs, "guarani", ("es", "gn")), [250, 1000, 4000, 14_000]),
    },
    "lines of text, with no pairs": {
        "Lower Sorbian, with a relative": (partial(with_relative, *SORBIAN, "hsb"), [1000, 8000, 64_000]),
        "Lower Sorbian, alone": (partial(from_text, *SORBIAN), [1000, 8000, 64_000]),
        "Portuguese, with a relative": (partial(with_relative, *PORTUGUESE, "es"), [1000, 8000, 40_000]),
        "Portuguese, alone": (partial(from_text, *PORTUGUESE), [1000, 8000, 40_000]),
        "German captions, alone": (partial(from_text, "captions", ("en", "de")), [1000, 8000, 64_000]),
    },
    "minutes": {
        f"{name}, {label}": (partial(of_run, task, engine), arguments.minutes)
        for task, name in [("captions", "German captions"), ("luganda", "Luganda")]
        for engine, label in [("auto", "default"), ("phrases", "phrases"), ("network", "network")]
    },
}


figure = Figure(figsize=(12, 5.2), layout="constrained")
colours: dict[str, str] = {}
for axes, (unit, curves) in zip(figure.subplots(1, 3, sharey=True), PANELS.items(), strict=True):
    for name, (measure, amounts) in curves.items():
        language, _, variant = name.partition(", ")
        axes.plot(
            amounts,
            [kept_point(arguments.out, f"{name}: {each} {unit}", partial(measure, each)) for each in amounts],
            "o" + {"alone": "--", "network": "--", "phrases": ":"}.get(variant, "-"),
            color=colours.setdefault(language, f"C{len(colours)}"),
            label=name,
            markersize=4,
        )
    ticks = max((amounts for _, amounts in curves.values()), key=len)
    axes.set(xscale="log", xlabel=unit, ylim=(0, 70))
    axes.set_xticks(ticks, [f"{each:,}" for each in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), frameon=False, handlelength=3.5)
figure.axes[0].set_ylabel("chrF")
figure.savefig(arguments.plot, dpi=100)
