"""What this data lacks, and what more of each kind gave in the runs of docs/results.md.

The figures are chrF, rounded, and a test holds them to that page. They tell what happened to other
languages, and promise nothing.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence, Sized
from operator import attrgetter
from statistics import median

from tf_mumt.data.corpus import Corpus
from tf_mumt.data.readers.formats import CATALOGUES, LEXICONS, SCRIPTURE
from tf_mumt.data.readers.sources import Source

LEAST_TUNING_PAIRS = 50  # as the phrase-based translator has it
_FEW_CHARACTERS = 350_000
_MANY_PAIRS = 100_000
_NARROW = dict.fromkeys(SCRIPTURE, "Scripture") | dict.fromkeys(CATALOGUES, "software messages")

_FEW_PAIRS_GAVE = "4,000 pairs of Luganda news and 11,000 more lines gave about 43 chrF (copying gives 24)"
_MANY_PAIRS_GAVE = "147,000 pairs of Upper Sorbian gave about 71 chrF"
_RELATIVE_GAVE = (
    "with only a relative's pairs, Lower Sorbian (75,000 lines of its own) reached about 51 chrF and Ukrainian "
    "(28,000 lines) about 41"
)
_TEXT_ALONE_GAVE = "87,000 image captions a side gave about 55 chrF"
_OTHER_SUBJECT_GAVE = "14,000 pairs of Guarani gave only about 27 chrF on speech, which they are unlike"

Pair = tuple[str, str]


def advise(
    languages: Sequence[str],
    corpora: Sequence[Corpus],
    word_lists: Collection[Pair],
    validation: Mapping[Pair, Sized],
    sources: Sequence[Source],
) -> Iterator[str]:
    """The likeliest gain first."""
    real = [corpus for corpus in corpora if len(corpus.languages) == 2 and not corpus.synthetic]
    sentences = [corpus for corpus in real if not _is_word_list(corpus)]
    by_size = sorted(sentences, key=attrgetter("characters"), reverse=True)
    best = {tag: next((each for each in by_size if tag in each.languages), None) for tag in languages}
    yield from _unused_halves(sources)
    for corpus in real:
        if corpus not in sentences and corpus.languages not in word_lists:
            yield f"{corpus.name} is mostly single words. Name it under data.dictionaries, so that they are followed."
    if unpaired := [tag for tag in languages if not best[tag]]:
        yield from _without_pairs(unpaired, sentences)
    largest = [corpus for corpus in sentences if any(corpus is each for each in best.values())]
    yield from _more_pairs(largest)
    for corpus in largest:
        yield from _narrow_subject(corpus)
    directions = [*word_lists, *(corpus.languages for corpus in real if corpus not in sentences)]
    listed = {tag for direction in directions for tag in direction}
    scarce = [tag for tag, corpus in best.items() if not corpus or corpus.characters < _FEW_CHARACTERS]
    if unlisted := [tag for tag in scarce if tag not in listed]:
        yield (
            f"There is no word list for {', '.join(unlisted)}. With few pairs or none, colours, numbers and other "
            "words of one kind get swapped, and a listed translation overrules that. Give one as data.dictionaries."
        )
    with_text = {corpus.languages[0] for corpus in corpora if len(corpus.languages) == 1}
    if only_pairs := [tag for tag in scarce if tag not in with_text]:
        yield (
            f"There is no text in {', '.join(only_pairs)} beyond the pairs. Only word forms that the text has are "
            "ever written, so add what you have under data.monolingual."
        )
    if not any(len(rows) >= LEAST_TUNING_PAIRS for rows in validation.values()):
        yield (
            f"There are under {LEAST_TUNING_PAIRS} validation pairs. A few hundred, like the text that you will "
            "translate, show how good the model is on it. They add little: tuning gave under 1 chrF."
        )


def _unused_halves(sources: Sequence[Source]) -> Iterator[str]:
    """A dictionary gives words or sentences, by where the config names it."""
    files = [(each.setting, file) for each in sources for file in each.inputs if file.format in LEXICONS]
    as_words = {file.path for setting, file in files if setting.startswith("data.dictionaries")}
    as_pairs = {file.path for setting, file in files if not setting.startswith("data.dictionaries")}
    for file in {file.path: file for _, file in files}.values():
        if file.path not in as_words:
            yield f"Only the examples of {file.path.name} are read. Name it under data.dictionaries too, for its words."
        elif file.path not in as_pairs and file.counts["examples"]:
            yield (
                f"{file.path.name} has {file.counts['examples']:,} example sentences that go unused. "
                "Name it under data.parallel too."
            )


def _without_pairs(unpaired: Sequence[str], paired: Sequence[Corpus]) -> Iterator[str]:
    names = ", ".join(unpaired)
    yield (
        f"There are no sentence pairs for {names}. Text alone works only if the languages' texts are large and on "
        f"the same subjects: {_TEXT_ALONE_GAVE}. Pairs are the surest help: {_FEW_PAIRS_GAVE}."
    )
    if others := sorted({tag for corpus in paired for tag in corpus.languages}):
        yield f"If {' or '.join(others)} is a close relative of {names}, its pairs serve too: {_RELATIVE_GAVE}."
    else:
        yield f"If a close relative has pairs, add it to `languages`: {_RELATIVE_GAVE}."


def _more_pairs(corpora: Sequence[Corpus]) -> Iterator[str]:
    if few := [corpus for corpus in corpora if corpus.kept < _MANY_PAIRS]:
        sizes = ", ".join(f"{corpus.name} has {corpus.kept:,}" for corpus in few)
        yield f"More pairs are likely to help most ({sizes}): {_FEW_PAIRS_GAVE}; {_MANY_PAIRS_GAVE}."
    if scarce := [corpus.name for corpus in few if corpus.characters < _FEW_CHARACTERS]:
        yield (
            f"The pairs of {', '.join(scarce)} are under {_FEW_CHARACTERS:,} characters. If a close relative has "
            f"several times as many, add it to `languages`: {_RELATIVE_GAVE}."
        )


def _narrow_subject(corpus: Corpus) -> Iterator[str]:
    for subject in dict.fromkeys(_NARROW.values()):
        parts = corpus.contributions.items()
        kept = sum(part.kept for source, part in parts if _NARROW.get(source.inputs[0].format) == subject)
        if 4 * kept > 3 * corpus.kept:
            yield (
                f"{kept / corpus.kept:.0%} of {corpus.name} is {subject}. To translate anything else, add pairs of "
                f"that kind: {_OTHER_SUBJECT_GAVE}."
            )


def _is_word_list(corpus: Corpus) -> bool:
    words = (max(len(text.split()) for text in row) for row in corpus.sample[:2000])
    return corpus.characters < 30 * corpus.kept and median(words) < 2
