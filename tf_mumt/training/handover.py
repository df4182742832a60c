"""A direction's back-translations pass from the phrases to the network as it overtakes them on held-out text."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from tf_mumt.config.train import WITH_LATENTS, Objective
from tf_mumt.evaluation.selection import Evaluation

# chrF, about the chance in a comparison: the network gets 50% when level, and 12% when 4 behind.
SOFTNESS = 2.0

Shares = list[list[float]]  # by source and target: the network's, from 0 to 1


def earned_shares(evaluation: Evaluation, languages: Sequence[str], setbacks: int = 0) -> Shares:
    """EM may be the cause of `setbacks`, evaluations in a row with no gain, so each halves the shares."""
    shares = np.ones((len(languages), len(languages)))
    for each in evaluation.directions:
        if (scores := each.held_out) and scores.network is not None and scores.phrases is not None:
            share = 0 if each.has_failed else expit((scores.network - scores.phrases) / SOFTNESS)
            shares[languages.index(each.source), languages.index(each.target)] = share
    return (shares / 2**setbacks).round(2).tolist()


def step_objectives(weights: Mapping[Objective, float], share: float, step: int) -> dict[Objective, float]:
    """A step's objectives: EM's, or the others. EM gets `share` of its weight, and the synthetic pairs the rest.

    An E-step's time depends little on its rows, so a few whole batches cost less than a part of every batch.
    """
    em = {name: weight for name, weight in weights.items() if name in WITH_LATENTS}
    others = {name: weight for name, weight in weights.items() if name not in em}
    others["lexicon"] = others.get("lexicon", 0) + (1 - share) * sum(em.values())
    total = sum(weights.values())
    rate = share * sum(em.values()) / total
    chosen = em if int((step + 1) * rate) > int(step * rate) else others
    return {name: weight * total / sum(chosen.values()) for name, weight in chosen.items()}
