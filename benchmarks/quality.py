"""Train with no validation pairs, then score every direction that has references."""

import argparse
from pathlib import Path

from commands import measured, train_words, write_config
from corpus_folder import references, training_settings
from word_accuracy import COLOURS, NUMBERS, share_right

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.inference.threads import keep_ops_whole
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="what `mumt download multi30k` wrote, or see corpus_folder.py")
parser.add_argument("run", type=Path, help="a new run's folder")
parser.add_argument("--languages", nargs="+", default=["en", "fr", "de"])
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--split", choices=["val", "test"], default="test")
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="e.g. recipe=paper")
arguments = parser.parse_args()

settings = training_settings(arguments.data, arguments.languages)
settings["train"] = {"minutes": arguments.minutes, "keep_checkpoints": 1000}  # for checkpoint_choice.py
config = write_config(arguments.run.with_suffix(".yaml"), settings)
cost = measured(train_words(config, arguments.run, *arguments.set), arguments.run.with_suffix(".log"))
status = read_status(RunFolder(arguments.run))
print(
    f"{cost.seconds:.0f} s, {cost.peak_gigabytes:.2f} GB at most, {status.step:,} steps, best {status.best_step}"
)

keep_ops_whole()
translator = Translator.load(arguments.run)
print("| direction | BLEU | chrF | BLEU of copying | number words | colours |\n" + "| --- " * 6 + "|")
for way, (sources, wanted) in references(arguments.data, arguments.split, arguments.languages).items():
    outputs = translator.translate(sources, to=way[1])
    found, copied = score(outputs, wanted, way[1]), score(sources, wanted, way[1])
    shares = " | ".join(share_right(kind, way, sources, outputs, wanted) for kind in (NUMBERS, COLOURS))
    print(
        f"| {'→'.join(way)} | {found.bleu:.1f} | {found.chrf:.1f} | {copied.bleu:.1f} | {shares} |",
        flush=True,
    )
print(found.signature)
