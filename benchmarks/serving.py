"""Does `mumt serve` give the console's text to 16 clients, how fast, beside a long text, and in how much memory?

python benchmarks/serving.py MODEL FILE --from LANG --to LANG [--only speed]

Bulk speed is that of `Translator`, loaded and warm, on the console's first chunk of FILE. Each client has one
connection, and sends its next request when it has the answer. The clients share the machine with the server.

Beside a text of 64 kB, one more client asks for FILE's first line again and again. Its longest wait in a round,
as a share of that text's time, must be under a tenth in the median round.
"""

import argparse
import html
import http.client
import json
import re
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path

import psutil
from race import spread

from tf_mumt import Translator
from tf_mumt.documents.opening import html_document
from tf_mumt.files.lines import read_lines
from tf_mumt.results import AUTO, ENGINES
from tf_mumt.translation.limits import TEXT_BYTES
from tf_mumt.translation.line_input import CHUNK_LINES

CLIENTS = 16
LINES_A_REQUEST = (1, 20)  # Weblate's automatic translation sends 20
REPORTS = ("waits", "speed", "memory")
ROUNDS = 5
LONGEST_WAIT, LEAST_SPEED = 0.1, 0.6
MEMORY_READINGS = 10
MEMORY_WORDS = 3  # of each line, so that many requests take little time

Translate = Callable[[Sequence[str]], list[str]]


def groups(lines: Sequence[str], size: int) -> list[Sequence[str]]:
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def in_bulk(lines: Sequence[str], translate: Translate) -> list[str]:
    return [text for chunk in groups(lines, CHUNK_LINES) for text in translate(chunk)]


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


def ask(
    connection: http.client.HTTPConnection,
    texts: Sequence[str],
    arguments: argparse.Namespace,
    kind: str = "text",
) -> list[str]:
    body = json.dumps({"q": texts, "source": arguments.source, "target": arguments.to, "format": kind})
    connection.request("POST", "/translate", body.encode(), {"Content-Type": "application/json"})
    return json.load(connection.getresponse())["translatedText"]


def served(address: str, requests: Sequence[Sequence[str]], arguments: argparse.Namespace) -> list[str]:
    waiting, answers = iter(list(enumerate(requests))), {}

    def client(_: int) -> None:
        with closing(http.client.HTTPConnection(address)) as connection:
            for index, texts in waiting:
                answers[index] = ask(connection, texts, arguments)

    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(client, range(CLIENTS)))
    return [text for index in range(len(requests)) for text in answers[index]]


