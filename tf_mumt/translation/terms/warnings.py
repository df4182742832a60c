"""What terms change in a draft's warnings."""

from collections.abc import Sequence

from tf_mumt.review.quality.drafts import Draft
from tf_mumt.review.quality.warnings import DraftWarning, Kind
from tf_mumt.text.stand_ins import spelt_out
from tf_mumt.text.word_splitting import fold, split_words
from tf_mumt.translation.terms.glossary import Term

# These say that the model does not know a word or its counterpart, which is no fault where the user gave it.
_OF_THE_LEXICON = (Kind.MISSING, Kind.ADDED, Kind.DOUBTFUL, Kind.UNSEEN)


def with_term_warnings(draft: Draft, terms: Sequence[Term], lacking: Sequence[Term]) -> Draft:
    """`terms` are those of its source."""
    placed = [term for term in terms if term not in lacking]
    sources = {_shown(word) for term in placed for word in split_words(term.source)}
    targets = {_shown(word) for term in placed for target in term.targets for word in split_words(target)}
    warnings = []
    if lacking:
        sides = (
            tuple(spelt_out(term.source) for term in lacking),
            tuple(spelt_out(term.targets[0]) for term in lacking),
        )
        warnings.append(DraftWarning(Kind.TERM, *sides))
    for warning in draft.warnings:
        source_words = tuple(word for word in warning.source_words if _shown(word) not in sources)
        target_words = tuple(word for word in warning.target_words if _shown(word) not in targets)
        if warning.kind not in _OF_THE_LEXICON:
            warnings.append(warning)
        elif source_words or target_words:
            warnings.append(DraftWarning(warning.kind, source_words, target_words))
    return draft._replace(warnings=warnings)


def _shown(word: str) -> str:
    return fold(spelt_out(word))
