"""Train on Multi30k-U with no German pair and no validation pair, then score every direction."""

import argparse
from itertools import permutations
from pathlib import Path

from commands import measured, multi30k_settings, train_words, write_config

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status
from tf_mumt.text.lines import read_lines

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
parser.add_argument("run", type=Path, help="a new run's folder")
parser.add_argument("--split", choices=["val", "test"], default="test")
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="e.g. recipe=paper")
arguments = parser.parse_args()

settings = multi30k_settings(arguments.data) | {"train": {"minutes": 10}}
config = write_config(arguments.run.with_suffix(".yaml"), settings)
cost = measured(train_words(config, arguments.run, *arguments.set), arguments.run.with_suffix(".log"))
status = read_status(RunFolder(arguments.run))
print(
    f"{cost.seconds:.0f} s, {cost.peak_gigabytes:.2f} GB at most, {status.step:,} steps, best {status.best_step}"
)

translator = Translator.load(arguments.run)
lines = {tag: list(read_lines(arguments.data / f"{arguments.split}.{tag}")) for tag in translator.languages}
print("direction  BLEU  chrF  BLEU of copying")
for source, target in permutations(translator.languages, 2):
    found = score(translator.translate(lines[source], to=target), lines[target], target)
    copied = score(lines[source], lines[target], target)
    print(f"{source}→{target}     {found.bleu:5.1f} {found.chrf:5.1f} {copied.bleu:5.1f}", flush=True)
print(found.signature)
