"""Train each real task with default settings and no validation pairs, then score every engine on its test set.

The source language is identified, never given. A cell is BLEU / chrF, and † marks a score that differs from the
default's with p < 0.05 by the paired bootstrap. An ablation's network is tested against the default's network.
"""

import argparse
from itertools import product
from pathlib import Path

from task_runs import ABLATIONS, TaskRun, cells
from tasks import TASKS

from tf_mumt.evaluation.scores import score

ENGINES = ("phrases", "network", "both")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds a folder for each task; see tasks.py")
parser.add_argument("out", type=Path, help="for the runs; a finished one is only scored again")
parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--split", choices=["val", "test"], default="test")
parser.add_argument("--ablations", nargs="+", choices=ABLATIONS, default=[], help="each is a further run")
arguments = parser.parse_args()


runs = {
    task: [
        TaskRun.trained(task, arguments.data, arguments.out, arguments.minutes, ablation)
        for ablation in ("", *arguments.ablations)
    ]
    for task in arguments.tasks
}
columns = ["task", "direction", "copying", *ENGINES, "**default**"]
columns += [f"{name}{engine}" for name in arguments.ablations for engine in (", network", "")]
print(f"| {' | '.join(columns)} |\n" + "| --- " * len(columns) + "|")
for task, (run, *others) in runs.items():
    found = run.outputs(arguments.split, ENGINES)
    ablated = [other.outputs(arguments.split, ("network",)) for other in others]
    for direction, (sources, wanted) in TASKS[task].references(arguments.data, arguments.split).items():
        outputs = [sources, *(found[direction][engine] for engine in (*ENGINES, "auto"))]
        row = cells(outputs, found[direction]["auto"], wanted, direction[1])
        for each, engine in product(ablated, ("network", "auto")):
            row += cells([each[direction][engine]], found[direction][engine], wanted, direction[1])
        print(f"| {task} | {'→'.join(direction)} | {' | '.join(row)} |", flush=True)
print("", *(run.describe() for each in runs.values() for run in each), sep="\n")
print(score(sources, wanted, direction[1]).signature)
