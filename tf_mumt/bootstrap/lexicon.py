"""Word translations between languages, and the first translations that they give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from tf_mumt.atomic import write_text
from tf_mumt.bootstrap.words import EDGE, Tokens, Words

HEADER = ("source_language", "target_language", "source", "target", "score")


@dataclass(frozen=True)
class Lexicon:
    languages: Mapping[str, Words]
    tables: Mapping[tuple[str, str], sparse.csr_array]
    hub: str

    def table(self, source: str, target: str) -> sparse.csr_array:
        if (source, target) in self.tables:
            return self.tables[source, target]
        return self.tables[source, self.hub] @ self.tables[self.hub, target]

    def translate(
        self, lines: Sequence[str], source: str, target: str, rng: np.random.Generator | None = None
    ) -> list[str]:
        tokens, into = Tokens.of(lines), self.languages[target]
        ids = self.languages[source].ids_of(tokens)
        best = np.append(self.table(source, target).argmax(axis=1), EDGE)[ids]
        best = np.where((best == EDGE) & (ids != EDGE), len(into) + tokens.ids, best)
        written = into.write(best, tokens.forms)
        return [
            new[:1].upper() + new[1:] if not old[:1].islower() else new
            for old, new in zip(lines, written, strict=True)
        ]

    def save(self, path: Path) -> None:
        rows = ["\t".join(HEADER)]
        for (source, target), table in self.tables.items():
            a, b = self.languages[source].forms, self.languages[target].forms
            best, scores = table.argmax(axis=1), table.max(axis=1).toarray()
            rows += [
                f"{source}\t{target}\t{a[i]}\t{b[best[i]]}\t{scores[i]:.3f}" for i in np.flatnonzero(best)
            ]
        write_text(path, "\n".join(rows) + "\n")
