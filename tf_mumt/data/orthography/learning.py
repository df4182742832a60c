"""A language's whole orthography, and what the config says in its place."""

from collections import Counter
from collections.abc import Sequence

import regex

from tf_mumt.config.settings import Config
from tf_mumt.data.corpus import Corpus
from tf_mumt.data.orthography.conventions import conventions
from tf_mumt.data.orthography.letters import Spellings, in_names
from tf_mumt.errors import ConfigError
from tf_mumt.text.orthography import ANY_LETTER, Orthography, Places
from tf_mumt.text.stand_ins import APOSTROPHES, MARKS

MOST_LINES = 30_000  # of a corpus


def learn_orthographies(config: Config, corpora: Sequence[Corpus]) -> dict[str, Orthography]:
    found = {}
    for tag in config.languages:
        pairs = [
            (row[side], row[1 - side])
            for corpus in corpora
            if tag in corpus.languages and len(corpus.languages) > 1 and not corpus.synthetic
            for side in [corpus.languages.index(tag)]
            for row in _spread(corpus)
        ]
        found[tag] = overruled(learn_orthography(tag, own_lines(tag, corpora), pairs), config, tag)
    return found


def own_lines(tag: str, corpora: Sequence[Corpus]) -> list[str]:
    """What people wrote, or else what a machine made."""
    having = [corpus for corpus in corpora if tag in corpus.languages]
    return [
        row[corpus.languages.index(tag)]
        for corpus in [each for each in having if each.synthetic != tag] or having
        for row in _spread(corpus)
    ]


def learn_orthography(tag: str, lines: Sequence[str], pairs: Sequence[tuple[str, str]] = ()) -> Orthography:
    """`pairs` are lines of its own, each with a translation."""
    paired = [line for line, _ in pairs]
    # Output is a translation, so the usual one is that of the translations.
    translated = Counter(regex.findall(rf"\w([{APOSTROPHES}])\w", "\n".join(paired)))
    apostrophes = "".join(sorted(Spellings(lines).apostrophes(), key=lambda mark: -translated[mark]))
    folding = str.maketrans(dict.fromkeys(apostrophes, apostrophes[:1]))
    spellings = Spellings(line.translate(folding) for line in lines)
    letters = spellings.letters()
    return Orthography(
        letters=letters,
        in_names=in_names("".join(letters), pairs) if letters else {},
        apostrophes=apostrophes,
        clitics=tuple(clitic for mark in letters for clitic in spellings.clitics(mark)),
        **conventions(tag, lines, paired, "".join(mark for mark in letters if letters[mark].first)),
    )


def overruled(learnt: Orthography, config: Config, tag: str) -> Orthography:
    """A letter that was not learnt counts anywhere in a word, but not last if it can end a clause."""
    if tag not in config.data.orthography:
        return learnt
    given, setting = config.data.orthography[tag].model_dump(exclude_none=True), f"data.orthography.{tag}"
    if "letters" in given:
        marks = [mark for mark in given["letters"] if mark in MARKS or not regex.match(r"[\pL\pM\s]", mark)]
        if unfit := [mark for mark in marks if mark not in MARKS]:
            raise ConfigError(
                f"{setting}.letters has {unfit[0]}, which cannot be a letter. These can: {' '.join(MARKS)}",
                f"{setting}.letters",
            )
        given["letters"] = {
            mark: learnt.letters.get(mark)
            or Places(first=True, inside=True, last_after="" if mark in "!?:;" else ANY_LETTER)
            for mark in marks
        }
    if given.get("decimal") == "":
        given["thousands"] = ""
    elif given.get("decimal") == learnt.thousands or given.get("thousands") == learnt.decimal:
        given = {"decimal": learnt.thousands, "thousands": learnt.decimal} | given
    found = learnt.model_copy(update=given)
    if (found.decimal or found.thousands) and len({found.decimal, found.thousands} - {""}) < 2:
        raise ConfigError(f"{setting} needs a decimal and a thousands that differ. Give both.", setting)
    return found


def _spread(corpus: Corpus) -> list[tuple[str, ...]]:
    return corpus.sample[:: len(corpus.sample) // MOST_LINES + 1]
