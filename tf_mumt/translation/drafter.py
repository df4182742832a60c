"""Drafts for the texts of a file or a folder, in their order, and the review sheet that lists them."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from tf_mumt.documents.finished import as_translations
from tf_mumt.documents.inline import plain_text
from tf_mumt.documents.messages import without_access_key
from tf_mumt.documents.segments import Document
from tf_mumt.documents.tags import TAG
from tf_mumt.results import AUTO, Hypothesis
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.review.sheets.corrections import LineCorrections
from tf_mumt.review.sheets.sheet import Sheet
from tf_mumt.review.sheets.writing import refuse_oversize
from tf_mumt.runs.translation_memory import memory_key
from tf_mumt.translation.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM
from tf_mumt.translation.swaps import Identifier, is_plainly_in
from tf_mumt.translation.terms.glossary import Terms


class FileRequest(NamedTuple):
    path: Path | None  # stdin, if none
    output: Path | None  # stdout, if none
    to: str
    source: str | None = None
    engine: str = AUTO
    beam: int = DEFAULT_BEAM
    batch_size: int = DEFAULT_BATCH_SIZE
    n_best: int | None = None
    as_lines: bool = False
    terms: Terms | None = None
    corrections: Path | None = None  # a review sheet to read
    sheet: Path | None = None  # one to write
    redraft: bool = False  # whatever translations the output has

    @classmethod
    def of(cls, path: Path | str, output: Path | str, **options: Any) -> Self:
        """Paths may be strings."""
        options |= {key: Path(options[key]) for key in ("corrections", "sheet") if options.get(key)}
        return cls(Path(path), Path(output), **options)


class _Asked(NamedTuple):
    text: str  # blank where no draft is wanted, which also leaves it out of the sheet
    correction: str
    kept: str  # the draft that a catalogue has
    place: str


class Drafter:
    """`alternatives` and `drafts` are a translator's methods. Each text must be asked for once, by either."""

    def __init__(
        self,
        request: FileRequest,
        alternatives: Callable[..., list[list[Hypothesis]]],
        drafts: Callable[..., list[Draft]],
        corrected: Sheet | None,
        is_outdated: Callable[[str, str], bool],
        identifier: Identifier,
    ) -> None:
        """`is_outdated` tells whether a text's earlier draft ignores a correction or a term."""
        self._request, self._is_outdated, self._identifier = request, is_outdated, identifier
        self._kept: deque[tuple[str, bool, str]] = deque()  # of the next texts: translation, approval, place
        options = {key: getattr(request, key) for key in ("to", "beam", "batch_size", "engine", "source")}
        self._alternatives, self._drafts = partial(alternatives, **options), partial(drafts, **options)
        self._corrections = LineCorrections(corrected.rows if corrected else [])
        self._listed = {memory_key(row.source) for row in corrected.rows} if corrected else set()
        self._corrected = {memory_key(source) for source, _ in corrected.corrections} if corrected else set()
        self._reviewed: list[tuple[str, Draft, str, str]] = []  # text, draft, correction, place
        self.member = ""  # the file of a folder that is being translated

    def begin(self, document: Document) -> int:
        """Before all its segments are asked for, the translated too: none's number may depend on what is done.

        Takes out the drafts that are outdated, and returns how many.
        """
        unapproved, outdated = [], 0
        for passage in document.passages:
            texts, kept = [each.text for each in passage.segments], document.kept.get(passage)
            is_approved = bool(kept and kept.is_approved)
            drafts = []
            if kept and kept.is_correctable and not self._listed.isdisjoint(map(memory_key, texts)):
                is_approved, drafts = False, as_translations(passage, kept.content)
                if not self._corrected.isdisjoint(map(memory_key, texts)):
                    del document.kept[passage]
                    outdated += 1
            elif kept and not is_approved:
                if any(self._is_outdated(text, plain_text(kept.content)) for text in texts):
                    del document.kept[passage]
                    outdated += 1
                else:
                    drafts = as_translations(passage, kept.content)
            rows = zip(drafts or [""] * len(texts), passage.segments, strict=True)
            self._kept += [(draft, is_approved, segment.place) for draft, segment in rows]
            unapproved += [] if is_approved else texts
        self._corrections.expect(unapproved)
        return outdated

    def other_language(self, texts: Sequence[str], translations: Sequence[str]) -> str | None:
        """That of the translations, if it is plainly neither the target nor that of their texts."""
        model = self._identifier
        others = (tag for tag in model.languages if tag != self._request.to)
        found = (tag for tag in others if is_plainly_in(model, translations, tag))
        return next((tag for tag in found if not is_plainly_in(model, texts, tag)), None)

    def translate(self, texts: list[str]) -> list[str]:
        return [found[0].text for found in self.alternatives(texts)]

    def alternatives(self, texts: list[str]) -> list[list[Hypothesis]]:
        if self._request.sheet:
            return [draft.alternatives for draft in self.drafts(texts)]
        asked = list(map(self._next, texts))
        distinct = list(dict.fromkeys(each.text for each in asked))
        found = dict(zip(distinct, self._alternatives(distinct, n=self._request.n_best or 1), strict=True))
        return [
            [Hypothesis(own or kept, 0.0)] if own or kept else found[text] for text, own, kept, _ in asked
        ]

    def drafts(self, texts: list[str]) -> list[Draft]:
        sheet, asked = self._request.sheet, list(map(self._next, texts))
        distinct = list(dict.fromkeys(each.text for each in asked))
        for line, each in enumerate(asked, len(self._reviewed) + 1):
            if sheet:
                refuse_oversize(sheet, line, line, each.text)
        # A sheet gets no more alternatives than the beam gives: a wider one could change the translation.
        n = self._request.n_best or (min(self._request.beam, DEFAULT_BEAM) if sheet else 1)
        found = dict(zip(distinct, self._drafts(distinct, n=n), strict=True))
        drafts = []
        for text, own, kept, place in asked:
            draft = found[text]
            if own:
                draft = draft._replace(text=own, alternatives=[Hypothesis(own, 0.0)])
            elif kept and _wording(kept) != _wording(draft.text):  # a person's, or another model's
                alternatives = [Hypothesis(kept, 0.0), *draft.alternatives]
                draft = draft._replace(text=kept, alternatives=alternatives, warnings=[])
            drafts.append(draft)
            if sheet:
                self._reviewed.append((text, draft, own, place))
        return drafts

    def _next(self, text: str) -> _Asked:
        kept, is_approved, place = self._kept.popleft() if self._kept else ("", False, "")
        place = f"{place} ({self.member})" if place and self.member else place or self.member
        is_wanted = not is_approved and (self._request.sheet or not kept)
        return _Asked(text if is_wanted else "", self._corrections.of_next(text, is_approved), kept, place)

    def sheet(self) -> Sheet:
        """It starts with the corrections that were used, so that it can take their sheet's place."""
        return Sheet.of(self._reviewed, self._request.to)


def _wording(draft: str) -> str:
    """Without what writing it into a catalogue changes: tags, spaces, access keys and doubled signs."""
    text = without_access_key(TAG.sub("", draft))
    return "".join(each for each in text if not each.isspace() and each not in "&_%{}")
