"""The paper's central experiment: no EM, back-translation alone, and with cross-translation.

Each goes on from one warm start, on one replica, for the same processor time, and EM has its whole share. A cell is
BLEU / chrF, and † marks a score that differs from that without EM with p < 0.05, by the paired bootstrap.
"""

import argparse
from pathlib import Path

from parts.em_arms import ARMS, WarmStart
from task_runs import cells
from tasks import TASKS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path, help="for the prepared text")
parser.add_argument("--tasks", nargs="+", choices=TASKS, default=["sorbian", "captions"])
parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS)[:3])
parser.add_argument("--minutes", type=float, default=5, help="of training, the warm start's 40% included")
parser.add_argument("--split", choices=["val", "test"], default="test")
parser.add_argument("--lines", type=int)
arguments = parser.parse_args()

print(f"| task | direction | engine | {' | '.join(arguments.arms)} |")
print("| --- " * (3 + len(arguments.arms)) + "|")
for task in arguments.tasks:
    start = WarmStart(task, arguments.data, arguments.out, arguments.minutes)
    texts = start.unpaired(arguments.split, arguments.lines)
    found = [start.outputs(ARMS[name], texts) for name in arguments.arms]
    for direction, engine in found[0]:
        outputs = [each[direction, engine] for each in found]
        row = cells(outputs, outputs[0], texts[direction][1], direction[1])
        print(f"| {task} | {'→'.join(direction)} | {engine} | {' | '.join(row)} |", flush=True)
