"""The network alone after a short run on the Upper Sorbian pairs, with one part changed at a time.

Each run has one replica, and two go side by side. A cell is BLEU / chrF on the first lines of `val`.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from commands import measured, train_words, write_config
from tasks import TASKS

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score

BATCH_TOKENS = 1200
CHANGES = {
    "none": [],
    "full attention": ["model.attention=full"],
    "no alignment state": ["model.alignment_state=false"],
    "no lexicon bias, and so no alignment state": ["model.lexicon_bias=false", "model.affix_embeddings=true"],
    "Adam for the matrices": ["train.optimizer=adam"],
    "16,000 pieces": ["vocabulary.size=16000"],
    "16,000 pieces, and no affixes": ["vocabulary.size=16000", "model.affix_embeddings=false"],
}
SAME = [
    "train.optimizer=muon",
    "train.learning_rate=0.005",
    "train.softmax_samples=1024",
    "train.label_smoothing=0",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path, help="for the runs; a finished one is only scored again")
parser.add_argument("--pieces", type=int, default=600_000, help="that each run trains on")
parser.add_argument("--lines", type=int, default=500)
parser.add_argument("--rows", type=int, nargs="+", default=range(len(CHANGES)))
arguments = parser.parse_args()

task, names = TASKS["upper-sorbian"], [list(CHANGES)[row] for row in arguments.rows]
train = {
    "steps": round(arguments.pieces / BATCH_TOKENS),
    "batch_tokens": BATCH_TOKENS,
    "warmup_steps": 10,
    "evaluations": 1,
    "aligned_embeddings": False,
    "stages": [
        {"name": name, "share": share, "objectives": {"supervised": 1}}
        for name, share in (("level", 2), ("falling", 3))
    ],
}
settings = task.settings(arguments.data) | {"train": train, "distribute": {"replicas": 1}}
config = write_config(arguments.out / "ablation.yaml", settings)


def trained(name: str) -> Path:
    run = arguments.out / f"ablation-{list(CHANGES).index(name)}"
    measured(train_words(config, run, *SAME, *CHANGES[name]), run.with_suffix(".log"))
    return run


with ThreadPoolExecutor(2) as pool:
    runs = list(pool.map(trained, names))
references = task.references(arguments.data, "val")
print(f"| change | {' | '.join(map('→'.join, references))} |\n" + "| --- " * (1 + len(references)) + "|")
for name, run in zip(names, runs, strict=True):
    translator, rows = Translator.load(run, keep_ops_whole=True), slice(arguments.lines)
    scores = [score(translator.translate(x[rows], to), y[rows], to) for (_, to), (x, y) in references.items()]
    print(f"| {name} | {' | '.join(f'{each.bleu:.1f} / {each.chrf:.1f}' for each in scores)} |", flush=True)
