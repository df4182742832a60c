"""A lite file against CTranslate2, and its engines against each other, on two cores. Needs `peers` and Linux.

CTranslate2 runs a plain Transformer of the run's shape and vocabulary, with random weights. Its vocabulary map is
the run's shortlist, and it must write as many pieces as the lite file's network does.
"""

import argparse
import tempfile
from itertools import islice
from pathlib import Path

import speed_ctranslate2
from race import Entry, entries, race, spread
from speed_lite import Job

from tf_mumt import Translator
from tf_mumt.files.lines import read_lines
from tf_mumt.results import BOTH, NETWORK, PHRASES
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.vocabulary import Vocabulary

Teams = dict[str, list[Entry]]
# Of the first team's speed over another's.
TARGETS = {(contest, "CTranslate2"): "1.2 or more" for contest in ("sentence", "greedy", "beam")}
TARGETS |= {("start", engine): "0.2 or less" for engine in (BOTH, NETWORK, PHRASES)}
TARGETS["engines", NETWORK] = "0.55 or more"


def contests(job: Job) -> dict[str, Teams]:
    """In each, the first team is compared with the others."""

    def ours(engine: str, beam: int, batches: list[int]) -> list[Entry]:
        return entries("speed_lite.translating", job, engine=[engine], beam=[beam], batch=batches)

    def theirs(beam: int, batches: list[int], threads_an_op: int = 1) -> list[Entry]:
        maker = "speed_ctranslate2.translating"
        return entries(maker, job, beam=[beam], batch=batches, threads_an_op=[threads_an_op])

    first_lines = {
        engine: entries("speed_lite.first_line", job, engine=[engine]) for engine in (BOTH, NETWORK, PHRASES)
    }
    return {
        "sentence": {"lite": ours(NETWORK, 1, [1]), "CTranslate2": theirs(1, [1]) + theirs(1, [1], 2)},
        "greedy": {"lite": ours(NETWORK, 1, [32, 64, 128, 256]), "CTranslate2": theirs(1, [4, 8, 16, 32])},
        "beam": {"lite": ours(NETWORK, 4, [32, 64, 128]), "CTranslate2": theirs(4, [2, 4, 8, 16])},
        "engines": {engine: ours(engine, 4, [64]) for engine in (BOTH, NETWORK, PHRASES)},
        "start": {"import tensorflow": entries("speed_lite.importing_tensorflow", job)} | first_lines,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run", type=RunFolder.open)
    parser.add_argument("lite_file", type=Path, help="the run's")
    parser.add_argument("text", type=Path)
    parser.add_argument("--from", dest="source", required=True)
    parser.add_argument("--to", required=True)
    parser.add_argument("--only", nargs="+", choices=["sentence", "greedy", "beam", "engines", "start"])
    parser.add_argument("--lines", type=int, default=1024)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=0.5, help="the least for each contestant in a round")
    arguments = parser.parse_args()

    lines = list(islice(read_lines(arguments.text), arguments.lines))
    written = Translator.load(arguments.lite_file).translate(lines, arguments.to, 1, engine=NETWORK)
    lengths = [len(ids) + 1 for ids in Vocabulary.load(arguments.run.vocabulary).encode(written)]
    print(f"{len(lines):,} lines, translated with {sum(lengths) / len(lines):.1f} pieces each")
    print("| work | who | lines a second | the first's speed over it | target | settings |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        job = Job(arguments.lite_file, Path(folder), arguments.source, arguments.to, lines, lengths)
        speed_ctranslate2.save_model(arguments.run, job)
        held = contests(job)
        for contest in arguments.only or held:
            results = race(held[contest], arguments.rounds, arguments.seconds)
            first = next(iter(results.values()))
            for name, result in results.items():
                ratios = "" if result is first else spread(first.ratios(result), ".2f")
                rates = spread(result.rates, ".2f" if contest == "start" else ",.0f")
                cells = contest, name, rates, ratios, TARGETS.get((contest, name), ""), result.described
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
