"""Whether one system's lead over another could be chance: sacreBLEU's paired bootstrap."""

import logging
from collections.abc import Sequence
from typing import cast

from sacrebleu.significance import PairedTest, Result

from tf_mumt.evaluation.scores import metrics

RESAMPLES = 1_000
# sacreBLEU holds every resample's statistics at once, about 80 kB a line.
MOST_LINES = 20_000


def paired_bootstrap(
    baseline: Sequence[str], others: Sequence[Sequence[str]], references: Sequence[str], language: str
) -> list[dict[str, float]]:
    """For each of the others, the p-value of each metric's difference from the baseline."""
    logging.getLogger("sacrebleu").setLevel(logging.WARNING)
    bleu, chrf = metrics(references, language)
    systems = [(str(index), lines) for index, lines in enumerate([baseline, *others])]
    _, results = PairedTest(systems, {"BLEU": bleu, "chrF2": chrf}, [references], "bs", RESAMPLES)()

    def p_values(metric: str) -> list[float]:
        first, *rest = cast(list[Result], results[metric])
        # sacreBLEU gives its smallest p-value, not its largest, to a system that never differs.
        return [1.0 if other.score == first.score else cast(float, other.p_value) for other in rest]

    return [{"bleu_p": a, "chrf_p": b} for a, b in zip(p_values("BLEU"), p_values("chrF2"), strict=True)]
