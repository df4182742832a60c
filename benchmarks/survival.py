"""Kill a run 30 times, and fill its disk. It must end with the very weights of a run that was left alone."""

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
from tf_mumt.data.demo.sample import write_demo
from tf_mumt.runs.checkpoints import newest_first, read_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import PREPARING, read_status

SETTINGS = (
    "model.width=32",
    "train.steps=1200",
    "train.batch_tokens=128",
    "train.evaluations=3",
    "train.checkpoint_minutes=0.01",
    "distribute.replicas=1",
)
rng = random.Random(0)


def kill_when(words: list[str], moment: Callable[[], bool], delay: float) -> None:
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None and not moment():
        time.sleep(0.001)
    time.sleep(rng.uniform(0, delay))
    assert child.poll() is None, "it ended before it could be killed"
    child.kill()
    child.wait()


def saved_step(run: RunFolder) -> int:
    """Reads every checkpoint, so that a damaged one fails here."""
    return max((read_checkpoint(path).state["step"] for path in newest_first(run)), default=0)


def kill_training(words: list[str], run: RunFolder, phase: str) -> None:
    before, began = saved_step(run), time.time()
    leftovers, checkpoints = set(run.checkpoints.glob(".*")), set(newest_first(run))

    def preparing() -> bool:
        return run.exists() and (status := read_status(run)).updated > began and status.stage == PREPARING

    moment, delay = {
        "preparing": (preparing, 3),
        "training": (lambda: bool(set(newest_first(run)) - checkpoints), 0.6),
        "saving": (lambda: bool(set(run.checkpoints.glob(".*")) - leftovers), 0.01),
    }[phase]
    kill_when(words, moment, delay)
    assert read_status(run).state == "dead" and saved_step(run) >= before
    print(f"killed while {phase}; saved step {saved_step(run)}", flush=True)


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


def kill_exports(run: RunFolder, out: Path, log: Path) -> None:
    words = [*MUMT, "export", str(run.path), f"--out={out}", "--engine=network"]
    seconds = measured(words, log).seconds
    for _ in range(6):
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
    "small_disk", type=Path, help="a file system of about 100 MB, such as a tmpfs; it is filled"
)
arguments = parser.parse_args()
if shutil.disk_usage(arguments.small_disk).free > 2**30:
    parser.error("that file system has over 1 GB free. Give a small one, since it will be filled")
with tempfile.TemporaryDirectory() as roomy, tempfile.TemporaryDirectory(dir=arguments.small_disk) as cramped:
    config, log = write_demo(Path(roomy) / "corpus"), Path(roomy) / "log"
    unbroken, broken = RunFolder(Path(roomy) / "unbroken"), RunFolder(Path(cramped) / "broken")
    words = train_words(config, broken.path, *SETTINGS)
    for phase in ["preparing"] * 8 + ["training", "saving"] * 8:
        kill_training(words, broken, phase)
    fill_disk(words, broken)
    measured(words, log)
    measured(train_words(config, unbroken.path, *SETTINGS), log)
    ours, theirs = (read_checkpoint(newest_first(run)[0]).arrays for run in (broken, unbroken))
    assert all(np.array_equal(ours[name], array) for name, array in theirs.items())
    print("The weights, averages and optimizer equal the unbroken run's bit for bit.")
    kill_exports(broken, Path(roomy) / "export", log)
    print("Only whole versions were published, and they translate as the run does.")
