"""Train each real task with default settings and no validation pairs, then score every engine on its test set.

The source language is identified, never given. A cell is BLEU / chrF, and † marks a score that differs from the
default's with p < 0.05 by the paired bootstrap.
"""

import argparse
from pathlib import Path

from commands import measured, train_words, write_config
from tasks import TASKS

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.evaluation.significance import paired_bootstrap
from tf_mumt.runs.events import EvaluationEvent, EventReader
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status

ABLATIONS = {
    "no-em": "recipe=no-em",
    "paper": "recipe=paper",
    "no-convolution": "model.convolution=false",
    "full-softmax": "train.softmax_samples=0",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds a folder for each task; see tasks.py")
parser.add_argument("out", type=Path, help="for the runs; a finished one is only scored again")
parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--split", choices=["val", "test"], default="test")
parser.add_argument("--ablations", nargs="+", choices=ABLATIONS, default=[], help="each is a further run")
arguments = parser.parse_args()
notes = []


def trained(task: str, ablation: str | None = None) -> Translator:
    run, memory = RunFolder(arguments.out / "-".join(filter(None, [task, ablation]))), ""
    if not run.exists() or read_status(run).state != "finished":
        settings = TASKS[task].settings(arguments.data) | {"train": {"minutes": arguments.minutes}}
        config = write_config(run.path.with_suffix(".yaml"), settings)
        changes = [ABLATIONS[ablation]] if ablation else []
        cost = measured(train_words(config, run.path, *changes), run.path.with_suffix(".log"))
        memory = f", {cost.peak_gigabytes:.1f} GB at most"
    status = read_status(run)
    notes.append(f"{run.name}: {status.seconds:.0f} s{memory}; {status.step:,} updates")
    if run.phrases.exists():
        ready = next(event for event in EventReader(run).new_events() if isinstance(event, EvaluationEvent))
        seconds = ready.time - run.read_json(run.marker)["created"]
        notes[-1] += f"; phrases of {run.phrases.stat().st_size / 1e6:.0f} MB ready after {seconds:.0f} s"
    return Translator.load(run.path, keep_ops_whole=True)


def cells(outputs: list[list[str]], default: list[str], wanted: list[str], language: str) -> list[str]:
    scores = [score(lines, wanted, language) for lines in outputs]
    differences = paired_bootstrap(default, outputs, wanted, language)
    return [
        f"{each.bleu:.1f}{'†' * (p.bleu_p < 0.05)} / {each.chrf:.1f}{'†' * (p.chrf_p < 0.05)}"
        for each, p in zip(scores, differences, strict=True)
    ]


columns = ["task", "direction", "copying", "phrases", "network", "both", "**default**"]
columns += [f"{name}{engine}" for name in arguments.ablations for engine in (", network", "")]
print(f"| {' | '.join(columns)} |\n" + "| --- " * len(columns) + "|")
for name in arguments.tasks:
    translator, others = trained(name), [trained(name, each) for each in arguments.ablations]
    for way, (sources, wanted) in TASKS[name].references(arguments.data, arguments.split).items():
        found = {each: translator.translate(sources, way[1], engine=each) for each in translator.engines}
        chosen = translator.chosen_engines(sources, way[1])
        default = [found[engine][row] for row, engine in enumerate(chosen)]
        ablated = [
            other.translate(sources, way[1], engine=engine)
            for other in others
            for engine in ("network", "auto")
        ]
        row = cells([sources, *found.values(), default, *ablated], default, wanted, way[1])
        print(f"| {name} | {'→'.join(way)} | {' | '.join(row)} |", flush=True)
    del translator, others
print("", *notes, score(default, wanted, way[1]).signature, sep="\n")
