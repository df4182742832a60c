"""What `mumt improve` gains on unseen lines of the corrections' domain, and what it costs the run's own.

    python benchmarks/corrections.py RUN DATA PAIRS UNSEEN OUT --direction en de [--counts 200 1000] [--minutes 3]

DATA is the run's own corpus folder. PAIRS and UNSEEN name aligned files, less their languages' extensions. The first
lines of PAIRS stand for corrections. Scores are BLEU/chrF, of the engines without the translation memory.
"""

import argparse
import csv
from pathlib import Path

from corpus_folder import references

import tf_mumt
from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.export.formats import export
from tf_mumt.export.kinds import LITE
from tf_mumt.files.lines import read_lines
from tf_mumt.results import AUTO, ENGINES
from tf_mumt.runs.translation_memory import TranslationMemory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("run", "data", "pairs", "unseen", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--direction", nargs=2, required=True, metavar=("FROM", "TO"))
    parser.add_argument("--counts", type=int, nargs="+", default=[200, 1000])
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--split", choices=("val", "test"), default="test", help="of DATA")
    parser.add_argument("--engines", choices=ENGINES, nargs="+", default=[AUTO])
    parser.add_argument(
        "--lite", action="store_true", help="also score each improved run's default lite file"
    )
    arguments = parser.parse_args()

    taught = tuple(arguments.direction)

    def sides(stem: Path) -> list[list[str]]:
        return [list(read_lines(Path(f"{stem}.{tag}"))) for tag in taught]

    pairs, new = list(zip(*sides(arguments.pairs), strict=True)), sides(arguments.unseen)
    old = references(arguments.data, arguments.split, list(Translator.load(arguments.run).languages))
    sets = [
        (taught, *new),
        (taught[::-1], *new[::-1]),
        *((direction, *lines) for direction, lines in old.items()),
    ]

    def report(run: Path, count: int) -> None:
        translator = Translator.load(run)
        exact = sum(
            map(
                str.__eq__,
                translator.translate([x for x, _ in pairs[:count]], taught[1]),
                (y for _, y in pairs),
            )
        )
        translator.memory = TranslationMemory()
        for engine in arguments.engines:
            scores = (
                score(translator.translate(texts, target, engine=engine, source=source), wanted, target)
                for (source, target), texts, wanted in sets
            )
            cells = " | ".join(f"{each.bleu:.2f}/{each.chrf:.1f}" for each in scores)
            print(f"| {count:,} | {exact:,} | {engine}{', lite' * run.is_file()} | {cells} |", flush=True)

    names = [
        f"{'new' if number < 2 else 'old'} {'→'.join(direction)}"
        for number, (direction, *_) in enumerate(sets)
    ]
    print(f"| corrections | come back | engine | {' | '.join(names)} |\n|{' --- |' * (len(names) + 3)}")
    report(arguments.run, 0)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for count in arguments.counts:
        sheet = arguments.out / f"{count}.csv"
        with sheet.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [(f"source ({taught[0]})", f"correction ({taught[1]})"), *pairs[:count]]
            )
        report(
            run := tf_mumt.improve(arguments.run, sheet, arguments.out / str(count), arguments.minutes), count
        )
        if arguments.lite:
            report(export(run, arguments.out / f"{count}.mumt", AUTO, LITE).path, count)


if __name__ == "__main__":
    main()
