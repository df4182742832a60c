"""The most memory that `mumt translate` has held, after 10,000 lines and at the end. Needs Linux."""

import argparse
import re
import subprocess
import tempfile
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

from commands import MUMT

from tf_mumt.files.lines import read_lines

parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `mumt translate`.")
parser.add_argument("model")
parser.add_argument("text", type=Path)
parser.add_argument("--lines", type=int, default=30_000)
parser.add_argument("--words", type=int, help="cut each line to so many")
arguments, options = parser.parse_known_args()

with tempfile.NamedTemporaryFile("w", encoding="utf-8") as source:
    for line in islice(cycle(read_lines(arguments.text)), arguments.lines):
        print(*line.split()[: arguments.words], file=source)
    source.flush()
    command = [*MUMT, "translate", arguments.model, source.name, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        for count, _ in enumerate(child.stdout, 1):
            with suppress(TypeError):  # it has ended
                kibibytes = int(
                    re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text())[1]
                )
            if count in (10_000, arguments.lines):
                print(f"{count:,} lines: {kibibytes * 1024 / 1e6:.0f} MB (target: under 400)", flush=True)
