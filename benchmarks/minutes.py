"""Draw BLEU against minutes of training: our default, our phrases, and a plain Transformer in PyTorch.

Each point is a run of its own, and the mean of both directions on `test`. Those that OUT holds are not measured again.
"""

import argparse
from functools import partial
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from task_runs import TaskRun, kept_point
from tasks import TASKS

from tf_mumt.evaluation.scores import score
from tf_mumt.files.lines import read_lines

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path, help="for the runs and the points")
parser.add_argument("--task", choices=TASKS, default="30000-pairs", help="one with pairs")
parser.add_argument("--minutes", type=float, nargs="+", default=[2, 4, 10])
parser.add_argument("--plot", type=Path, default=Path("docs/images/minutes.png"))
arguments = parser.parse_args()
task = TASKS[arguments.task]
references = task.references(arguments.data, "test")


def mean_bleu(outputs: dict) -> float:
    return fmean(score(lines, references[each][1], each[1]).bleu for each, lines in outputs.items())


def ours(engine: str, minutes: float) -> float:
    found = TaskRun.trained(arguments.task, arguments.data, arguments.out, minutes).outputs("test", (engine,))
    return mean_bleu({direction: lines[engine] for direction, lines in found.items()})


def plain(minutes: float) -> float:
    from parts.plain_transformer import PlainTransformer

    files = task.settings(arguments.data)["data"]["parallel"][0]
    model = PlainTransformer([list(read_lines(file)) for file in files.values()], minutes)
    return mean_bleu(
        {each: model.translate(x, list(files).index(each[1])) for each, (x, _) in references.items()}
    )


CURVES = {
    "tf-mumt": partial(ours, "auto"),
    "its phrases alone": partial(ours, "phrases"),
    "a plain Transformer in PyTorch": plain,
}
axes = Figure(figsize=(6.4, 3.6), layout="constrained").subplots()
for name, measure in CURVES.items():
    points = [
        kept_point(arguments.out, f"{arguments.task}, {name}: {each:g} minutes", partial(measure, each))
        for each in arguments.minutes
    ]
    axes.plot(arguments.minutes, points, "o-", label=name)
    axes.annotate(
        f"{points[-1]:.1f}", (arguments.minutes[-1], points[-1]), (6, -3), textcoords="offset points"
    )
axes.set(xscale="log", xlabel="minutes of training", ylabel="BLEU", ylim=(0, None))
axes.set_xticks(arguments.minutes, [f"{each:g}" for each in arguments.minutes])
axes.margins(x=0.1)
axes.minorticks_off()
axes.grid(alpha=0.3)
axes.figure.legend(loc="outside upper center", ncols=3, frameon=False)
axes.figure.savefig(arguments.plot, dpi=110)
