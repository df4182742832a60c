"""Speed and peak memory of `mumt check` as a corpus grows, and on input past each limit.

python benchmarks/reading.py MULTI30K_FOLDER [--lines 1000000 10000000]
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path


def check(config: Path, expected_exit: int) -> tuple[str, float, float]:
    """The command's output, its seconds and its peak memory in MB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "tf_mumt", "check", str(config), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected_exit:
        sys.exit(f"Expected exit code {expected_exit}, but got: {output}")
    return output, time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def write_config(folder: Path, data: str) -> Path:
    (folder / "config.yaml").write_text(f"languages: [de, en]\ndata: {data}\n")
    return folder / "config.yaml"


def measure_growth(sentences: list[str], count: int, folder: Path) -> None:
    # Every line is distinct, the worst case for finding duplicates.
    with (folder / "large.de").open("w", encoding="utf-8") as file:
        file.writelines(f"{text} {number}\n" for number, text in enumerate(islice(cycle(sentences), count)))
    output, seconds, memory = check(write_config(folder, "{monolingual: {de: large.de, en: small.en}}"), 0)
    read = json.loads(output)["monolingual"]["de"]["read"]
    print(f"{read:>12,} lines  {seconds:6.1f} s  {memory:5.0f} MB  {read / seconds:,.0f} lines a second")


def measure_refusals(folder: Path) -> None:
    with (folder / "line.gz").open("wb") as file:
        file.writelines([gzip.compress(b"x" * 1_000_000)] * 1000)
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    (folder / "bomb.tmx").write_text(f'<!DOCTYPE tmx [<!ENTITY e0 "x">{entities}]><tmx>&e10;</tmx>')
    aliases = ", ".join(f"&a{level + 1} [{f'*a{level}, ' * 10}]" for level in range(10))
    cases = {
        "1 GB line": "{monolingual: {de: line.gz, en: small.en}}",
        "XML entity bomb": "{parallel: bomb.tmx}",
        "YAML alias bomb": f"[&a0 x, {aliases}]",
    }
    for name, data in cases.items():
        output, seconds, memory = check(write_config(folder, data), 2)
        print(f"{name:>18}  {seconds:6.1f} s  {memory:5.0f} MB  {output.strip().replace(f'{folder}/', '')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
    parser.add_argument("--lines", type=int, nargs="+", default=[1_000_000, 10_000_000])
    arguments = parser.parse_args()
    with gzip.open(arguments.data / "mono.de.gz", "rt", encoding="utf-8") as file:
        sentences = [line.strip() for line in file]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "small.en").write_text("One line.\n")
        for count in arguments.lines:
            measure_growth(sentences, count, folder)
        measure_refusals(folder)


if __name__ == "__main__":
    main()
