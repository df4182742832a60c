"""What a user waits for: a run's first update, its pauses, the first translated line. Also translating's memory."""

import argparse
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from commands import MUMT, measured, train_words

from tf_mumt.data.readers.lines import read_lines
from tf_mumt.inference.backends.protocol import ENGINES, NETWORK

# `mumt train`, with a stopwatch around everything that the chief does between updates.
TIMED_TRAINING = """
import sys, time
began = time.monotonic()
from tf_mumt.cli.main import main
from tf_mumt.training import session

pauses, run_trainer = [], session._run_trainer

def timed_trainer(*arguments):
    session.import_quietly()
    from tf_mumt.training.chief import Chief

    pause = Chief.evaluate_and_save_if_due

    def timed_pause(chief):
        start = time.monotonic()
        pause(chief)
        pauses.append((start, time.monotonic() - start))

    Chief.evaluate_and_save_if_due = timed_pause
    run_trainer(*arguments)

session._run_trainer = timed_trainer
assert not main(sys.argv[1:])
share = sum(seconds for _, seconds in pauses) / (time.monotonic() - began)
print(f"first update after {pauses[0][0] - began:.1f} s; evaluations, samples and checkpoints take {share:.1%}")
"""


def seconds_to_a_line(words: list[str]) -> float:
    began = time.monotonic()
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        child.stdin.write(b"A dog runs on the beach.\n")
        child.stdin.close()
        assert child.stdout.readline()
        return time.monotonic() - began


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
parser.add_argument("run", type=Path, help="it is trained first, unless it exists")
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
parser.add_argument("--engine", choices=ENGINES, default=NETWORK)
parser.add_argument("--lines", type=int, nargs="*", default=[10_000, 100_000])
arguments = parser.parse_args()

if not arguments.run.exists():
    arguments.run.parent.mkdir(parents=True, exist_ok=True)
    words = train_words(arguments.data / "config.yaml", arguments.run, *arguments.set)[len(MUMT) :]
    with arguments.run.with_suffix(".log").open("w") as log:
        subprocess.run([sys.executable, "-c", TIMED_TRAINING, *words], stderr=log, check=True)

translate = [*MUMT, "translate", str(arguments.run), "--to", "de", "--engine", arguments.engine]
importing = [sys.executable, "-u", "-c", "input(); import tensorflow; print('imported')"]
rounds = [(seconds_to_a_line(importing), seconds_to_a_line(translate)) for _ in range(5)]
bare, ours = map(median, zip(*rounds, strict=True))
print(f"first line after {ours:.1f} s, {ours - bare:.1f} s more than importing TensorFlow", flush=True)

with tempfile.TemporaryDirectory() as name:
    source, text = Path(name, "source"), list(read_lines(arguments.data / "mono.en.gz"))
    for count in arguments.lines:
        source.write_text("".join(f"{line}\n" for line in islice(cycle(text), count)))
        cost = measured([*translate, str(source)], Path(name, "output"))
        print(f"{count:,} lines: {cost.seconds:.0f} s, {cost.peak_gigabytes:.2f} GB at most", flush=True)
