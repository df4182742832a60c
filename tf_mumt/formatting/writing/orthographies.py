"""A model's orthographies: how they are stored, and the steps that read and write by them."""

import base64
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

import numpy as np

from tf_mumt.errors import ModelError
from tf_mumt.formatting.operations import TEXT, TextOperations
from tf_mumt.formatting.writing import letters
from tf_mumt.formatting.writing.figures import convert_figures
from tf_mumt.formatting.writing.parts import of_language, parts_of, rewrite_by_language
from tf_mumt.formatting.writing.quotations import DOUBLE, SINGLE, requote
from tf_mumt.smt.decoder.identification import language_scores, source_languages
from tf_mumt.smt.decoder.operations import Array
from tf_mumt.smt.monolingual.identifier import language_likelihoods
from tf_mumt.text.normalizing import without_surrogates
from tf_mumt.text.orthography import Orthography
from tf_mumt.text.rewriting import compiled
from tf_mumt.text.vocabulary import Vocabulary

ORTHOGRAPHY_FORMAT = 1
ATTACHMENT = b"learnt orthographies"
BUCKETS, LINES = 2**16, 2_000  # of the identifier, which only picks an orthography; lines of each language
_QUOTED = rf"(?s).*(?:[{DOUBLE}]|(?:^|\PL)[{SINGLE}]).*"


