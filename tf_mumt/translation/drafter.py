"""Drafts for the texts of a file or a folder, in their order, and the review sheet that lists them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tf_mumt.results import AUTO, Hypothesis
from tf_mumt.review.quality.drafts import Draft
from tf_mumt.review.sheets.corrections import LineCorrections
from tf_mumt.review.sheets.sheet import Sheet
from tf_mumt.review.sheets.writing import refuse_oversize
from tf_mumt.translation.limits import DEFAULT_BATCH_SIZE, DEFAULT_BEAM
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


class Drafter:
    """`alternatives` and `drafts` are a translator's methods. Each text must be asked for once, by either."""

    def __init__(
        self,
        request: FileRequest,
        alternatives: Callable[..., list[list[Hypothesis]]],
        drafts: Callable[..., list[Draft]],
        corrected: Sheet | None,
        is_corrected: Callable[[str], bool],
    ) -> None:
        self.is_corrected = is_corrected  # by the sheet, or in the model's memory
        self._request = request
        options = {key: getattr(request, key) for key in ("to", "beam", "batch_size", "engine", "source")}
        self._alternatives, self._drafts = partial(alternatives, **options), partial(drafts, **options)
        self._corrections = LineCorrections(corrected.rows if corrected else [])
        self._reviewed: list[tuple[str, Draft, str]] = []  # text, draft, correction

    def translate(self, texts: list[str]) -> list[str]:
        return [found[0].text for found in self.alternatives(texts)]

    def alternatives(self, texts: list[str]) -> list[list[Hypothesis]]:
        if self._request.sheet:
            return [draft.alternatives for draft in self.drafts(texts)]
        distinct = list(dict.fromkeys(texts))
        found = dict(zip(distinct, self._alternatives(distinct, n=self._request.n_best or 1), strict=True))
        corrected = [(text, self._corrections.of_next(text)) for text in texts]
        return [[Hypothesis(own, 0.0)] if own else found[text] for text, own in corrected]

    def drafts(self, texts: list[str]) -> list[Draft]:
        sheet, distinct = self._request.sheet, list(dict.fromkeys(texts))
        for line, text in enumerate(texts, len(self._reviewed) + 1):
            if sheet:
                refuse_oversize(sheet, line, line, text)
        # A sheet gets no more alternatives than the beam gives: a wider one could change the translation.
        n = self._request.n_best or (min(self._request.beam, DEFAULT_BEAM) if sheet else 1)
        found = dict(zip(distinct, self._drafts(distinct, n=n), strict=True))
        drafts = []
        for text in texts:
            draft = found[text]
            if own := self._corrections.of_next(text):
                draft = draft._replace(text=own, alternatives=[Hypothesis(own, 0.0)])
            drafts.append(draft)
            if sheet:
                self._reviewed.append((text, draft, own))
        return drafts

    def sheet(self) -> Sheet:
        """It starts with the corrections that were used, so that it can take their sheet's place."""
        return Sheet.of(self._reviewed, self._request.to)
