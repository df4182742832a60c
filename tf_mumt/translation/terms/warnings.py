"""What terms change in a draft's warnings."""

from collections.abc import Sequence

from tf_mumt.review.quality.drafts import Draft
from tf_mumt.review.quality.warnings import DraftWarning, Kind
from tf_mumt.text.word_splitting import fold, split_words
from tf_mumt.translation.terms.glossary import Term
from tf_mumt.translation.terms.placing import unplaced

# These say that the model does not know a word or its counterpart, which is no fault where the user gave it.
_OF_THE_LEXICON = (Kind.MISSING, Kind.ADDED, Kind.DOUBTFUL, Kind.UNSEEN)


def with_term_warnings(draft: Draft, terms: Sequence[Term]) -> Draft:
    """`terms` are those of its source."""
    lacking = unplaced(terms, draft.text)
    placed = [term for term in terms if term not in lacking]
    sources = {fold(word) for term in placed for word in split_words(term.source)}
    targets = {fold(word) for term in placed for target in term.targets for word in split_words(target)}
    warnings = []
    if lacking:
        sides = tuple(term.source for term in lacking), tuple(term.targets[0] for term in lacking)
        warnings.append(DraftWarning(Kind.TERM, *sides))
    for kind, source_words, target_words in draft.warnings:
        left = (
            tuple(word for word in source_words if fold(word) not in sources),
            tuple(word for word in target_words if fold(word) not in targets),
        )
        if kind not in _OF_THE_LEXICON:
            warnings.append(DraftWarning(kind, source_words, target_words))
        elif any(left):
            warnings.append(DraftWarning(kind, *left))
    return draft._replace(warnings=warnings)
