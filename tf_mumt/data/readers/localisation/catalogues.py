"""PO and XLIFF: each finished translation is a pair."""

from collections.abc import Iterator

from tf_mumt.data.readers.corpus_file import CorpusFile
from tf_mumt.data.readers.labels import Labels, fold, listed
from tf_mumt.data.readers.rows import Record
from tf_mumt.documents.messages import Pair

SIDES = ("source", "target")
_SIDE_OF = {"source": 0, "msgid": 0, "1": 0, "target": 1, "msgstr": 1, "2": 1}


def read_catalogue(file: CorpusFile, labels: Labels) -> Iterator[Record]:
    """A project has many catalogues, so one that gives nothing is noted, not refused."""
    messages = finished_messages(file)
    sides = {codes: _sides(file, labels, codes) for codes in dict.fromkeys(map(codes_of, messages))}
    if not messages:
        file.note("it has no finished translation")
    for codes, positions in sides.items():
        if len(positions) == 2:
            source, target = sorted(positions, key=positions.__getitem__)
            overruled = codes[1] and not Labels([target]).count(codes[1:])
            aside = f", though it says {codes[1]!r}" if overruled else ""
            file.note(f"from {source} into {target}{aside}")
        else:
            file.note(
                f"its languages ({listed(code or 'unnamed' for code in codes)}) are not {labels.wanted}. To say "
                "which they are, set `columns: [SOURCE, TARGET]` beside its path"
            )
    for message in messages:
        if len(positions := sides[codes_of(message)]) == 2:
            yield message.line, {tag: (message.source, message.target)[at] for tag, at in positions.items()}


def finished_messages(file: CorpusFile) -> list[Pair]:
    if file.format == "po":
        from tf_mumt.documents.formats.po import read_pairs
    else:
        from tf_mumt.documents.formats.xliff import read_pairs
    return read_pairs(file.document())


def codes_of(message: Pair) -> tuple[str, str]:
    """gettext's messages are English by convention, and its sr_RS@latin is a kind of sr-RS."""
    target = (message.target_language or "").partition("@")[0].partition(".")[0]
    return message.source_language or "en", target


def _sides(file: CorpusFile, labels: Labels, codes: tuple[str, str]) -> dict[str, int]:
    """`columns` gives each language its side, or the file's code for it."""
    if not labels.columns:
        named = labels.positions(codes, file.path, 1) if labels.count(codes) == 2 else {}
        return named if len(set(named.values())) == 2 else {}
    known = {fold(code): at for at, code in enumerate(codes)} | _SIDE_OF
    sides = {tag: known[fold(name)] for tag, name in labels.columns.items() if fold(name) in known}
    if len(labels.columns) == 2 and list(sides.values()) == [1]:  # the other can only be the source
        sides = dict.fromkeys(labels.columns, 0) | sides
    if sorted(sides.values()) != [0, 1]:
        return {}
    source, target = sorted(sides, key=sides.__getitem__)
    if Labels([source, target]).count(codes[1:]) and not Labels([target]).count(codes[1:]):
        raise file.error(
            f"says that its translations are into {codes[1]}, but `columns` makes that the source. "
            f"Give the source first, as in `columns: [{target}, {source}]`."
        )
    return sides
