"""Where sentences end, by rules of punctuation and letter case that name no language."""

import tensorflow as tf

from tf_mumt.export.saved_model.text_ops.strings import BREAK, rewrite
from tf_mumt.text.pieces import PLACEHOLDERS
from tf_mumt.text.spans import PLACEHOLDER

# Until they are numbered, placeholders tell the kind of their span.
ANY_SPAN, PICTURE, SMALL_NUMBER = PLACEHOLDERS[:3]

STOPS = ".!?…؟۔।॥։።፧។။།"
UNSPACED_STOPS = "。！？｡"
_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"']*"""
_STOP = f"[{STOPS}]+(?: »|{_CLOSERS})"
_OPENING = rf"""(?:« |[\p{{Ps}}\p{{Pi}}\p{{Pf}}"'¿¡]|[-–—] )*(?:[\p{{Lu}}\p{{Lt}}\p{{Lo}}]|{PLACEHOLDER})"""
_PICTURES = f"{PICTURE}(?: ?{PICTURE})*"
_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_ABBREVIATION = (
    rf"[\p{{Lu}}\p{{Ll}}]|\p{{Lu}}\p{{Ll}}|[{_CONSONANTS}{_CONSONANTS.upper()}][{_CONSONANTS}]{{1,2}}"
    f"|Prof|Mme|Mlle|Sra|{SMALL_NUMBER}"
)


def mark_lines(texts: tf.Tensor) -> tf.Tensor:
    """BREAK before each run of line feeds that follows text."""
    return rewrite(texts, (f"([^\n{BREAK}])\n", f"\\1{BREAK}\n"))


def mark_sentences(texts: tf.Tensor) -> tf.Tensor:
    """BREAK after each sentence, before the space. Emoji at a sentence's edge count as a sentence."""
    return rewrite(
        texts,
        (f"({_STOP})( {_OPENING})", rf"\1{BREAK}\2"),
        # Text in lower case throughout: a word this long is seldom an abbreviation.
        (r"(\p{Ll}{4}[.!?])( \p{Ll})", rf"\1{BREAK}\2"),
        (rf"((?:^|[ \n.(])(?:{_ABBREVIATION})\.){BREAK}", r"\1"),
        (rf"([{UNSPACED_STOPS}]+[\p{{Pe}}\p{{Pf}}]*)", rf"\1{BREAK}"),
        (f"({_STOP})( ?{PICTURE})", rf"\1{BREAK}\2"),
        (f"(?m)((?:^|{BREAK}) ?{_PICTURES})", rf"\1{BREAK}"),
        (f"(?m)( ?{_PICTURES}{BREAK}?)$", rf"{BREAK}\1"),
    )
