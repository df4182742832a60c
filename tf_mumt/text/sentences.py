"""Where sentences end, by rules of punctuation and letter case. In doubt they stay joined."""

import re

from tf_mumt.text.normalizing import SPACE_RULES, normalize_lines
from tf_mumt.text.rewriting import APART, BREAK, rewrite
from tf_mumt.text.spans import (
    MARKED_NUMBERS,
    PICTURE,
    PLACEHOLDER,
    SMALL_NUMBER,
    mask_spans,
    replace_placeholders,
)
from tf_mumt.text.stand_ins import STAND_IN, TYPED_STOP

STOPS = ".!?…؟۔।॥։።፧។။།܁܂߹᙮᠃᠉᱾᱿꓿꘎꘏꛳꛷꯫"
UNSPACED_STOPS = "。！？｡"
_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"']*"""
_OPENERS = r"""(?:« |[\p{Ps}\p{Pi}\p{Pf}"'¿¡]|[-–—] )*"""
_STOP = f"[{STOPS}]+(?: »|{_CLOSERS})"
_OPENING = rf"{_OPENERS}(?:[\p{{Lu}}\p{{Lt}}\p{{Lo}}]|{PLACEHOLDER}|{STAND_IN})"
_PICTURES = f"{PICTURE}(?: ?{PICTURE})*"
_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_VOWELS = "aeiouyà-åè-ïò-öø-ýāăąēėęěīįıōőūůűųαεηιουωά-ίό-ώаеиоуыэюяёєії"
_ABBREVIATION = (
    rf"[\p{{Lu}}\p{{Ll}}]|\p{{Lu}}\p{{Ll}}|[{_CONSONANTS}{_CONSONANTS.upper()}][{_CONSONANTS}]{{1,2}}"
    f"|(?i:Prof|Mme|Mlle|Sra)|MRS?|DR|[{SMALL_NUMBER}{''.join(MARKED_NUMBERS)}]"
)

# For normalised text with its spans masked. They put BREAK after each sentence, before the space.
SENTENCE_RULES = (
    (f"({_STOP})( {_OPENING})", rf"\1{BREAK}\2"),
    # Text in lower case throughout: a word this long is seldom an abbreviation.
    (rf"(\p{{Ll}}{{4}}[.!?]|{TYPED_STOP})( \p{{Ll}})", rf"\1{BREAK}\2"),
    # A missing space, as in "runs.A woman", but not within a name such as java.lang.String.
    (r"(\pL\p{Ll}[.!?])(\p{Lu}\p{Ll}*[ ,'’])", rf"\1{BREAK}\2"),
    (rf"([\pL\pM]{{2}}[{STOPS.replace('.', '').replace('…', '')}]+)(\pL)", rf"\1{BREAK}\2"),
    (rf"(\.\pL+\.){BREAK}(\pL)", r"\1\2"),
    # Two letters that open a sentence and end in a vowel are a word, as in "Ja.", unless a number follows.
    (rf"(?m)((?:^|{BREAK} ?){_OPENERS}\p{{Lu}}[{_VOWELS}])\.", rf"\1{APART}."),
    (rf"(?m)((?:^|[ .(])(?:{_ABBREVIATION})\.){BREAK}", r"\1"),
    (rf"{APART}\.{BREAK}( {PLACEHOLDER})", r".\1"),
    (APART, ""),
    (rf"([{UNSPACED_STOPS}]+[\p{{Pe}}\p{{Pf}}]*)", rf"\1{BREAK}"),
    # Emoji at a sentence's edge count as a sentence.
    (f"({_STOP})( ?{PICTURE})", rf"\1{BREAK}\2"),
    (f"(?m)((?:^|{BREAK}) ?{_PICTURES})", rf"\1{BREAK}"),
    (f"(?m)( ?{_PICTURES}{BREAK}?)$", rf"{BREAK}\1"),
    (f"(?m)^{BREAK}+", ""),
)
# For text whose orthography is not known. Within a word ! may be a click, and a line that ends in a typed stop
# may have more.
_TYPED = r"(?:::|፡፡|\|)"
ENDS_TYPED = rf"(?s).*{_TYPED}\s*"
UNREAD_RULES = (*SENTENCE_RULES, (rf"!{BREAK}(\p{{Ll}})", r"!\1"))
TYPED_RULE = (f"({_TYPED})( )", rf"\1{BREAK}\2")


def split_sentences(paragraph: str) -> list[str]:
    """Normalised, and split as for translation. At least one text, so that an empty paragraph is counted."""
    masked, spans = mask_spans(normalize_lines([paragraph])[0])
    typed = [TYPED_RULE] if re.fullmatch(ENDS_TYPED, masked) else []
    (marked,) = rewrite([masked], *SPACE_RULES, *UNREAD_RULES, *typed)
    parts = replace_placeholders(marked.replace("\n", BREAK), spans).split(BREAK)
    return [sentence for part in parts if (sentence := part.strip())] or [""]
