"""How well confidence and the bare score rank translations by sentence chrF, and what each warning catches.

With --fit, it prints the constants of tf_mumt/review/quality/confidence.py instead.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics import CHRF
from scipy.optimize import least_squares, minimize
from scipy.special import expit
from scipy.stats import rankdata, spearmanr
from task_runs import run_folder
from tasks import TASKS, Direction

from tf_mumt import Translator
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.results import Hypothesis, Identification, Result
from tf_mumt.review.quality.confidence import WEIGHTS, features
from tf_mumt.review.quality.drafts import draft_of, read_pairs
from tf_mumt.review.quality.listed_lexicon import ListedLexicon
from tf_mumt.review.quality.pairs import Pair
from tf_mumt.review.quality.phrase_lexicon import PhraseLexicon
from tf_mumt.review.quality.warnings import Kind
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.text.vocabulary import Vocabulary

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds a folder for each task; see tasks.py")
parser.add_argument("runs", type=Path, help="holds a run for each task, as real_languages.py leaves them")
parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
parser.add_argument("--minutes", type=float, default=10, help="the runs' budget")
parser.add_argument("--engines", nargs="+", default=["phrases", "network"])
parser.add_argument("--split", choices=["val", "test"], default="val")
parser.add_argument("--lines", type=int, default=700, help="the most of a direction, evenly spread")
parser.add_argument("--cache", type=Path, help="a folder that keeps the translations between calls")
parser.add_argument("--fit", action="store_true")
arguments = parser.parse_args()


class Measured(NamedTuple):
    name: str
    engine: str
    found: list[Hypothesis]
    chrf: np.ndarray
    pairs: list[list[Pair | None]]  # as read with the tables, with lexicon.tsv alone, and with neither


def translated(
    run: RunFolder, translator: Translator, direction: Direction, engine: str, lines: list[str]
) -> list[Hypothesis]:
    name = f"{run.name}.{'-'.join(direction)}.{engine}.{arguments.split}.{len(lines)}.json"
    if arguments.cache and (arguments.cache / name).exists():
        return [Hypothesis(*each) for each in json.loads((arguments.cache / name).read_bytes())]
    found = [
        each[0]
        for each in translator.alternatives(lines, direction[1], 1, engine=engine, source=direction[0])
    ]
    if arguments.cache:
        arguments.cache.mkdir(parents=True, exist_ok=True)
        (arguments.cache / name).write_text(json.dumps(found))
    return found


def measure(task: str) -> list[Measured]:
    run, metric, result = run_folder(arguments.runs, task, arguments.minutes), CHRF(), []
    translator = Translator.load(run.path, keep_ops_whole=True)
    lexicons = [PhraseLexicon(load_phrases(run.phrases))]
    orthographies = Orthographies.of(Vocabulary.load(run.vocabulary))
    lexicons += [] if arguments.fit else [ListedLexicon(run.lexicon), None]
    for direction, sides in TASKS[task].references(arguments.data, arguments.split).items():
        sources, wanted = (side[:: max(len(side) // arguments.lines, 1)][: arguments.lines] for side in sides)
        for engine in arguments.engines:
            found = translated(run, translator, direction, engine, sources)
            texts = [each.text for each in found]
            chrf = [
                metric.sentence_score(text, [each]).score for text, each in zip(texts, wanted, strict=True)
            ]
            results = [Result([each], engine, Identification(direction[0], 1.0)) for each in found]
            pairs = [
                list(read_pairs(lexicon, sources, results, direction[1], orthographies))
                for lexicon in lexicons
            ]
            result.append(Measured(f"{task} {'→'.join(direction)}", engine, found, np.array(chrf), pairs))
    return result


def report(measured: list[Measured]) -> None:
    print(
        "| direction | engine | score | **confidence** | with lexicon.tsv alone | with neither | mean | chrF |"
    )
    print("| --- " * 8 + "|")
    fired = defaultdict(list)
    for name, engine, found, chrf, readings in measured:
        drafts = [
            [draft_of(pair, Result([each], engine)) for pair, each in zip(pairs, found, strict=True)]
            for pairs in readings
        ]
        columns = [[each.score for each in found], *([draft.confidence for draft in each] for each in drafts)]
        correlations = " | ".join(f"{spearmanr(column, chrf).statistic:.2f}" for column in columns)
        print(f"| {name} | {engine} | {correlations} | {np.mean(columns[1]):.2f} | {chrf.mean():.0f} |")
        for draft, value in zip(drafts[0], chrf, strict=True):
            for kind in ["all", *([warning.kind for warning in draft.warnings] or ["none"])]:
                fired[engine, kind].append((value, value - chrf.mean()))
    print("\nShare of lines, their mean chrF, and its difference from that of their own directions:\n")
    print(f"| warning | {' | '.join(arguments.engines)} |\n" + "| --- " * (len(arguments.engines) + 1) + "|")
    for kind in [*Kind, "none"]:
        cells = []
        for engine in arguments.engines:
            lines = fired[engine, kind]
            mean, difference = np.mean(lines or [(np.nan, np.nan)], axis=0)
            share = len(lines) / len(fired[engine, "all"])
            cells.append(f"{share:.1%}, {mean:.0f}, {difference:+.1f}" if lines else "never")
        print(f"| {kind} | {' | '.join(cells)} |")


def fit(measured: list[Measured]) -> None:
    """The weights rank each direction's lines as well as they can. Their size and the bias then predict chrF."""
    x, y = [], []
    for _, engine, found, chrf, (pairs,) in measured:
        rows = [row for row, pair in enumerate(pairs) if pair]
        x.append(np.array([features(pairs[row], found[row].score, engine) for row in rows]))
        y.append(chrf[rows])
    ranks, typical = list(map(rankdata, y)), np.vstack(x).mean(axis=0)

    def loss(weights: np.ndarray) -> float:
        return -sum(np.corrcoef(each @ weights, rank)[0, 1] ** 2 for each, rank in zip(x, ranks, strict=True))

    weights = minimize(loss, np.array(WEIGHTS)).x
    logits, wanted = (np.vstack(x) - typical) @ weights, np.concatenate(y) / 100
    size, bias = least_squares(lambda each: expit(each[0] * logits + each[1]) - wanted, [1, 0]).x
    print(f"TYPICAL = Features{tuple(typical.round(2).tolist())}")
    print(f"WEIGHTS = Features{tuple((size * weights).round(3).tolist())}\nBIAS = {bias:.2f}")
    for engine in arguments.engines:
        scores = [[each.score for each in one.found] for one in measured if one.engine == engine]
        typical_score, spread = (np.mean(list(map(summary, scores))) for summary in (np.mean, np.std))
        print(f"{engine}: Scale({typical_score:.2f}, {spread:.2f})")


(fit if arguments.fit else report)([each for task in arguments.tasks for each in measure(task)])
