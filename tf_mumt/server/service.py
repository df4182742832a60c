"""LibreTranslate's answers, from a `Translator`."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import cast

from langcodes import Language, LanguageTagError
from starlette.exceptions import HTTPException

from tf_mumt.documents.opening import html_document
from tf_mumt.errors import DocumentError, ModelError, MumtError
from tf_mumt.languages import canonical
from tf_mumt.results import Identification
from tf_mumt.server.answers import Detection, Listed, Named, Settings, Translated
from tf_mumt.server.batching import Batcher
from tf_mumt.server.fields import (
    Directed,
    Fields,
    FileTranslation,
    Texts,
    Translation,
    overloaded,
    refuse_long,
    refuse_many,
)
from tf_mumt.server.files import SUFFIXES, Files
from tf_mumt.text.language_names import find_language
from tf_mumt.translation.limits import REQUEST_BYTES, TEXT_BYTES
from tf_mumt.translation.swaps import are_mostly, passages_of, swapped
from tf_mumt.translation.translator import Translator

BACKLOG_CHARACTERS = 2 * REQUEST_BYTES
UNDETERMINED = "und"  # ISO 639's code
# Weblate saves a service's settings only if this is answered, whatever languages the service lists.
WEBLATE_PROBE = ["test"], "en", "de"


@dataclass(frozen=True)
class _Translate:
    translator: Translator
    engine: str
    source: str | None
    target: str
    n: int

    def __call__(self, texts: list[str]) -> list[list[str]]:
        rows = self.translator.alternatives(
            texts, self.target, self.n, engine=self.engine, source=self.source
        )
        return [[hypothesis.text for hypothesis in row] for row in rows]


@dataclass(frozen=True)
class _Identify:
    translator: Translator
    target: str | None

    def __call__(self, texts: list[str]) -> list[Identification | None]:
        return self.translator.identify(texts, self.target)


class Service:
    """Making one loads the engines, so that a model's faults show before the first request."""

    def __init__(self, translator: Translator, engine: str) -> None:
        self.batcher, self.files = Batcher(), Files(translator, engine)
        self._translator = translator.checked_for([], translator.targets[0], None)  # a batch joins requests
        self._engine = engine
        self._backlog = 0
        self._codes = {tag: _code(tag) for tag in translator.languages}
        targets = sorted(self._codes[tag] for tag in translator.targets)
        self.languages = [
            Listed(code=code, name=_name(code), targets=targets if tag in translator.sources else [])
            for tag, code in self._codes.items()
        ]
        _warm_up(translator, engine)
        self._identifies = _can_identify(translator)

    def settings(self, has_key: bool) -> Settings:
        first, last = self._codes[self._translator.sources[0]], self._codes[self._translator.targets[-1]]
        source, target = (Named(code=code, name=_name(code)) for code in (first, last))
        return {
            "charLimit": TEXT_BYTES // 4,  # so many fit in any script
            "frontendTimeout": 500,  # milliseconds that a page should wait after a keystroke
            "apiKeys": has_key,
            "keyRequired": has_key,
            "suggestions": False,
            "filesTranslation": True,
            "supportedFilesFormat": list(SUFFIXES),
            "language": {"source": source, "target": target},
        }

    async def translate(self, fields: Fields) -> Translated:
        asked = Translation.of(fields)
        answers_probe = "en" in self._translator.sources and "de" in self._translator.targets
        if (asked.q, asked.source, asked.target) == WEBLATE_PROBE and not answers_probe:
            return {"translatedText": asked.q}
        (source, target), texts = self._direction(asked), asked.texts
        with self._admitted(texts):
            await self._refuse_swapped(texts, source, target)
            work = _Translate(self._translator, self._engine, source, target, 1 + asked.alternatives)
            if asked.format == "html":
                found, texts = await self._translate_html(replace(work, n=1), texts)
            else:
                found = await self.batcher.answer(work, texts)
            answer: dict[str, list] = {"translatedText": [row[0] for row in found]}
            if asked.alternatives:
                answer["alternatives"] = [row[1:] for row in found]
            if source is None:
                answer["detectedLanguage"] = await self._identify(texts, target)
        is_list = isinstance(asked.q, list)
        return cast(Translated, {name: each if is_list else each[0] for name, each in answer.items()})

    async def translate_file(self, fields: Fields) -> tuple[str, list[str]]:
        asked = FileTranslation.of(fields)
        return await self.files.translate(asked.file, *self._direction(asked))

    async def detect(self, fields: Fields) -> list[Detection]:
        """As in LibreTranslate, the texts of a list are taken to be in one language."""
        texts = ["\n".join(Texts.of(fields).texts)]
        if not self._identifies:
            raise HTTPException(
                501, "This model cannot name a text's language. It translates with source=auto all the same."
            )
        with self._admitted(texts):
            return await self._identify(texts, None)

    async def _refuse_swapped(self, texts: list[str], source: str | None, target: str) -> None:
        """As `Translator` does, but in batches: for one line, it takes as long as the phrases' translation."""
        if not self._identifies or source in (None, target):
            return
        passages = passages_of(texts, without_names=True) or [""]  # so that busy clients stay in step
        if are_mostly(await self.batcher.answer(_Identify(self._translator, target), passages), target):
            raise HTTPException(400, str(swapped(str(source), target)))

    async def _translate_html(self, work: _Translate, pages: list[str]) -> tuple[list[list[str]], list[str]]:
        """Each page's one translation, and its source without markup."""
        try:
            documents = await asyncio.to_thread(lambda: [html_document(page, work.target) for page in pages])
        except DocumentError as error:
            raise HTTPException(400, str(error)) from None
        texts = list(dict.fromkeys(segment.text for each in documents for segment in each.segments))
        refuse_long(texts)
        drafts = dict(zip(texts, await self.batcher.answer(work, texts), strict=True))

        def written() -> list[list[str]]:
            return [
                [each.write([drafts[part.text][0] for part in each.segments]).decode()] for each in documents
            ]

        plain = ["\n".join(segment.plain for segment in each.segments) for each in documents]
        return await asyncio.to_thread(written), plain

    async def _identify(self, texts: list[str], target: str | None) -> list[Detection]:
        found: list[Identification | None] = [None] * len(texts)
        if self._identifies:
            found = await self.batcher.answer(_Identify(self._translator, target), texts)
        return [
            {"language": self._codes[each.language], "confidence": round(100 * each.confidence, 0)}
            if each
            else {"language": UNDETERMINED, "confidence": 0.0}
            for each in found
        ]

    def _direction(self, asked: Directed) -> tuple[str | None, str]:
        languages = self._translator.languages
        try:
            source = None if canonical(asked.source) == "auto" else find_language(asked.source, languages)
            self._translator.checked_for([], asked.target, source)  # an export may lack the direction
            return source, find_language(asked.target, languages)
        except MumtError as error:
            raise HTTPException(400, str(error)) from None

    @contextmanager
    def _admitted(self, texts: list[str]) -> Iterator[None]:
        refuse_many(texts)
        refuse_long(texts)
        characters = sum(map(len, texts))
        if self._backlog + characters > BACKLOG_CHARACTERS:
            raise overloaded()
        self._backlog += characters
        try:
            yield
        finally:
            self._backlog -= characters


def _warm_up(translator: Translator, engine: str) -> None:
    """One direction for each engine that is in use."""
    directions = {
        translator.chosen_engines(["Test"], target, engine=engine, source=source)[0]: (source, target)
        for source, target in product(translator.sources, translator.targets)
        if source != target
    }
    for source, target in directions.values():
        translator.translate(["Test"], target, engine=engine, source=source)


def _can_identify(translator: Translator) -> bool:
    with suppress(ModelError):
        translator.identify([])
        return True
    return False


def _code(tag: str) -> str:
    """In the usual case, such as pt-BR and zh-Hans: clients compare codes letter for letter."""
    with suppress(LanguageTagError):
        if canonical(code := Language.get(tag, normalize=False).to_tag()) == tag:
            return code
    return tag


def _name(code: str) -> str:
    with suppress(LanguageTagError):
        if (language := Language.get(code, normalize=False)).is_valid():
            return language.display_name()
    return code
