"""The phrases against Thot, on the same pairs: seconds to train, lines a second in bulk, and chrF.

Thot learns one direction in its time, and `mumt train` both.
"""

import argparse
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

from commands import measured, train_words, write_config
from tasks import TASKS

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.files.lines import read_lines

BEAMS = (1, 4)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="see tasks.py")
parser.add_argument("python", help="of an environment that has sil-machine[thot]")
parser.add_argument("--task", choices=TASKS, default="luganda", help="one with plain files of pairs")
parser.add_argument("--pairs", type=int, default=1000, help="the first so many; 0 for all")
parser.add_argument("--lines", type=int, default=200, help="the first so many test lines; 0 for all")
parser.add_argument("--rounds", type=int, default=3, help="of translating; each system trains once")
arguments = parser.parse_args()
task = TASKS[arguments.task]
thot = [arguments.python, "-P", str(Path(__file__).parent / "parts" / "thot_peer.py")]
source, target = task.paired
texts, references = (
    side[: arguments.lines or None] for side in task.references(arguments.data, "test")[task.paired]
)


def written(path: Path, lines: list[str]) -> str:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return str(path)


print("The targets: training 2 times as fast and translating 5 times, at equal or better chrF.")
with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    pairs = {
        tag: written(folder / f"pairs.{tag}", list(islice(read_lines(path), arguments.pairs or None)))
        for tag, path in task.settings(arguments.data)["data"]["parallel"][0].items()
    }
    settings = {"languages": task.paired, "recipe": "phrases", "data": {"parallel": [pairs]}}
    ours, theirs = (
        measured(words, folder / "log").seconds
        for words in (
            train_words(write_config(folder / "config.yaml", settings), folder / "run"),
            [*thot, "train", str(folder / "thot"), *pairs.values()],
        )
    )
    print(
        f"training: {ours:.1f} s against Thot's {theirs:.1f} s, {theirs / ours:.2f} times as fast", flush=True
    )

    translator = Translator.load(folder / "run")
    translator.translate(texts[:1], target, source=source)
    command = [*thot, "translate", str(folder / "thot"), written(folder / "texts", texts)]
    seconds, outputs = {name: [] for name in ("Thot", *BEAMS)}, {}
    for _ in range(arguments.rounds):
        taken, *outputs["Thot"] = subprocess.check_output(command, encoding="utf-8").splitlines()[
            -len(texts) - 1 :
        ]
        seconds["Thot"].append(float(taken))
        for beam in BEAMS:
            began = time.monotonic()
            outputs[beam] = translator.translate(texts, target, beam, source=source)
            seconds[beam].append(time.monotonic() - began)

print("| system | lines a second | against Thot | BLEU / chrF |\n| --- | --- | --- | --- |")
for name, own in seconds.items():
    ratio = median(its / each for its, each in zip(seconds["Thot"], own, strict=True))
    bleu, chrf, _ = score(outputs[name], references, target)
    label = name if name == "Thot" else f"phrases, beam {name}"
    print(f"| {label} | {len(texts) / median(own):,.0f} | {ratio:.1f} | {bleu:.1f} / {chrf:.1f} |")
