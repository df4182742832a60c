"""BLEU and chrF, as the `sacrebleu` command computes them."""

from collections.abc import Sequence
from typing import NamedTuple

import regex
from sacrebleu.metrics import BLEU, CHRF

from tf_mumt.languages import canonical

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_HAN = regex.compile(r"\p{Han}")
_LETTER = regex.compile(r"[\p{L}\p{M}]")


class Scores(NamedTuple):
    bleu: float
    chrf: float
    signature: str


def bleu_tokenizer(references: Sequence[str], language: str) -> str:
    """sacreBLEU's name for it. Any tag can name a language, so the references' script decides."""
    text = "".join(references[:: max(1, len(references) // 200)])
    letters, unspaced, han = (len(pattern.findall(text)) for pattern in (_LETTER, _UNSPACED, _HAN))
    if 3 * unspaced <= letters:
        return "13a"
    # Japanese has its own tokenizer in sacreBLEU, but that needs MeCab and a dictionary.
    return "zh" if han > 0.9 * unspaced and canonical(language).split("-")[0] != "ja" else "char"


def metrics(references: Sequence[str], language: str) -> tuple[BLEU, CHRF]:
    # force: no warning about text that looks tokenized.
    return BLEU(tokenize=bleu_tokenizer(references, language), force=True), CHRF()


def score(hypotheses: Sequence[str], references: Sequence[str], language: str) -> Scores:
    if len(hypotheses) != len(references) or not references:
        raise ValueError(f"Cannot score {len(hypotheses)} translations against {len(references)} references.")
    bleu, chrf = metrics(references, language)
    return Scores(
        bleu.corpus_score(hypotheses, [references]).score,
        chrf.corpus_score(hypotheses, [references]).score,
        f"BLEU|{bleu.get_signature()} chrF2|{chrf.get_signature()}",
    )
