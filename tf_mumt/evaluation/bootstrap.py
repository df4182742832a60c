"""Whether one system's lead over another could be chance: sacreBLEU's paired bootstrap."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from sacrebleu.significance import PairedTest

from tf_mumt.evaluation.scores import metrics

RESAMPLES = 1_000
# sacreBLEU holds every resample's statistics at once, about 80 kB a line.
MOST_LINES = 20_000


class Difference(NamedTuple):
    """The p-value of each metric's difference from the baseline."""

    bleu_p: float
    chrf_p: float


def paired_bootstrap(
    baseline: Sequence[str], others: Sequence[Sequence[str]], references: Sequence[str], language: str
) -> list[Difference]:
    logging.getLogger("sacrebleu").setLevel(logging.WARNING)
    bleu, chrf = metrics(references, language)
    systems = [(str(index), lines) for index, lines in enumerate([baseline, *others])]
    _, results = PairedTest(systems, {"BLEU": bleu, "chrF2": chrf}, [references], "bs", RESAMPLES)()
    p_values = ([result.p_value for result in results[name][1:]] for name in ("BLEU", "chrF2"))
    return [Difference(*pair) for pair in zip(*p_values, strict=True)]
