"""What each setting of the phrase-based translator is worth: chrF on val with it switched off, on two corpora.

No network is trained. Each corpus is cut down, so that the whole table takes minutes.
"""

import argparse
from pathlib import Path

from counts import corpora_of, learnt_with, mean_score
from tasks import TASKS, Task, both

from tf_mumt.smt.settings import Budget

LINES = 500
SORBIAN = TASKS["sorbian"]._replace(scored=both(("de", "dsb")))
UPPER_SORBIAN = Task("sorbian", ["de", "hsb"], ("de", "hsb"), [], both(("de", "hsb")))
# The tasks, the words of each that are used, and the value that switches each setting off.
GROUPS = {
    "pairs": (
        {"Luganda": TASKS["luganda"], "Upper Sorbian": UPPER_SORBIAN},
        350_000,
        {
            "tuning_rounds": 0,
            "chrf_share": 0,
            "views": ((0, 0),),
            "hmm_rounds": 0,
            "link_discount": 0,
            "same_spelling": 0,
            "phrase_discount": 0,
            "stem": 0,
            "droppable_words": 0,
        },
    ),
    "relatives": (
        {"Lower Sorbian": SORBIAN, "Portuguese": TASKS["portuguese"]},
        500_000,
        {"phrase_discount": 0, "stem": 0},
    ),
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="see tasks.py")
parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
parser.add_argument("--only", nargs="+", metavar="SETTING")
arguments = parser.parse_args()


def scorer(task: Task, words: int):
    corpora = corpora_of(task.settings(arguments.data) | {"train": {"phrase_words": words}})
    references = task.references(arguments.data, "val")
    return lambda **changes: mean_score(
        learnt_with(corpora, Budget.of(2.5, 1), **changes), references, LINES
    )[1]


for group in arguments.groups:
    tasks, words, switches = GROUPS[group]
    scorers = [scorer(task, words) for task in tasks.values()]
    base = [each() for each in scorers]
    print(
        f"\n| without | {' | '.join(tasks)} |\n| --- | --- | --- |\n| nothing | {base[0]:.1f} | {base[1]:.1f} |",
        flush=True,
    )
    for name, off in switches.items():
        if name in (arguments.only or switches):
            changes = [each(**{name: off}) - before for each, before in zip(scorers, base, strict=True)]
            print(f"| `{name}` | {changes[0]:+.1f} | {changes[1]:+.1f} |", flush=True)