def long_texts(lines: Sequence[str], translate: Translate) -> Iterator[tuple[str, str, str, str]]:
    """Each one's name, format, text and translation by the console."""

    def filled(text: str) -> str:
        return text.encode()[:TEXT_BYTES].decode(errors="ignore")

    # Each is numbered, since a repeat is translated only once.
    lines = [f"{number} {line}" for number, line in zip(range(TEXT_BYTES // 4), cycle(lines), strict=False)]
    prose = "".join(f"{line} " for line in lines)
    for name, text in [("sentences", filled(prose)), ("no sentence end", filled(re.sub(r"\W+", " ", prose)))]:
        yield name, "text", text, translate([text])[0]
    page = html_document(text := filled("".join(f"<p>{html.escape(line)}</p>" for line in lines)))
    yield "HTML", "html", text, page.write(translate([segment.text for segment in page.segments])).decode()


def beside(
    address: str, long: str, kind: str, short: str, arguments: argparse.Namespace
) -> tuple[str, float, float]:
    """The long text's translation and seconds, and the short one's longest wait meanwhile."""
    one, other = (http.client.HTTPConnection(address) for _ in range(2))
    with closing(one), closing(other), ThreadPoolExecutor(1) as client:
        started, waits = time.perf_counter(), []
        answer = client.submit(lambda: (ask(one, [long], arguments, kind)[0], time.perf_counter() - started))
        while not waits or not answer.done():
            asked = time.perf_counter()
            ask(other, [short], arguments)
            waits.append(time.perf_counter() - asked)
        return *answer.result(), max(waits)


def report_waits(
    address: str, lines: Sequence[str], translate: Translate, arguments: argparse.Namespace
) -> bool:
    with closing(http.client.HTTPConnection(address)) as connection:
        alone = timeit.repeat(lambda: ask(connection, lines[:1], arguments), number=1, repeat=9)
    print(f"Alone, the short request takes {statistics.median(alone):.3f} seconds.\n")
    print("| 64 kB of | seconds | longest wait | share | equal |\n| --- | --- | --- | --- | --- |")
    met = True
    for name, kind, text, wanted in long_texts(lines, translate):
        rounds = [beside(address, text, kind, lines[0], arguments) for _ in range(arguments.rounds)]
        share, seconds, wait = statistics.median_high(
            (wait / total, total, wait) for _, total, wait in rounds
        )
        equal = all(found == wanted for found, _, _ in rounds)
        print(f"| {name} | {seconds:.2f} | {wait:.3f} | {share:.1%} | {equal} |", flush=True)
        met &= equal and share < LONGEST_WAIT
    return met


def report_speed(
    address: str, lines: Sequence[str], translate: Translate, arguments: argparse.Namespace
) -> None:
    lines = lines[:CHUNK_LINES]
    works = {"in bulk": partial(in_bulk, lines, translate)}
    works |= {
        f"{size} a request": partial(served, address, groups(lines, size), arguments)
        for size in LINES_A_REQUEST
    }
    found = {name: work() for name, work in works.items()}  # which warms each
    rounds = [
        [len(lines) / timeit.timeit(work, number=1) for work in works.values()]
        for _ in range(arguments.rounds)
    ]
    print(f"\n| lines | lines a second | of bulk speed (target {LEAST_SPEED:.0%}) | equal lines |")
    print("| --- | --- | --- | --- |")
    for column, name in enumerate(works):
        rates, shares = [row[column] for row in rounds], [row[column] / row[0] for row in rounds]
        equal = f"{sum(map(str.__eq__, found[name], found['in bulk'])):,} of {len(lines):,}"
        print(f"| {name} | {spread(rates, ',.0f')} | {spread(shares, '.0%')} | {equal} |", flush=True)


def report_memory(
    address: str, lines: Sequence[str], process: psutil.Process, arguments: argparse.Namespace
) -> None:
    print("\n| requests | resident MB |\n| --- | --- |")
    openings = [" ".join(line.split()[:MEMORY_WORDS]) for line in lines]
    step = max(arguments.requests // MEMORY_READINGS, 1)
    for done in range(0, arguments.requests, step):
        # Each text is new, so that anything kept by text would grow.
        served(address, [[f"{openings[at % len(lines)]} {at}"] for at in range(done, done + step)], arguments)
        print(f"| {done + step:,} | {process.memory_info().rss / 1e6:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--from", dest="source", required=True)
    parser.add_argument("--to", required=True)
    parser.add_argument("--engine", choices=ENGINES, default=AUTO)
    parser.add_argument("--only", nargs="+", choices=REPORTS, default=REPORTS)
    parser.add_argument("--requests", type=int, default=20_000, help="of a few words each, for the memory")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()

    lines = list(read_lines(arguments.file))
    translator = Translator.load(arguments.model, keep_ops_whole=True)
    translate = partial(
        translator.translate, to=arguments.to, engine=arguments.engine, source=arguments.source
    )
    with server(arguments) as (address, process):
        met = "waits" not in arguments.only or report_waits(address, lines, translate, arguments)
        if "speed" in arguments.only:
            report_speed(address, lines, translate, arguments)
        if "memory" in arguments.only:
            report_memory(address, lines, process, arguments)
    if not met:
        sys.exit("A short request waited too long, or a long text's translation was not the console's.")


if __name__ == "__main__":
    main()
