"""What each setting of the phrase-based translator is worth: chrF on val with it switched off, on two corpora.

No network is trained. Each corpus is cut down, so that the whole table takes minutes.
"""

import argparse
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from tasks import TASKS, Task, both

from tf_mumt import Translator
from tf_mumt.config.loading import parse_config
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.evaluation.scores import score
from tf_mumt.runs.status import Status
from tf_mumt.smt.learning import learn
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.text.vocabulary import learn_vocabulary
from tf_mumt.training.preparing.held_out import HeldOut
from tf_mumt.training.preparing.phrases import read_corpora
from tf_mumt.training.reporting.journal import Journal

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
    config = parse_config(task.settings(arguments.data) | {"train": {"phrase_words": words}}, Path.cwd())
    inspection = inspect_corpora(config)
    held_out = HeldOut.of(inspection, {tag: [""] for tag in config.languages}, True, 1)
    corpora = read_corpora(config, inspection, held_out, Journal(None, Status()))
    references = task.references(arguments.data, "val")
    vocabulary = learn_vocabulary([sources for sources, _ in references.values()], None)

    def chrf() -> float:
        translator = Translator.from_phrases(
            learn(corpora, Budget.of(2.5, 1), 1).unfamiliar, vocabulary, config
        )
        return fmean(
            score(
                translator.translate(sources[:LINES], target, 2, source=source), wanted[:LINES], target
            ).chrf
            for (source, target), (sources, wanted) in references.items()
        )

    return chrf


defaults = asdict(SETTINGS)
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
            vars(SETTINGS)[name] = off  # frozen to all else
            changes = [each() - before for each, before in zip(scorers, base, strict=True)]
            print(f"| `{name}` | {changes[0]:+.1f} | {changes[1]:+.1f} |", flush=True)
            vars(SETTINGS).update(defaults)
