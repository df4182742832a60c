"""Kill a run 30 times, and fill its disk. It must end with the very weights of a run that was left alone.

The kills are spread over preparing, both stages, evaluating and saving, from the run's start to its end.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from commands import MUMT, measured, train_words

from tf_mumt import Translator
from tf_mumt.config.train import DEFAULT_STAGES
from tf_mumt.demo.sample import write_demo
from tf_mumt.runs.checkpoints import checkpoint_at, newest_first, read_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import PREPARING, STARTING, Status, read_status

EVALUATIONS = 12
SETTINGS = (
    "model.width=32",
    "train.batch_tokens=128",
    f"train.evaluations={EVALUATIONS}",
    "train.checkpoint_minutes=0.01",
    "distribute.replicas=1",
)
FIRST, SECOND = DEFAULT_STAGES
rng = random.Random(0)


def plan(each: int, steps: int) -> list[tuple[float, str]]:
    """So many kills in each phase, in order: the share of preparing or the step to wait for, and the phase."""
    shares = (np.arange(each) + 0.5) / each
    border = FIRST.share / (FIRST.share + SECOND.share)
    progress = {
        FIRST.name: 0.9 * border * shares,
        SECOND.name: border + 0.9 * (1 - border) * shares,
        "evaluating": np.ceil(0.9 * EVALUATIONS * shares) / EVALUATIONS,
        "saving": 0.85 * shares,
    }
    later = sorted((round(steps * share), phase) for phase, row in progress.items() for share in row)
    return [*((0.9 * share, PREPARING) for share in shares), *later]


def kill_when(words: list[str], moment: Callable[[], bool], delay: float) -> None:
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None and not moment():
        time.sleep(0.002)
    time.sleep(rng.uniform(0, delay))
    assert child.poll() is None, "it ended before it could be killed"
    child.kill()
    child.wait()


def saved_step(run: RunFolder) -> int:
    """Reads every checkpoint, so that a damaged one fails here."""
    return max((read_checkpoint(path).state["step"] for path in newest_first(run)), default=0)


def kill_training(words: list[str], run: RunFolder, phase: str, after: float, steps: int) -> None:
    before, began = saved_step(run), time.time()
    leftovers, checkpoints = set(run.checkpoints.glob(".*")), set(newest_first(run))

    def status() -> Status:
        """Of this launch."""
        found = read_status(run) if run.exists() else Status()
        return found if found.updated > began else Status()

    def has_got_there() -> bool:
        return any(path >= checkpoint_at(run, int(after)) for path in set(newest_first(run)) - checkpoints)

    def evaluating() -> bool:  # the status is written just before an evaluation begins
        now = status()
        return (
            now.stage in (FIRST.name, SECOND.name)
            and now.step >= after
            and not now.step % (steps // EVALUATIONS)
        )

    moment, delay = {
        PREPARING: (lambda: (status().preparing_progress or 0) >= after or status().stage == STARTING, 0.1),
        "evaluating": (evaluating, 0.05),
        "saving": (lambda: has_got_there() and bool(set(run.checkpoints.glob(".*")) - leftovers), 0.005),
    }.get(phase, (has_got_there, 0.3))
    kill_when(words, moment, delay)
    last = read_status(run)
    assert last.state == "dead" and saved_step(run) >= before
    print(
        f"killed in {phase}; its status: {last.activity or last.stage}, step {last.step}; saved step {saved_step(run)}",
        flush=True,
    )


def fill_disk(words: list[str], run: RunFolder) -> None:
    before, filler = saved_step(run), run.path.parent / "filler"
    with filler.open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(1 << 16))
        file.truncate(file.tell() - newest_first(run)[0].stat().st_size // 2)  # room for half a checkpoint
    result = subprocess.run(words, capture_output=True, text=True)
    filler.unlink()
    assert result.returncode == 1 and "Traceback" not in result.stderr and saved_step(run) >= before
    print(f"on a full disk: {result.stderr.splitlines()[-1]}", flush=True)


def kill_exports(run: RunFolder, out: Path, log: Path, kills: int) -> None:
    words = [*MUMT, "export", str(run.path), f"--out={out}", "--engine=network"]
    seconds = measured(words, log).seconds
    for _ in range(kills):
        kill_when(words, lambda: True, 0.7 * seconds)
        print(f"killed while exporting; {out.name} holds {sorted(p.name for p in out.iterdir())}", flush=True)
    measured(words, log)
    versions = sorted(path for path in out.iterdir() if path.name.isdecimal())
    texts = {
        Translator.load(path).translate(["The dog sleeps."], to="de", engine="network")[0]
        for path in [run.path, *versions]
    }
    assert [path.name for path in versions] == ["1", "2"] and len(texts) == 1


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "small_disk", type=Path, nargs="?", help="a file system of about 100 MB, such as a tmpfs; it is filled"
)
parser.add_argument("--kills", type=int, default=6, help="in each of the five phases, and in exporting")
parser.add_argument("--steps", type=int, default=7200, help=f"a multiple of {EVALUATIONS}")
arguments = parser.parse_args()
if arguments.steps % EVALUATIONS:
    parser.error(f"--steps must be a multiple of {EVALUATIONS}")
if arguments.small_disk and shutil.disk_usage(arguments.small_disk).free > 2**30:
    parser.error("that file system has over 1 GB free. Give a small one, since it will be filled")
with tempfile.TemporaryDirectory() as roomy, tempfile.TemporaryDirectory(dir=arguments.small_disk) as cramped:
    config, log = write_demo(Path(roomy) / "corpus"), Path(roomy) / "log"
    unbroken, broken = RunFolder(Path(roomy) / "unbroken"), RunFolder(Path(cramped) / "broken")
    settings = (*SETTINGS, f"train.steps={arguments.steps}")
    words = train_words(config, broken.path, *settings)
    for after, phase in plan(arguments.kills, arguments.steps):
        kill_training(words, broken, phase, after, arguments.steps)
    if arguments.small_disk:
        fill_disk(words, broken)
    measured(words, log)
    measured(train_words(config, unbroken.path, *settings), log)
    ours, theirs = (read_checkpoint(newest_first(run)[0]).arrays for run in (broken, unbroken))
    assert all(np.array_equal(ours[name], array) for name, array in theirs.items())
    print("The weights, averages and optimizer equal the unbroken run's bit for bit.")
    kill_exports(broken, Path(roomy) / "export", log, arguments.kills)
    print("Only whole versions were published, and they translate as the run does.")
