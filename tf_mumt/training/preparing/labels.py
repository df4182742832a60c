"""Single words and short labels for the network to train on, since corpora have little but whole sentences."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from tf_mumt.languages import Direction
from tf_mumt.smt.back_translation import QUICK
from tf_mumt.smt.system import Rows
from tf_mumt.smt.translator import PhraseTranslator

SHARE = 0.08  # of the synthetic text; about half of what is drawn is kept
MOST_LINES = 20_000  # that labels are taken from
LONGEST_LABEL = 3  # words
CAPITALISED = 1 / 3
_RUN_OF_WORDS = regex.compile(r"(?<![^ ])[\p{L}\p{M}]+(?: [\p{L}\p{M}]+)*(?=[ .,!?]|$)")
_IDEOGRAPHS = regex.compile(r"\p{Han}{2}")


def label_pairs(
    phrases: PhraseTranslator,
    direction: Direction,
    lines: Sequence[str],
    characters: int,
    rng: np.random.Generator,
) -> Rows:
    """Stretches of the target's real `lines`, each after its back-translation, in proportion to `characters`."""
    counts = _stretches(lines[:MOST_LINES])
    labels = [label for label, count in counts.items() if count > 1]
    if not labels:
        return []
    odds = np.array([counts[label] ** 0.5 / (label.count(" ") + 1) ** 2 for label in labels])
    odds /= odds.sum()
    wanted = min(int(SHARE * characters / (odds @ list(map(len, labels)))), 4 * len(labels))
    drawn = [labels[index] for index in rng.choice(len(labels), wanted, p=odds).tolist()]
    distinct = list(dict.fromkeys(drawn))
    made = _translated(phrases, direction[::-1], distinct)
    # With no context the phrases often err, so only what comes back as it went is kept.
    sources = {
        label: source
        for label, source, back in zip(distinct, made, _translated(phrases, direction, made), strict=True)
        if back.lower() == label.lower()
    }
    return [
        (_capitalised(sources[label]), _capitalised(label))
        if chance < CAPITALISED
        else (sources[label], label)
        for label, chance in zip(drawn, rng.random(wanted), strict=True)
        if sources.get(label)
    ]


def _stretches(lines: Sequence[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in lines:
        counts.update(_IDEOGRAPHS.findall(line))
        for run in _RUN_OF_WORDS.finditer(line):
            words = run[0].split(" ")[run.start() == 0 :]  # a line's first word does not show its usual case
            counts.update(
                " ".join(words[start:end])
                for end in range(1, len(words) + 1)
                # A short word mostly belongs with the next, so no longer label ends in one.
                for start in range(max(end - (LONGEST_LABEL if len(words[end - 1]) > 3 else 1), 0), end)
            )
    return counts


def _translated(phrases: PhraseTranslator, direction: Direction, labels: Sequence[str]) -> list[str]:
    """From a small letter, the phrases give each word its usual case."""
    return phrases.translate([label[:1].lower()[:1] + label[1:] for label in labels], *direction, QUICK)


def _capitalised(text: str) -> str:
    return text[0].title() + text[1:]
