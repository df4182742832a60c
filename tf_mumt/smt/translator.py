"""A run's phrase-based translator: every language and table, in one file with no pickle. It needs NumPy alone."""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tf_mumt.errors import refuse_later_format
from tf_mumt.files.archive import write_arrays
from tf_mumt.files.atomic import atomic_file
from tf_mumt.languages import Direction
from tf_mumt.smt.batches import (
    links_of,
    texts_of,
    through,
    translate_in_batches,
    translate_lines,
)
from tf_mumt.smt.decoder.constraints import Constraint
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.phrase_model import PhraseModel
from tf_mumt.smt.decoder.search import Beam, beam_of_width
from tf_mumt.smt.decoder.tables import SCORE_STEPS, Alphabet, LanguageModels, NGrams, PhraseTable, Vocabulary
from tf_mumt.smt.monolingual.identifier import Identifier
from tf_mumt.smt.storage import OnDemand, Store, refusing_damage

PHRASES_FORMAT = 1


class Scored(NamedTuple):
    """Each is [lines, n], best first; where there are too few translations, the best repeats."""

    texts: list[list[str]]
    totals: np.ndarray  # of the weighted features, over all hops of the route
    lengths: np.ndarray  # source words, each line's end included, over all hops
    links: list[list[list[int]]]  # for each word written, the source's that it comes from


@dataclass(frozen=True)
class PhraseTranslator:
    letters: Alphabet
    vocabularies: Mapping[str, Vocabulary]
    models: Mapping[str, LanguageModels]
    likelihoods: np.ndarray  # [n-gram buckets, languages], to tell the languages apart
    tables: Mapping[Direction, PhraseTable]
    routes: Mapping[Direction, Sequence[str]]  # for any two languages: those passed, both ends included
    # For a direction that rests on text with no pairs: the first source word too rare to be matched reliably.
    first_rare: Mapping[Direction, int] = field(default_factory=dict)
    # Whether it lacks the n-grams that one passage of the training text alone has. Corrections do not count.
    withholds_text: bool = False

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.vocabularies)

    def phrase_model(self, source: str, target: str) -> PhraseModel:
        sides = self.vocabularies[source], self.vocabularies[target]
        return PhraseModel(self.letters, *sides, self.models[target], self.tables[source, target])

    @property
    def identifier(self) -> Identifier:
        return Identifier(self.languages, self.letters, self.likelihoods)

    def translate(self, lines: Sequence[str], source: str, target: str, stack_beam: Beam) -> list[str]:
        for direction in pairwise(self.routes[source, target]):
            lines = translate_lines(self.phrase_model(*direction), lines, stack_beam)
        return list(lines)

    def alternatives(
        self,
        lines: Sequence[str],
        source: str,
        target: str,
        beam: int,
        n: int = 1,
        constraints: Sequence[Sequence[Constraint]] = (),
    ) -> Scored:
        """Lines hold no line feed, and keep their placeholders. A pivot passes on its best translation alone.

        `constraints` are by line, and hold only where there is no pivot.
        """
        texts = [[line] * n for line in lines]
        totals, lengths = np.zeros((2, len(lines), n), np.int64)
        links: list[list[list[int]]] = [[] for _ in lines]
        for direction in pairwise(self.routes[source, target]):
            wanted = n if n > 1 and direction[1] == target else None
            firsts = [row[0] for row in texts]
            forced = constraints if direction == (source, target) else ()
            phrase_model, stack_beam = self.phrase_model(*direction), beam_of_width(beam)
            for rows, found in translate_in_batches(phrase_model, firsts, stack_beam, wanted, NUMPY, forced):
                totals[rows] += found.scores
                lengths[rows] += found.lengths[:, None]
                written, each = texts_of(found), wanted or 1
                linked = links_of(self.letters, [firsts[row] for row in rows.tolist()], found)
                for place, row in enumerate(rows.tolist()):
                    own = slice(place * each, (place + 1) * each)
                    texts[row], earlier = written[own], links[row]
                    links[row] = [through(earlier[0], hop) for hop in linked[own]] if earlier else linked[own]
        return Scored(texts, totals / SCORE_STEPS, lengths, links)

    def arrays(self) -> dict[str, np.ndarray]:
        parts: dict[str, Any] = {"letters": self.letters}
        for tag in self.languages:
            parts[f"vocabulary/{tag}"] = self.vocabularies[tag]
            parts |= {f"model/{tag}/{name}": model for name, model in self.models[tag]._asdict().items()}
        parts |= {f"table/{source}/{target}": table for (source, target), table in self.tables.items()}
        fields: Iterator[tuple[str, np.ndarray]] = (
            (f"{name}/{key}", array) for name, part in parts.items() for key, array in part._asdict().items()
        )
        return {"likelihoods": self.likelihoods, **dict(fields)}

    def write(self, archive: zipfile.ZipFile, prefix: str = "") -> None:
        """As members whose names start with `prefix`."""
        record = {"format": PHRASES_FORMAT, "languages": self.languages, "routes": list(self.routes.values())}
        record["first_rare"] = [[*direction, word] for direction, word in self.first_rare.items()]
        record["withholds_text"] = self.withholds_text
        contents = {"record": np.frombuffer(json.dumps(record).encode(), np.uint8), **self.arrays()}
        write_arrays(archive, {prefix + name: array for name, array in contents.items()})

    def save(self, path: Path) -> None:
        with atomic_file(path) as file, zipfile.ZipFile(file, "w") as archive:
            self.write(archive)

    @classmethod
    def load(cls, path: Path, prefix: str = "", resident_bytes: float = math.inf) -> "PhraseTranslator":
        """From any archive that `write` wrote to. Damage to a language or table shows when that is first used.

        Once the parts in use pass `resident_bytes`, the pages of the longest unused are given back.
        """

        def read(kind: Any, name: str) -> Any:
            return store.part(kind, prefix + name)

        def models(tag: str) -> LanguageModels:
            return LanguageModels(*(read(NGrams, f"model/{tag}/{name}") for name in LanguageModels._fields))

        with refusing_damage(path):
            store = Store(path, resident_bytes)
            record = json.loads(store.archive.copied(f"{prefix}record").tobytes())
            refuse_later_format(path, record["format"], PHRASES_FORMAT)
            tags, routes = record["languages"], {(route[0], route[-1]): route for route in record["routes"]}
            directions = [direction for direction, route in routes.items() if len(route) == 2]
            return cls(
                Alphabet(*(store.archive.copied(f"{prefix}letters/{key}") for key in Alphabet._fields)),
                OnDemand(tags, lambda tag: read(Vocabulary, f"vocabulary/{tag}")),
                OnDemand(tags, models),
                store.archive.copied(f"{prefix}likelihoods"),
                OnDemand(
                    directions, lambda direction: read(PhraseTable, f"table/{direction[0]}/{direction[1]}")
                ),
                routes,
                {(source, target): int(word) for source, target, word in record.get("first_rare", ())},
                bool(record.get("withholds_text")),
            )
