"""How soon the app starts and answers keys, and what it costs at rest, in a real pseudo-terminal.

The runs are made up: 200 of them, the first still "training" and with 100,000 events.
A key's time runs from its being written until the text that it should bring has been printed.
"""

import argparse
import fcntl
import json
import math
import os
import pty
import re
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from pathlib import Path

import psutil

from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import trainer_lock
from tf_mumt.runs.status import Status, write_status

DOWN, UP = "\x1b[B", "\x1b[A"
ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$]*[A-Za-z]")
IDLE_SECONDS = 10


def write_runs(folder: Path, count: int, events: int) -> RunFolder:
    for number in reversed(range(count)):  # the newest is listed first
        run = RunFolder.create(folder / f"run-{number:03}")
        state = "finished" if number else "running"
        write_status(run, Status(state=state, languages=("en", "de"), stage="EM", step=events, progress=0.5))
    with run.events.open("w") as file:
        for step in range(events):
            loss = 2 + 4 * math.exp(-5 * step / events) + math.sin(step) / 5
            losses = {"back_translation": loss, "supervised": loss / 2}
            event = {"kind": "progress", "losses": losses, "tokens_per_second": 9000}
            if step % 10 == 9:
                event = {"kind": "log", "level": "info", "message": f"Line {step} of the log."}
            print(json.dumps({"time": 1e9 + step, "step": step, **event}), file=file)
    return run


class Terminal:
    def __init__(self, runs: Path, columns: int, rows: int) -> None:
        self._fd, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.app = subprocess.Popen(
            [sys.executable, "-m", "tf_mumt", "ui", "--runs", runs],
            stdin=inner,
            stdout=inner,
            stderr=inner,
            env=os.environ | {"TERM": "xterm-256color", "COLUMNS": str(columns), "LINES": str(rows)},
        )
        os.close(inner)

    def press(self, keys: str, expected: str) -> float:
        """Milliseconds until `expected` is printed."""
        start, printed = time.perf_counter(), b""
        os.write(self._fd, keys.encode())
        while expected.encode() not in ESCAPES.sub(b"", printed):
            if not select.select([self._fd], [], [], 60)[0]:
                raise SystemExit(f"The app never showed {expected!r}.")
            printed += os.read(self._fd, 1 << 16)
        return 1000 * (time.perf_counter() - start)

    def rest(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self._fd], [], [], left)[0]:
                os.read(self._fd, 1 << 16)

    def idle_load(self) -> float:
        self.rest(5)  # the long log is still being read
        process = psutil.Process(self.app.pid)
        process.cpu_percent()
        self.rest(IDLE_SECONDS)
        return process.cpu_percent()


def measure(terminal: Terminal, repeats: int) -> None:
    times = defaultdict(list)

    def press(what: str, keys: str, expected: str) -> None:
        times[what].append(terminal.press(keys, expected))
        terminal.rest(0.25)

    print(f"first screen: {terminal.press('', 'run-005') / 1000:.2f} s")
    terminal.rest(0.5)
    for _ in range(repeats):
        press("move in the table", DOWN, "run-001")
        press("move in the table", UP, "run-000")
    idle = {"the table": terminal.idle_load()}
    press("open a run", "\r", "Speed")
    for _ in range(repeats):
        press("change tab", "5", "Search the log")
        press("change tab", "1", "Validation")
    idle["a run"] = terminal.idle_load()
    terminal.press("/", "Search the log")
    terminal.rest(1)
    for _ in range(repeats):
        press("search the log", "z", " 0 of")
        press("search the log", "\x7f", "newest")
    for what, values in times.items():
        print(f"{what}: median {statistics.median(values):.0f} ms, worst {max(values):.0f} ms")
    for screen, percent in idle.items():
        print(f"idle on {screen}: {percent:.1f}% of a core")
    loaded = any("tensorflow" in region.path for region in psutil.Process(terminal.app.pid).memory_maps())
    print(f"TensorFlow loaded: {'yes' if loaded else 'no'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="80x24", metavar="COLUMNSxROWS")
    parser.add_argument("--repeats", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, trainer_lock(write_runs(Path(folder), 200, 100_000)):
        terminal = Terminal(Path(folder), *map(int, arguments.size.split("x")))
        try:
            measure(terminal, arguments.repeats)
        finally:
            terminal.app.kill()
            terminal.app.wait()


if __name__ == "__main__":
    main()
