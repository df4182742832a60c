"""What the pruning of a lite file's tables saves and costs, on validation text.

python benchmarks/pruning.py sorbian RUN DATA
"""

import argparse
from pathlib import Path

import sacrebleu
from tasks import TASKS

from tf_mumt.inference.limits import DEFAULT_BEAM
from tf_mumt.runs.folder import RunFolder
from tf_mumt.smt.decoder.search import effort_for
from tf_mumt.smt.pruning import pruned
from tf_mumt.smt.translator import PhraseTranslator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("run", type=Path)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    whole = PhraseTranslator.load(RunFolder(arguments.run).phrases)
    both = whole, pruned(whole)
    print("| | whole | pruned |\n| --- | --- | --- |")
    sizes = [sum(array.nbytes for array in each.arrays().values()) / 1e6 for each in both]
    print("| MB | {:.0f} | {:.0f} |".format(*sizes))
    for way, (sources, references) in TASKS[arguments.task].references(arguments.data, "val").items():
        texts = (each.translate(sources, *way, effort_for(DEFAULT_BEAM)) for each in both)
        scores = [sacrebleu.corpus_bleu(each, [references]).score for each in texts]
        print("| {}→{} BLEU | {:.2f} | {:.2f} |".format(*way, *scores), flush=True)


if __name__ == "__main__":
    main()