class Orthographies:
    """A model that stores none has none, and then no text changes. In arrays, a language is an index."""

    def __init__(self, by_tag: Mapping[str, Orthography] = {}, likelihoods: np.ndarray | None = None) -> None:
        self.by_tag, self.likelihoods = dict(by_tag), likelihoods
        self._tags, self._each = list(by_tag), list(by_tag.values())
        self._letters = letters.Letters(self._each)
        self._signs = {tag: letters.sign_of_reading(each) for tag, each in by_tag.items()}

    def __bool__(self) -> bool:
        return bool(self.by_tag)

    def __getitem__(self, tag: str) -> Orthography:
        return self.by_tag.get(tag, Orthography())

    @classmethod
    def identifying(
        cls, by_tag: Mapping[str, Orthography], lines: Mapping[str, Sequence[str]]
    ) -> "Orthographies":
        """With what tells them apart in a text that is still as it was written, for any engine."""
        samples = [lines[tag][:: len(lines[tag]) // LINES + 1] for tag in by_tag]
        return cls(by_tag, language_likelihoods(samples, BUCKETS))

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "Orthographies":
        return cls.parse(vocabulary.attachment(ATTACHMENT))

    def stored_in(self, vocabulary: Vocabulary) -> Vocabulary:
        return vocabulary.with_attachment(ATTACHMENT, self.as_bytes())

    @classmethod
    @lru_cache(maxsize=4)
    def parse(cls, stored: bytes | None) -> "Orthographies":
        if not stored:
            return cls()
        try:
            record = json.loads(stored)
            if record["format"] > ORTHOGRAPHY_FORMAT:
                raise ModelError("The model's orthography is from a later tf-mumt. Upgrade to open it.")
            by_tag = {tag: Orthography.model_validate(each) for tag, each in record["languages"].items()}
            table = np.frombuffer(base64.b64decode(record["likelihoods"]), np.int8)
            return cls(by_tag, table.reshape(-1, len(by_tag)))
        except (ValueError, KeyError, TypeError):
            raise ModelError("The orthography in the model's vocabulary is damaged. Copy it again.") from None

    def as_bytes(self) -> bytes:
        record = {
            "format": ORTHOGRAPHY_FORMAT,
            "languages": {tag: each.model_dump() for tag, each in self.by_tag.items()},
            "likelihoods": base64.b64encode(np.asarray(self.likelihoods).tobytes()).decode(),
        }
        return json.dumps(record).encode()

    def identify(self, ops: TextOperations, texts: Array, targets: Array) -> Array:
        """A text with no letters is in its target, unless there is only one other language."""
        openings = ops.rewrite(texts, (r"<[^<>\n]*>", " "), (r"(?m)^(.{0,300}).*", r"\1"))
        lines, rows = ops.split(ops.normalize(openings), "\n")
        codes = ops.to_codes(ops.concat([ops.strings(["\n"]), lines + "\n"], 0)).values
        scores = ops.cumsum(language_scores(ops, ops.letters, self.likelihoods, codes), 0)
        totals = ops.concat([ops.integers([[0] * len(self._each)]), scores], 0)
        totals = ops.take(totals, ops.row_splits(rows, ops.size(texts)))
        found = source_languages(ops, totals[1:] - totals[:-1], targets, [False] * len(self._each))
        wordless = (targets + 1) % 2 if len(self._each) == 2 else targets
        return ops.where(ops.matches(openings, r"(?s).*\pL.*"), found, wordless)

    def read(self, ops: TextOperations, texts: Array, sources: Array, targets: Array) -> Array:
        """As the engines know them, and with their figures as the targets write them."""
        folded = rewrite_by_language(ops, texts, sources, self._each, letters.folding_rules)
        parts = parts_of(ops, folded)
        spelt = self._letters.read(ops, parts, sources)
        languages = ops.where(parts.is_prose, ops.take(sources, parts.rows), len(self._each))
        spelt = rewrite_by_language(ops, spelt, languages, self._each, letters.prose_rules)
        spelt = convert_figures(ops, parts._replace(texts=spelt), sources, targets, self._each)
        return ops.join(spelt, parts.rows, ops.size(texts))

    def write(self, ops: TextOperations, texts: Array, targets: Array) -> Array:
        has_quotes = of_language(ops, [bool(each.quotes) for each in self._each], targets) == 1
        rows = ops.nonzero(has_quotes & ops.matches(texts, _QUOTED))
        quoted = requote(ops, ops.gather(texts, rows), ops.take(targets, rows), self._each)
        return self._spelt_out(ops, ops.scatter(texts, rows, quoted), targets)

    def has_dotted_i(self, ops: TextOperations, languages: Array) -> Array:
        return of_language(ops, [each.dotted_i for each in self._each], languages) == 1

    def _spelt_out(self, ops: TextOperations, texts: Array, targets: Array) -> Array:
        texts = rewrite_by_language(
            ops, texts, targets, self._each, partial(letters.naming_rules, self._each)
        )
        texts = ops.rewrite(texts, *letters.spelling_rules(self._each))
        return rewrite_by_language(ops, texts, targets, self._each, letters.stop_rules)

    # The same for lists of Python's strings, with languages by tag. Each passes over texts that do not need it.

    def to_translate(self, texts: Sequence[str], source: str | None, to: str) -> list[str]:
        """`read`. Without `source`, each text's is identified."""
        return self._read(texts, source, to, r"|\p{Nd}") if self else list(texts)

    def plain(self, texts: Sequence[str], language: str | None, to: str | None = None) -> list[str]:
        """With their figures as they are. Without `language`, they are identified as sources for `to`."""
        return (
            self._read(texts, language, to, "") if self and language in (None, *self._tags) else list(texts)
        )

    def as_words(self, texts: Sequence[str], language: str) -> list[str]:
        """`plain`, only where the language spells with marks: elsewhere a term keeps its own apostrophe."""
        return (
            self.plain(texts, language) if self[language].letters or self[language].dotted_i else list(texts)
        )

    def sources(
        self, texts: Sequence[str], languages: Sequence[str | None], to: str | None = None
    ) -> list[str]:
        """`plain`, for texts that each have a language."""
        done = TEXT.strings(texts)
        for language in set(languages):
            rows = [row for row, own in enumerate(languages) if own == language]
            done[rows] = self.plain(done[rows], language, to)
        return done.tolist()

    def rows(self, languages: Sequence[str], rows: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
        """`plain`, for the rows of a corpus."""
        return list(zip(*map(self.plain, zip(*rows, strict=True), languages), strict=True))

    def written(self, texts: Sequence[str], to: str) -> list[str]:
        if not self or not texts:
            return list(texts)
        has_quotes = TEXT.matches(texts, _QUOTED).any()
        step = self.write if has_quotes else self._spelt_out
        return step(TEXT, TEXT.strings(texts), TEXT.fill(len(texts), self._tags.index(to))).tolist()

    def _read(self, texts: Sequence[str], source: str | None, to: str | None, figures: str) -> list[str]:
        signs = dict.fromkeys(sign for tag, sign in self._signs.items() if source in (None, tag))
        search, done = compiled("|".join(signs) + figures).search, TEXT.strings(texts)
        if rows := [row for row, text in enumerate(texts) if search(text.encode(errors="replace"))]:
            own = TEXT.strings([without_surrogates(texts[row]) for row in rows])
            targets = TEXT.fill(len(rows), self._tags.index(to) if to else len(self._tags))
            sources = (
                TEXT.fill(len(rows), self._tags.index(source))
                if source
                else self.identify(TEXT, own, targets)
            )
            done[rows] = self.read(TEXT, own, sources, targets if figures else sources)
        return done.tolist()
