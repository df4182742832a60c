"""The steps of this package for lists of Python's strings. Each passes over the texts that do not need it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tf_mumt.formatting import casing, extraction, placement
from tf_mumt.formatting.names import NameScreen, mask_names, restore_names
from tf_mumt.formatting.operations import TEXT, Ragged
from tf_mumt.formatting.origins import Translated, character_origins
from tf_mumt.results import Candidate
from tf_mumt.text.markup import SIGN_OF_MARKUP
from tf_mumt.text.normalizing import normalize_lines
from tf_mumt.text.rewriting import compiled
from tf_mumt.text.segments import PLAIN, SAYS_SOMETHING, Segment, has_letter
from tf_mumt.text.vocabulary import Vocabulary


class Marked(NamedTuple):
    rows: list[int]  # the texts that `markup` is from
    markup: extraction.Markup


def take_out(texts: Sequence[str]) -> tuple[list[str], Marked | None]:
    """The plain texts, normalised, and their markup if they have any."""
    plain, search = normalize_lines(texts), compiled(SIGN_OF_MARKUP).search
    if not (rows := [row for row, text in enumerate(texts) if search(text.encode())]):
        return plain, None
    stripped, markup = extraction.take_out(TEXT, TEXT.strings([texts[row] for row in rows]))
    return _replaced(plain, rows, stripped), Marked(rows, markup) if len(markup.texts) else None


def put_back(
    marked: Marked,
    plain: Sequence[str],
    translations: Sequence[str],
    segments: Sequence[Segment],
    candidates: Sequence[Candidate],
) -> list[str]:
    """`candidates` has one for each segment."""
    sources, targets = (TEXT.strings([side[row] for row in marked.rows]) for side in (plain, translations))
    origins = origins_of(segments, candidates, marked.rows)
    done = placement.put_back(TEXT, marked.markup, sources, targets, origins)
    return _replaced(translations, marked.rows, done)


def origins_of(segments: Sequence[Segment], candidates: Sequence[Candidate], rows: Sequence[int]) -> Ragged:
    """`character_origins`, for the texts in `rows`."""
    numbers = {row: number for number, row in enumerate(rows)}
    own = [each for each in zip(segments, candidates, strict=True) if each[0].row in numbers]
    spans = [(span, index) for index, (segment, _) in enumerate(own) for span in segment.spans]
    translated = Translated(
        TEXT.strings([segment.text for segment, _ in own]),
        TEXT.strings([candidate.text for _, candidate in own]),
        Ragged.of([candidate.links for _, candidate in own]),
        Ragged(TEXT.strings([span for span, _ in spans]), TEXT.integers([index for _, index in spans])),
        TEXT.integers([segment.case for segment, _ in own]),
        TEXT.integers([numbers[segment.row] for segment, _ in own]),
    )
    return character_origins(TEXT, translated)


def to_plain_case(vocabulary: Vocabulary, sentences: Sequence[str]) -> tuple[list[str], list[int]]:
    maybe_cased = np.any([TEXT.matches(sentences, each) for each in casing.MAYBE_CASED], 0)
    if not (rows := np.flatnonzero(maybe_cased).tolist()):
        return list(sentences), [PLAIN] * len(sentences)
    cases = np.full(len(sentences), PLAIN)
    chosen = TEXT.strings([sentences[row] for row in rows])
    plain, cases[rows] = casing.to_plain_case(TEXT, chosen, lambda words: Ragged.of(vocabulary.encode(words)))
    return _replaced(sentences, rows, plain), cases.tolist()


def to_case(translations: Sequence[str], cases: Sequence[int], dotted_i: bool) -> list[str]:
    if not (rows := [row for row, case in enumerate(cases) if case != PLAIN]):
        return list(translations)
    chosen = TEXT.strings([translations[row] for row in rows])
    return _replaced(translations, rows, casing.to_case(TEXT, chosen, TEXT.integers(cases)[rows], dotted_i))


def around_network(
    screen: NameScreen, segments: Sequence[str], search: Callable[[list[str]], list[list[Candidate]]]
) -> list[list[Candidate]]:
    """What `search` finds, with the segments' names kept from it, and never nothing."""
    if not segments:
        return []
    masked = list(segments)
    if rows := [row for row, segment in enumerate(segments) if screen.may_have_names(segment)]:
        chosen, names = mask_names(TEXT, TEXT.strings([segments[row] for row in rows]), screen.known)
        masked = _replaced(segments, rows, chosen)
    found = [
        [each if _says_something(each.text) else each._replace(text=line, links=()) for each in own]
        for line, own in zip(masked, search(masked), strict=True)
    ]
    named = [(number, row) for number, row in enumerate(rows) if masked[row] != segments[row]]
    if places := [(number, row, rank) for number, row in named for rank in range(len(found[row]))]:
        texts = TEXT.strings([found[row][rank].text for _, row, rank in places])
        texts = restore_names(TEXT, texts, TEXT.integers(places)[:, 0], names)
        for (_, row, rank), text in zip(places, texts, strict=True):
            found[row][rank] = found[row][rank]._replace(text=text, links=())
    return found


def _says_something(text: str) -> bool:
    return has_letter(text) or bool(compiled(SAYS_SOMETHING).fullmatch(text.encode()))


def _replaced(texts: Sequence[str], rows: Sequence[int], updates: Sequence[str]) -> list[str]:
    return TEXT.scatter(TEXT.strings(texts), rows, updates).tolist()
