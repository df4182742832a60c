"""Does `mumt serve` give the console's text to 16 clients, how fast, and in how much memory?

python benchmarks/serving.py MODEL FILE --from LANG --to LANG [--requests 100000]

Bulk speed is that of `Translator`, loaded and warm, on the console's chunks of FILE. Each client has one
connection, and sends its next request when it has the answer. The clients share the machine with the server.
"""

import argparse
import http.client
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from tf_mumt import Translator
from tf_mumt.files.lines import read_lines
from tf_mumt.results import AUTO, ENGINES
from tf_mumt.translation.line_input import CHUNK_LINES

CLIENTS = 16
LINES_A_REQUEST = (1, 4, 20)  # Weblate's automatic translation sends 20
MEMORY_READINGS = 10
MEMORY_WORDS = 3  # of each line, so that many requests take little time


def groups(lines: Sequence[str], size: int) -> list[Sequence[str]]:
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def in_bulk(lines: Sequence[str], arguments: argparse.Namespace) -> tuple[list[str], float]:
    translator = Translator.load(arguments.model, keep_ops_whole=True)
    for _ in range(2):  # the first pass warms it
        started, translations = time.perf_counter(), []
        for chunk in groups(lines, CHUNK_LINES):
            translations += translator.translate(
                chunk, arguments.to, engine=arguments.engine, source=arguments.source
            )
    return translations, time.perf_counter() - started


@contextmanager
def server(arguments: argparse.Namespace) -> Iterator[tuple[str, psutil.Process]]:
    command = ["serve", arguments.model, "--port", "0", "--engine", arguments.engine]
    with subprocess.Popen(
        [sys.executable, "-m", "tf_mumt", *command], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            address = child.stdout.readline().strip().rpartition("http://")[2] or sys.exit(
                "It did not start."
            )
            yield address, psutil.Process(child.pid)
        finally:
            child.terminate()


def served(address: str, requests: Sequence[Sequence[str]], arguments: argparse.Namespace) -> list[str]:
    waiting, answers = iter(list(enumerate(requests))), {}

    def client(_: int) -> None:
        with closing(http.client.HTTPConnection(address)) as connection:
            for index, texts in waiting:
                body = json.dumps({"q": texts, "source": arguments.source, "target": arguments.to}).encode()
                connection.request("POST", "/translate", body, {"Content-Type": "application/json"})
                answers[index] = json.load(connection.getresponse())["translatedText"]

    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(client, range(CLIENTS)))
    return [text for index in range(len(requests)) for text in answers[index]]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--from", dest="source", required=True)
    parser.add_argument("--to", required=True)
    parser.add_argument("--engine", choices=ENGINES, default=AUTO)
    parser.add_argument(
        "--requests", type=int, default=100_000, help="of a few words each, for the memory; 0 skips it"
    )
    arguments = parser.parse_args()

    lines = list(read_lines(arguments.file))
    wanted, bulk_seconds = in_bulk(lines, arguments)
    print(f"In bulk: {len(lines) / bulk_seconds:,.0f} lines a second.\n")
    with server(arguments) as (address, process):
        served(address, groups(lines, max(LINES_A_REQUEST)), arguments)
        print("| lines a request | lines a second | of bulk speed | equal lines |\n| --- | --- | --- | --- |")
        for size in LINES_A_REQUEST:
            started = time.perf_counter()
            found = served(address, groups(lines, size), arguments)
            seconds, equal = time.perf_counter() - started, sum(map(str.__eq__, found, wanted))
            speed = f"{len(lines) / seconds:,.0f} | {bulk_seconds / seconds:.0%}"
            print(f"| {size} | {speed} | {equal:,} of {len(lines):,} |", flush=True)
        print("\n| requests | resident MB |\n| --- | --- |")
        openings = [" ".join(line.split()[:MEMORY_WORDS]) for line in lines]
        step = max(arguments.requests // MEMORY_READINGS, 1)
        for done in range(0, arguments.requests, step):
            # Each text is new, so that anything kept by text would grow.
            served(
                address, [[f"{openings[at % len(lines)]} {at}"] for at in range(done, done + step)], arguments
            )
            print(f"| {done + step:,} | {process.memory_info().rss / 1e6:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
