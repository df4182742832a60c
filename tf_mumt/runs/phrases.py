"""The phrase-based translator as members of a zip archive, with no pickle.

Large arrays are packed, and mapped into memory. Small ones are compressed. Those that follow from the spellings
are left out, and made when their language or table is first used.
"""

import json
import math
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from tf_mumt.errors import refuse_later_format
from tf_mumt.files.archive import write_arrays
from tf_mumt.files.atomic import atomic_file
from tf_mumt.languages import Direction
from tf_mumt.runs.migrate.phrases import upgraded_part
from tf_mumt.runs.parts import OnDemand, Read, Store, refusing_damage
from tf_mumt.smt.decoder.packed_tables import PACKINGS, packed
from tf_mumt.smt.decoder.packing import HighBits
from tf_mumt.smt.decoder.tables import Alphabet, LanguageModels, NGrams, PhraseTable, Vocabulary
from tf_mumt.smt.decoder.tokenizer import word_table
from tf_mumt.smt.decoder.unseen_words import affix_table
from tf_mumt.smt.translator import PhraseTranslator

PHRASES_FORMAT = 2
_AFFIXES = ("affix_keys", "affix_words")
_SMALL = ("symbols", "gains", "penalties", "identical", "is_part")


def save_phrases(phrases: PhraseTranslator, path: Path) -> None:
    with atomic_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        write_phrases(phrases, archive)


def write_phrases(phrases: PhraseTranslator, archive: zipfile.ZipFile, prefix: str = "") -> None:
    """As members whose names start with `prefix`."""

    def write(name: str, part: Any, left_out: tuple[str, ...] = (), compressed: bool = False) -> None:
        for field, values in part._asdict().items():
            if field not in left_out:
                arrays = dict(_members(f"{prefix}{name}/{field}", values))
                write_arrays(archive, arrays, compressed or field in _SMALL)

    record = {
        "format": PHRASES_FORMAT,
        "languages": phrases.languages,
        "routes": list(phrases.routes.values()),
        "first_rare": [[*direction, word] for direction, word in phrases.first_rare.items()],
        "withholds_text": phrases.withholds_text,
        "barred": phrases.barred,
    }
    write_arrays(archive, {f"{prefix}record": np.frombuffer(json.dumps(record).encode(), np.uint8)})
    write_arrays(archive, {f"{prefix}likelihoods": phrases.likelihoods}, compressed=True)
    write("letters", phrases.letters, compressed=True)
    for tag, vocabulary in phrases.vocabularies.items():
        letters = vocabulary.letters.astype(np.min_scalar_type(vocabulary.letters.max()))
        write(f"vocabulary/{tag}", vocabulary._replace(letters=letters), ("keys", "ids"), compressed=True)
        for name, model in phrases.models[tag]._asdict().items():
            write(f"model/{tag}/{name}", model)
    for (source, target), table in phrases.tables.items():
        write(f"table/{source}/{target}", packed(table), _AFFIXES)


def load_phrases(path: Path, prefix: str = "", resident_bytes: float = math.inf) -> PhraseTranslator:
    """From any archive that `write_phrases` wrote to. Damage to a language or table shows when that is first used.

    Once the parts in use pass `resident_bytes`, the pages of the longest unused are given back.
    """

    def part(name: str, build: Callable[[Read], Any]) -> Any:
        return store.part(prefix + name, lambda read: build(upgraded_part(read, record["format"])))

    def vocabulary(tag: str) -> Vocabulary:
        return part(f"vocabulary/{tag}", partial(_vocabulary, letters))

    def models(tag: str) -> LanguageModels:
        return LanguageModels(
            *(part(f"model/{tag}/{name}", partial(_built, NGrams)) for name in LanguageModels._fields)
        )

    def table(direction: Direction) -> PhraseTable:
        name = "table/{}/{}".format(*direction)
        return part(name, lambda read: _table(letters, vocabulary(direction[0]), read))

    with refusing_damage(path):
        store = Store(path, resident_bytes)
        record = json.loads(store.archive.copied(f"{prefix}record").tobytes())
        refuse_later_format(path, record["format"], PHRASES_FORMAT)
        tags, routes = record["languages"], {(route[0], route[-1]): route for route in record["routes"]}
        letters = _built(Alphabet, store.archive.copied, f"{prefix}letters/")
        return PhraseTranslator(
            letters,
            OnDemand(tags, vocabulary),
            OnDemand(tags, models),
            store.archive.copied(f"{prefix}likelihoods"),
            OnDemand([direction for direction, route in routes.items() if len(route) == 2], table),
            routes,
            {(source, target): int(word) for source, target, word in record.get("first_rare", ())},
            bool(record.get("withholds_text")),
            record.get("barred", ()),
        )


def _members(name: str, values: Any) -> Iterator[tuple[str, np.ndarray]]:
    """Of an array, or of a named tuple of arrays and further ones."""
    if isinstance(values, tuple):
        for field, each in values._asdict().items():  # type: ignore[attr-defined]
            yield from _members(f"{name}/{field}", each)
    else:
        yield name, values


def _built(kind: Any, read: Read, prefix: str = "") -> Any:
    """The reverse of `_members`."""
    return kind(
        *(
            read(prefix + field) if own is Any else _built(own, read, f"{prefix}{field}/")
            for field, own in get_type_hints(kind).items()
        )
    )


def _table(letters: Alphabet, source: Vocabulary, read: Read) -> PhraseTable:
    def column(field: str) -> Any:
        try:
            return read(field)
        except KeyError:  # it is packed
            return _built({**PACKINGS, "keys": HighBits}[field], read, f"{field}/")

    columns = {field: column(field) for field in PhraseTable._fields if field not in _AFFIXES}
    affixes = affix_table(letters, source, columns["identical"], columns["is_part"])
    return PhraseTable(**columns, **dict(zip(_AFFIXES, affixes, strict=True)))


def _vocabulary(letters: Alphabet, read: Read) -> Vocabulary:
    codes, offsets, joins = read("letters").astype(np.int32), read("offsets"), read("joins")
    return Vocabulary(*word_table(letters, codes, offsets, joins), codes, offsets, joins, read("capital_i"))
