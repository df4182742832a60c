"""What `mumt improve` gains on unseen lines of the corrections' domain, and what it costs the run's own.

    python benchmarks/corrections.py RUN DATA EVERYDAY OUT [--counts 200 1000] [--minutes 3]

DATA is the run's own corpus folder. EVERYDAY has pairs.en-de.*, whose first lines stand for corrections
from English, and val.en-de.* and test.en-de.*.
"""

import argparse
import csv
from pathlib import Path

from corpus_folder import references

import tf_mumt
from tf_mumt import Translator
from tf_mumt.data.readers.lines import read_lines
from tf_mumt.evaluation.scores import score
from tf_mumt.inference.backends.protocol import AUTO, ENGINES
from tf_mumt.runs.translation_memory import TranslationMemory

WAY = ("en", "de")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("run", "data", "everyday", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--counts", type=int, nargs="+", default=[200, 1000])
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--split", choices=("val", "test"), default="test")
    parser.add_argument("--engines", choices=ENGINES, nargs="+", default=[AUTO])
    arguments = parser.parse_args()

    def everyday(split: str) -> list[list[str]]:
        return [list(read_lines(arguments.everyday / f"{split}.{'-'.join(WAY)}.{tag}")) for tag in WAY]

    pairs, new = list(zip(*everyday("pairs"), strict=True)), everyday(arguments.split)
    old = references(arguments.data, arguments.split, list(Translator.load(arguments.run).languages))
    sets = [(WAY, *new), (WAY[::-1], *new[::-1]), *((way, *sides) for way, sides in old.items())]

    def report(run: Path, count: int) -> None:
        translator = Translator.load(run)
        exact = sum(
            map(
                str.__eq__, translator.translate([x for x, _ in pairs[:count]], WAY[1]), (y for _, y in pairs)
            )
        )
        translator.memory = TranslationMemory()  # the scores are of the engines alone
        for engine in arguments.engines:
            scores = (
                score(translator.translate(texts, target, engine=engine, source=source), wanted, target)
                for (source, target), texts, wanted in sets
            )
            cells = " | ".join(f"{each.bleu:.2f}/{each.chrf:.1f}" for each in scores)
            print(f"| {count:,} | {exact:,} | {engine} | {cells} |", flush=True)

    names = [f"{'new' if number < 2 else 'old'} {'→'.join(way)}" for number, (way, *_) in enumerate(sets)]
    print(f"| corrections | come back | engine | {' | '.join(names)} |\n|{' --- |' * (len(names) + 3)}")
    report(arguments.run, 0)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for count in arguments.counts:
        sheet = arguments.out / f"{count}.csv"
        with sheet.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([(f"source ({WAY[0]})", f"correction ({WAY[1]})"), *pairs[:count]])
        report(tf_mumt.improve(arguments.run, sheet, arguments.out / str(count), arguments.minutes), count)


if __name__ == "__main__":
    main()
