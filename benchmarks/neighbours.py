"""Whether a neighbour's fit, which needs no pairs, ranks the ways to learn a language as test BLEU does.

The language is learnt from each neighbour alone, by `data.relatives`, and by default. No network is trained.
"""

import argparse
import tempfile
from pathlib import Path

from corpus_folder import references as references_in
from counts import corpora_of, learnt_with, mean_score, write_scripture
from tasks import TASKS, Task, both

from tf_mumt.smt.settings import SETTINGS, Budget

CASES = {name: TASKS[name] for name in ("ukrainian", "portuguese", "sorbian", "captions")}
CASES["czech"] = Task("multi30k-u", ["en", "fr", "cs"], ("en", "fr"), ["en", "fr", "cs"], both(("en", "cs")))
CASES["gaddi"] = Task("gaddi", ["hi", "xnr", "gbk"], ("hi", "xnr"), ["gbk"], [])

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="see tasks.py")
parser.add_argument("--tasks", nargs="+", choices=CASES, default=list(CASES))
parser.add_argument("--minutes", type=float, default=10)
arguments = parser.parse_args()

print(
    "| language | neighbour | closeness | fit | weight | BLEU / chrF, to and from the two paired languages |"
)
print("| --- " * 6 + "|")
for name in arguments.tasks:
    task, data = CASES[name], arguments.data
    with tempfile.TemporaryDirectory() as scratch:
        if name == "gaddi":
            write_scripture(data, data := Path(scratch))
        corpora, language = corpora_of(task.settings(data)), task.languages[-1]
        found = references_in(data / task.folder, "test", task.languages)
    references = {direction: sides for direction, sides in found.items() if language in direction}
    budget = Budget.of(arguments.minutes, int(arguments.minutes / 5))
    for neighbour in task.languages[:2]:
        learnt = learnt_with(corpora._replace(relatives={language: neighbour}), budget)
        tried = next(each for each in learnt.links.neighbours if each[:2] == (language, neighbour))
        weight = (tried.fit / learnt.links.neighbours[0].fit) ** SETTINGS.fit_power
        cells = f"{tried.closeness:.2f} | {tried.fit:.2f} | {weight:.2f}"
        bleu, chrf = mean_score(learnt, references)
        print(f"| {language} | {neighbour} | {cells} | {bleu:.1f} / {chrf:.1f} |", flush=True)
    best, second = learnt.links.neighbours[:2]
    if (
        second.fit / best.fit
    ) ** SETTINGS.fit_power >= SETTINGS.least_weight:  # else the default is the better row
        scores = mean_score(learnt_with(corpora, budget), references)
        print(f"| {language} | both, the default | | | | {scores[0]:.1f} / {scores[1]:.1f} |", flush=True)
