"""The size of a lite file and of its run's tables, and the file's scores against the run's."""

import argparse
import zipfile
from collections import Counter
from pathlib import Path

from corpus_folder import references

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.results import AUTO, ENGINES
from tf_mumt.runs.folder import RunFolder

TARGETS = "The targets for Sorbian: 250 MB of tables, a file of 100 MB, and a loss of 0.4 BLEU at most."

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run", type=Path)
parser.add_argument("file", type=Path, help="its export")
parser.add_argument("corpus", type=Path, help="a folder of DATA; see tasks.py")
parser.add_argument("--split", choices=("val", "test"), default="test")
parser.add_argument("--engine", choices=ENGINES, default=AUTO)
parser.add_argument("--lines", type=int, default=250, help="of each direction; 0 for all")
arguments = parser.parse_args()

parts = Counter[str]()
with zipfile.ZipFile(arguments.file) as archive:
    for member in archive.infolist():
        parts[member.filename.partition("/")[0]] += member.compress_size
shares = ", ".join(f"{name}/ {size / 1e6:.1f}" for name, size in parts.most_common() if "." not in name)
print(TARGETS)
print(f"the run's tables: {RunFolder(arguments.run).phrases.stat().st_size / 1e6:.1f} MB")
print(f"the file: {arguments.file.stat().st_size / 1e6:.1f} MB ({shares})")

run, lite = (Translator.load(path, keep_ops_whole=True) for path in (arguments.run, arguments.file))
print("| direction | run | lite file | change in BLEU |\n| --- | --- | --- | --- |")
for (source, target), sides in references(arguments.corpus, arguments.split, run.languages).items():
    if source in lite.sources and target in lite.targets:
        texts, wanted = (side[: arguments.lines or None] for side in sides)
        outputs = (
            each.translate(texts, target, engine=arguments.engine, source=source) for each in (run, lite)
        )
        scores = [score(each, wanted, target) for each in outputs]
        cells = " | ".join(f"{bleu:.1f} / {chrf:.1f}" for bleu, chrf, _ in scores)
        print(f"| {source}→{target} | {cells} | {scores[1].bleu - scores[0].bleu:+.2f} |", flush=True)
