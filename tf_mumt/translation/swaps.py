"""Text that was given as one language, and is plainly in its counterpart."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from tf_mumt.errors import MumtError
from tf_mumt.results import PHRASES, Identification
from tf_mumt.runs.translation_memory import Correction

# Texts are judged in passages, since a heading or an entry of a word list is too short to tell.
PASSAGES, TEXTS_A_PASSAGE, CHARACTERS_A_TEXT = 8, 16, 200
FEWEST_LETTERS = 12  # of a passage
PLAIN_SHARE = 0.8  # of the passages


class Identifier(Protocol):
    languages: tuple[str, ...]

    @property
    def engines(self) -> tuple[str, ...]: ...

    def identify(self, texts: Sequence[str], to: str | None = None) -> list[Identification | None]: ...


def refuse_swapped(
    translator: Identifier, sides: Mapping[tuple[str, str], Sequence[str]], file: Path | None = None
) -> None:
    """`sides` has texts by their stated language and its counterpart: a source alone, or both columns of `file`."""
    is_alone = len(sides) == 1
    if not all(is_plainly_in(translator, texts, other, is_alone) for (_, other), texts in sides.items()):
        return
    stated, found = next(iter(sides))
    if not is_alone:
        raise MumtError(
            f"{file} has its languages swapped: what it gives as {stated} is in {found}, and the other way round. "
            "Swap the columns, or their names.",
            file=file,
        )
    raise swapped(stated, found, file)


def swapped(stated: str, found: str, file: Path | None = None) -> MumtError:
    return MumtError(
        f"{file or 'The text'} is in {found}, but was to be translated from {stated} into {found}. "
        "Swap the two languages, or leave out the source's.",
        file=file,
    )


def refuse_swapped_corrections(translator: Identifier, corrections: Sequence[Correction], file: Path) -> None:
    """A sheet that does not name its sources' language is judged by the others of the model."""
    for source, target in dict.fromkeys(each[:2] for each in corrections):
        texts, translations = zip(
            *(each[2:] for each in corrections if each[:2] == (source, target)), strict=True
        )
        for tag in [source] if source else set(translator.languages) - {target}:
            refuse_swapped(translator, {(tag, target): texts, (target, tag): translations}, file)


def is_plainly_in(
    translator: Identifier, texts: Sequence[str], language: str, without_names: bool = False
) -> bool:
    """False where the model cannot tell."""
    if not (passages := passages_of(texts, without_names)) or PHRASES not in translator.engines:
        return False
    try:
        return are_mostly(translator.identify(passages, to=language), language)
    except MumtError:
        return False


def passages_of(texts: Sequence[str], without_names: bool) -> list[str]:
    """Names stand in text of any language, and alone they prove nothing."""
    spread = texts[:: max(1, len(texts) // (PASSAGES * TEXTS_A_PASSAGE))]
    sample = [" ".join(text[:CHARACTERS_A_TEXT].split()) for text in spread]
    if without_names:
        sample = [" ".join(word for word in text.split() if word == word.lower()) for text in sample]
    starts = range(0, len(sample), TEXTS_A_PASSAGE)
    passages = [" ".join(sample[start : start + TEXTS_A_PASSAGE]) for start in starts]
    return [text for text in passages if sum(map(str.isalpha, text)) >= FEWEST_LETTERS]


def are_mostly(found: Sequence[Identification | None], language: str) -> bool:
    """Of passages that were identified as sources for `language`, which they get only on clear evidence."""
    return sum(each is not None and each.language == language for each in found) >= PLAIN_SHARE * len(found)
