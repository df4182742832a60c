"""Score the count-based first translations that the warm start trains on. No network is trained.

python benchmarks/first_translations.py CONFIG --aligned en=val.en de=val.de [--set KEY=VALUE]...
"""

import argparse
import time
from itertools import cycle, islice, permutations
from pathlib import Path

import numpy as np

from tf_mumt.bootstrap.induction import induce_lexicon
from tf_mumt.config.loading import load_config
from tf_mumt.evaluation.scores import score
from tf_mumt.languages import canonical
from tf_mumt.text.inspection import inspect_corpora
from tf_mumt.text.lines import read_lines
from tf_mumt.text.normalizing import normalize
from tf_mumt.training.sizing import mining_rounds

CHUNK = 20_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument(
        "--aligned", action="append", nargs="+", required=True, metavar="LANG=FILE", help="may be repeated"
    )
    parser.add_argument("--lines", type=int, default=0, help="also time this many lines, over all directions")
    arguments = parser.parse_args()

    config = load_config(arguments.config, arguments.set)
    inspection = inspect_corpora(config)
    texts: dict[str, list[str]] = {language: [] for language in config.languages}
    for language, corpus in inspection.monolingual.items():
        texts[language] = [line for (line,) in corpus.sample]
    pairs = {key: [(x, y) for x, y in corpus.sample] for key, corpus in inspection.parallel.items()}
    started = time.process_time()
    lexicon = induce_lexicon(texts, pairs, config.seed, inspection.dictionaries, mining_rounds(config.train))
    print(f"Induction: {time.process_time() - started:.1f} s of CPU\n")

    print("| direction | BLEU | chrF | BLEU of copying |\n| --- | --- | --- | --- |")
    for group in arguments.aligned:
        files = dict(entry.split("=", 1) for entry in group)
        lines = {canonical(tag): normalize(list(read_lines(Path(file)))) for tag, file in files.items()}
        for source, target in permutations(lines, 2):
            scores = score(lexicon.translate(lines[source], source, target), lines[target], target)
            copied = score(lines[source], lines[target], target)
            print(f"| {source}→{target} | {scores.bleu:.1f} | {scores.chrf:.1f} | {copied.bleu:.1f} |")

    if arguments.lines:
        directions, rng = list(permutations(config.languages, 2)), np.random.default_rng(config.seed)
        started = time.process_time()
        for source, target in directions:
            share = islice(cycle(texts[source]), arguments.lines // len(directions))
            while chunk := list(islice(share, CHUNK)):
                lexicon.translate(chunk, source, target, rng)
        print(f"\n{arguments.lines:,} lines: {time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    main()
