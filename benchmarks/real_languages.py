"""Train each real task with default settings and no validation pairs, then score both engines on its test set.

The source language is identified, never given.
"""

import argparse
from pathlib import Path

from commands import measured, train_words, write_config
from tasks import TASKS

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.runs.events import EvaluationEvent, EventReader
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds a folder for each task; see tasks.py")
parser.add_argument("out", type=Path, help="for the runs; a finished one is only scored again")
parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--split", choices=["val", "test"], default="test")
arguments = parser.parse_args()

print("| task | direction | copying | phrases | network | **default** |\n" + "| --- " * 6 + "|")
notes = []
for name in arguments.tasks:
    task, run = TASKS[name], RunFolder(arguments.out / name)
    memory = ""
    if not run.exists() or read_status(run).state != "finished":
        settings = task.settings(arguments.data) | {"train": {"minutes": arguments.minutes}}
        config = write_config(run.path.with_suffix(".yaml"), settings)
        cost = measured(train_words(config, run.path), run.path.with_suffix(".log"))
        memory = f", {cost.peak_gigabytes:.1f} GB at most"
    status = read_status(run)
    ready = next(event for event in EventReader(run).new_events() if isinstance(event, EvaluationEvent))
    notes.append(
        f"{name}: {status.seconds:.0f} s{memory}; phrases of {run.phrases.stat().st_size / 1e6:.0f} MB ready after "
        f"{ready.time - run.read_json(run.marker)['created']:.0f} s; {status.step:,} updates."
    )
    translator = Translator.load(run.path)
    for way, (sources, wanted) in task.references(arguments.data, arguments.split).items():
        outputs = [
            sources,
            *(translator.translate(sources, way[1], engine=each) for each in ("phrases", "network", "auto")),
        ]
        scores = [score(lines, wanted, way[1]) for lines in outputs]
        print(
            f"| {name} | {'→'.join(way)} | {' | '.join(f'{each.bleu:.1f} / {each.chrf:.1f}' for each in scores)} |",
            flush=True,
        )
    del translator
print("", *notes, scores[0].signature, sep="\n")
