"""How soon `mumt train` has its phrases ready, and their test scores, beside another checkout of the project."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from commands import evaluate, train_words, write_config
from tasks import TASKS

READY = "The run translates from now on"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="see tasks.py")
parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="such as a `git worktree` of a release")
parser.add_argument("--seed", type=int, default=1)
arguments = parser.parse_args()
checkouts = [each.resolve() for each in (arguments.against, Path(__file__).parents[1]) if each]
data = arguments.data.resolve()


def seconds_until_ready(words: list[str]) -> float:
    began = time.monotonic()
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
        is_ready = any(READY in line for line in child.stdout)
        child.kill()
    if not is_ready:
        raise RuntimeError(f"{' '.join(words)} failed")
    return time.monotonic() - began


for name in arguments.tasks:
    task, times = TASKS[name], []
    for checkout in checkouts:
        os.chdir(checkout)  # where `python -m` looks first
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            config = write_config(folder / "config.yaml", task.settings(data) | {"seed": arguments.seed})
            times.append(seconds_until_ready(train_words(config, folder / "run")))
            size = (folder / "run" / "phrases.npz").stat().st_size
            print(f"{name}, {checkout.name}: ready after {times[-1]:.0f} s, {size / 1e6:.0f} MB", flush=True)
            for (source, target), sides in task.references(data, "test").items():
                files = [folder / "source", folder / "reference"]
                for file, lines in zip(files, sides, strict=True):
                    file.write_text("".join(f"{line}\n" for line in lines), "utf-8")
                scores = evaluate(folder / "run", target, *files, engine="phrases")
                print(f"  {source}→{target}: {scores['bleu']:.2f} / {scores['chrf']:.2f}", flush=True)
    if arguments.against:
        print(f"{name}: {times[1] / times[0]:.2f} of the other's time", flush=True)
