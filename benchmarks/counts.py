"""The phrase-based translator alone, learnt in this process, so that its settings and its corpora can be varied."""

import csv
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

from tf_mumt import Translator
from tf_mumt.config.loading import parse_config
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.evaluation.scores import score
from tf_mumt.languages import Direction
from tf_mumt.runs.status import Status
from tf_mumt.smt.learning import Learnt, learn
from tf_mumt.smt.settings import SETTINGS, Budget
from tf_mumt.smt.system import Corpora
from tf_mumt.text.vocabulary import learn_vocabulary
from tf_mumt.training.preparing.held_out import HeldOut
from tf_mumt.training.preparing.phrases import read_corpora
from tf_mumt.training.reporting.journal import Journal

References = dict[Direction, tuple[list[str], list[str]]]
TEN_MINUTES = Budget.of(10, 2)
PAIRED_BOOKS = ("MAT", "ACT", "1CO", "GAL", "PHP", "1TH", "1TI", "TIT", "HEB", "1PE", "1JN")
SPLITS = {"LUK": "val", "JHN": "test"}


def corpora_of(settings: dict[str, Any]) -> Corpora:
    config = parse_config(settings, Path.cwd())
    inspection = inspect_corpora(config)
    held_out = HeldOut.of(inspection, {tag: [""] for tag in config.languages}, True, 1, lambda *_: False)
    return read_corpora(config, inspection, held_out, Journal(None, Status()))


def learnt_with(corpora: Corpora, budget: Budget = TEN_MINUTES, **changes: Any) -> Learnt:
    with patch.dict(vars(SETTINGS), changes):  # frozen to all else
        return learn(corpora, budget, 1)


def mean_score(learnt: Learnt, references: References, lines: int = 1000) -> tuple[float, float]:
    """BLEU and chrF, over the directions."""
    config = parse_config({"languages": learnt.translator.languages}, Path.cwd())
    vocabulary = learn_vocabulary([sources for sources, _ in references.values()], None)
    translator = Translator.from_phrases(learnt.translator, vocabulary, config)
    scores = [
        score(translator.translate(sources[:lines], target, 2, source=source), wanted[:lines], target)
        for (source, target), (sources, wanted) in references.items()
    ]
    return fmean(each.bleu for each in scores), fmean(each.chrf for each in scores)


def write_scripture(data: Path, out: Path) -> None:
    """As out/gaddi/{pairs,mono,val,test}.TAG: the verses that all three languages have, each book in one part."""
    verses = {
        tag: {
            tuple(row[:3]): " ".join(row[3].split())
            for book in sorted((data / "scripture" / tag).glob("*.csv"))
            for row in list(csv.reader(book.read_text("utf-8-sig").splitlines()))[1:]
            if len(row) > 3 and len(row[3]) > 9
        }
        for tag in ("hi", "xnr", "gbk")
    }
    (out / "gaddi").mkdir(parents=True, exist_ok=True)
    keys = [key for key in verses["hi"] if all(key in each for each in verses.values())]
    for tag, texts in verses.items():
        for part in ("pairs", "mono", *SPLITS.values()):
            own = [
                key
                for key in keys
                if SPLITS.get(key[0], "pairs" if key[0] in PAIRED_BOOKS else "mono") == part
            ]
            (out / "gaddi" / f"{part}.{tag}").write_text("".join(f"{texts[key]}\n" for key in own), "utf-8")
