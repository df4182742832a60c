"""Translation from Python, with any kind of model. Only a back end imports TensorFlow."""

import copy
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tf_mumt.errors import MumtError
from tf_mumt.files.outputs import Notify
from tf_mumt.formatting.writing.orthographies import Orthographies
from tf_mumt.printable import printable
from tf_mumt.results import AUTO, ENGINES, PHRASES, Alignment, Hypothesis, Identification, Result
from tf_mumt.review.quality.drafts import Draft, drafts_of
from tf_mumt.review.quality.lexicon import Lexicon
from tf_mumt.review.quality.listed_lexicon import ListedLexicon
from tf_mumt.review.quality.phrase_lexicon import PhraseLexicon
from tf_mumt.review.sheets.corrections import corrections_of
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.sheet import Sheet
from tf_mumt.runs.settings import read_config
from tf_mumt.runs.translation_memory import EXPORTED_MEMORY, TranslationMemory
from tf_mumt.smt.threads import share_one_heap
from tf_mumt.tensorflow_startup import import_quietly
from tf_mumt.text.language_names import find_language
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation import threads
from tf_mumt.translation.arguments import checked_batch_size, checked_count, checked_texts, sized
from tf_mumt.translation.backends.protocol import Search, TextModel
from tf_mumt.translation.drafter import Drafter, FileRequest
from tf_mumt.translation.engines import Engines, keras_network
from tf_mumt.translation.file_job import FileJob
from tf_mumt.translation.limits import COLDEST, DEFAULT_BATCH_SIZE, DEFAULT_BEAM, HOTTEST
from tf_mumt.translation.model_folder import ModelFolder, find_model
from tf_mumt.translation.pipeline import Pipeline
from tf_mumt.translation.remembering import Part, around_memory, joined, joined_draft, split_by_memory
from tf_mumt.translation.swaps import refuse_swapped, refuse_swapped_corrections
from tf_mumt.translation.terms.glossary import Glossary, Terms
from tf_mumt.translation.terms.placing import Report, TermPlacer, describe_unplaced
from tf_mumt.translation.terms.warnings import with_term_warnings

if TYPE_CHECKING:
    from tf_mumt.config.settings import Config
    from tf_mumt.model.encoder_decoder import EncoderDecoder
    from tf_mumt.smt.translator import PhraseTranslator


class Translator:
    """Each method answers its texts in order, whatever their number. Threads may share one Translator."""

    def __init__(self, model: TextModel, languages: Sequence[str]) -> None:
        self._model = model
        self._terms: TermPlacer | None = None
        self._load_lexicon: Callable[[], Lexicon | None] = lambda: None
        self._corrected: Sheet | None = None
        self._files: Callable[[], list[Path]] = list
        self._checks_source = False
        self._orthographies = getattr(model, "orthographies", Orthographies())
        self.memory = TranslationMemory()
        self.languages = self.sources = self.targets = tuple(languages)  # an export may lack directions

    @classmethod
    def load(cls, path: Path | str | ModelFolder, *, keep_ops_whole: bool = False) -> "Translator":
        """From a run, an export's latest version, one version's own folder, a `.keras` file or a lite file.

        `keep_ops_whole` speeds up a process that only translates, by a setting for all of its TensorFlow.
        With a lite file it saves memory instead, by one for the whole process's heap.
        """
        folder = path if isinstance(path, ModelFolder) else find_model(path)
        if folder.lite and keep_ops_whole:
            share_one_heap()
        run = folder.lite.run if folder.lite else folder.run
        memory = TranslationMemory.read(run.translation_memory if run else folder.path / EXPORTED_MEMORY)
        translator = cls._of_folder(folder, threads.keep_ops_whole if keep_ops_whole else import_quietly)
        translator.memory = memory or translator.memory
        translator.sources, translator.targets = folder.sides
        translator._files, translator._checks_source = folder.files().copy, True
        if run and PHRASES not in translator.engines and run.lexicon.is_file():
            listed = run.lexicon if folder.lite else run.lexicon.absolute()
            translator._load_lexicon = cache(partial(ListedLexicon, listed))
        return translator

    @classmethod
    def _of_folder(cls, folder: ModelFolder, start_tensorflow: Callable[[], None]) -> "Translator":
        if lite := folder.lite:
            return cls.from_engines(Engines.of_lite_file(lite), lite.vocabulary, lite.config)
        if (run := folder.run) and run.phrases.exists():
            engines = Engines.of_run(run, start_tensorflow)
            return cls.from_engines(engines, Vocabulary.load(run.vocabulary), read_config(run))
        start_tensorflow()
        if folder.export:
            from tf_mumt.translation.backends.saved_model import ExportedModel

            return cls(ExportedModel.load(folder.path, folder.languages, folder.export), folder.languages)
        from tf_mumt.model.loading import load_keras_file, load_model

        trained = load_model(run) if run else load_keras_file(folder.path)
        return cls.from_model(trained.model, trained.vocabulary, trained.config)

    @classmethod
    def from_model(cls, model: "EncoderDecoder", vocabulary: Vocabulary, config: "Config") -> "Translator":
        """Over a network in memory; it follows any later change to the weights."""
        network = keras_network(model, vocabulary, config)
        return cls.from_engines(Engines(load_network=lambda: network), vocabulary, config)

    @classmethod
    def from_phrases(
        cls, phrases: "PhraseTranslator", vocabulary: Vocabulary, config: "Config"
    ) -> "Translator":
        return cls.from_engines(Engines(load_phrases=lambda: phrases), vocabulary, config)

    @classmethod
    def from_engines(cls, engines: Engines, vocabulary: Vocabulary, config: "Config") -> "Translator":
        translator = cls(Pipeline(engines, vocabulary, config), config.languages)
        if engines.load_phrases:
            translator._load_lexicon = cache(lambda: PhraseLexicon(engines.phrases()))
        return translator

    @property
    def engines(self) -> tuple[str, ...]:
        """What `engine` may be, besides "auto"."""
        return self._model.engines

    def chosen_engines(
        self, texts: Iterable[str], to: str, *, engine: str = AUTO, source: str | None = None
    ) -> list[str]:
        """The one that translates each text. An export that has both says only "auto"."""
        return self._model.choose(checked_texts(texts), self._checked_search(to, engine, source))

    def identify(self, texts: Iterable[str], to: str | None = None) -> list[Identification | None]:
        """Which of `languages` each text is in; None for one with no word. It takes a model with phrases.

        With `to`, the source that `translate` assumes, which is `to` itself only on clear evidence.
        """
        return self._model.identify(checked_texts(texts), None if to is None else self._language(to))

    def translate(
        self,
        texts: Iterable[str],
        to: str,
        beam: int = DEFAULT_BEAM,
        batch_size: int = DEFAULT_BATCH_SIZE,
        *,
        engine: str = AUTO,
        source: str | None = None,
        terms: Terms | None = None,
    ) -> list[str]:
        """`beam=1` is the narrowest search. Without `source`, each text's language is identified."""
        rows = self.alternatives(texts, to, 1, beam, batch_size, engine=engine, source=source, terms=terms)
        return [found[0].text for found in rows]

    def translate_file(
        self, path: Path | str, output: Path | str, to: str, *, format: str | None = None, **options: Any
    ) -> list[str]:
        """A document, a file of lines or a folder, with `translate`'s options. Returns notices for the user."""
        if format not in (None, "text"):
            raise MumtError(f'Unknown format {format!r}. Give "text", or leave it to the file\'s extension.')
        to, source = self._tags(to, options.pop("source", None))
        request = FileRequest.of(path, output, to=to, source=source, as_lines=format == "text", **options)
        notices: list[str] = []
        job = FileJob(request, self.languages, self._files(), notices.append)
        own = self.for_request(request, notices.append, lambda notice: notices.append(f"{path}: {notice}."))
        job.run(own.drafter(job))
        return list(map(printable, notices))

    def for_request(self, request: FileRequest, notify: Notify, unplaced: Notify) -> "Translator":
        """With its corrections and terms. `unplaced` hears of each term that finds no place."""
        own, to, source = self, request.to, request.source
        if sheet := request.corrections:
            own = own.with_corrections(sheet, to, source)
            if not (own._corrected and own._corrected.corrections):  # the reviewer may have typed over drafts
                notify(f"{sheet} has nothing in its column `correction`, so no draft was replaced.")
        if (terms := request.terms) is not None:
            own = own.with_terms(terms, to, source, lambda *found: unplaced(describe_unplaced(*found)))
        return own

    def drafter(self, job: FileJob) -> Drafter:
        request = job.request
        own = self.checked_for(job.opening(), request.to, request.source, request.path)

        def is_outdated(text: str, draft: str) -> bool:
            parts = split_by_memory(self.memory, text, request.to, request.source)
            lacks_term = self._terms and self._terms.lacking(text, draft, request.to, request.source)
            return bool(lacks_term) or any(part.language for part in parts)

        return Drafter(request, own.alternatives, own.drafts, self._corrected, is_outdated, self)

    def checked_for(
        self, texts: Sequence[str], to: str, source: str | None, file: Path | None = None
    ) -> "Translator":
        """Refuses texts that are plainly in `to`, not in `source`. What it gives trusts the rest of their job."""
        self._target(to, source)
        to, source = self._tags(to, source)
        if self._checks_source and source not in (None, to):
            refuse_swapped(self, {(str(source), to): texts}, file)
        own = copy.copy(self)
        own._checks_source = False
        return own

    def alternatives(
        self,
        texts: Iterable[str],
        to: str,
        n: int = DEFAULT_BEAM,
        beam: int = DEFAULT_BEAM,
        batch_size: int = DEFAULT_BATCH_SIZE,
        *,
        engine: str = AUTO,
        source: str | None = None,
        terms: Terms | None = None,
    ) -> list[list[Hypothesis]]:
        """Up to `n` different translations of each text, best first, from a beam at least `n` wide."""
        own = self if terms is None else self.with_terms(terms, to, source)
        search = sized(self._checked_search(to, engine, source), n, beam, batch_size)

        def ranked(texts: list[str]) -> list[list[Hypothesis]]:
            return [result.hypotheses for result in own._search(texts, search, n)]

        return around_memory(self._parts(texts, to, source), ranked, joined)

    def drafts(
        self,
        texts: Iterable[str],
        to: str,
        beam: int = DEFAULT_BEAM,
        batch_size: int = DEFAULT_BATCH_SIZE,
        *,
        n: int = 1,
        engine: str = AUTO,
        source: str | None = None,
        terms: Terms | None = None,
    ) -> list[Draft]:
        """The translations, each with a confidence, warnings of what is probably wrong, and `n` alternatives."""
        own = self if terms is None else self.with_terms(terms, to, source)
        search = sized(self._checked_search(to, engine, source), n, beam, batch_size)

        def drafted(texts: list[str]) -> list[Draft]:
            return own._drafts(texts, own._search(texts, search, n), to, source)

        return around_memory(self._parts(texts, to, source), drafted, joined_draft)

    def as_drafts(
        self,
        texts: Sequence[str],
        found: Sequence[Sequence[Hypothesis]],
        to: str,
        *,
        engine: str,
        source: str | None = None,
    ) -> list[Draft]:
        """Of hypotheses that `engine` has already given, such as samples. Each text's first is judged."""
        return self._drafts(texts, [Result(list(each), engine) for each in found], to, source)

    def with_terms(
        self, terms: Terms, to: str | None = None, source: str | None = None, report: Report | None = None
    ) -> "Translator":
        """One that shares this model, and always uses the terms. A file must have some for `to` and `source`."""
        tags = (tag and find_language(tag, self.languages) for tag in (to, source))
        own, glossary = copy.copy(self), Glossary.of(terms, self.languages, *tags)
        glossary.refuse_swapped(self)
        own._terms = TermPlacer(self._model, self.languages, glossary, self._orthographies, report)
        return own

    def with_corrections(
        self, sheet: Path | str, to: str | None = None, source: str | None = None
    ) -> "Translator":
        """One that shares this model, and gives back what a review sheet has corrected. It must be into `to`."""
        tags = (tag and find_language(tag, self.languages) for tag in (to, source))
        own = copy.copy(self)
        own._corrected = read_sheet(sheet)
        corrections = corrections_of(own._corrected, Path(sheet), self.languages, *tags)
        refuse_swapped_corrections(self, corrections, Path(sheet))
        own.memory = TranslationMemory([*self.memory.corrections, *corrections])
        return own

    def sample(
        self,
        texts: Iterable[str],
        to: str,
        n: int = 1,
        temperature: float = 1.0,
        seed: int = 0,
        batch_size: int = DEFAULT_BATCH_SIZE,
    ) -> list[list[Hypothesis]]:
        """`n` random translations of each text. They depend on the seed and that text alone."""
        if not COLDEST <= temperature <= HOTTEST:
            raise MumtError(f"The temperature must be from {COLDEST} to {HOTTEST:g}, not {temperature}.")
        draws = range(checked_count("n", n))
        repeated = [text for text in checked_texts(texts) for _ in draws]
        seeds = [f"{seed}:{row % len(draws)}" for row in range(len(repeated))]
        samples = self._model.sample(
            repeated, self._target(to), seeds, float(temperature), checked_batch_size(batch_size)
        )
        return [samples[start : start + n] for start in range(0, len(samples), n)]

    def score(
        self, texts: Iterable[str], translations: Iterable[str], to: str, batch_size: int = DEFAULT_BATCH_SIZE
    ) -> list[float]:
        """The mean log-probability of a piece of each translation, given its text, by the network."""
        sources, targets = checked_texts(texts), checked_texts(translations)
        if len(sources) != len(targets):
            raise MumtError(f"There are {len(sources):,} texts but {len(targets):,} translations.")
        return self._model.score(sources, targets, self._target(to), checked_batch_size(batch_size))

    def alignment(
        self,
        source: str,
        translation: str,
        to: str,
        *,
        engine: str = AUTO,
        source_language: str | None = None,
    ) -> Alignment | None:
        """From word to word: the network's attention, or the links of the phrases that were used.

        None for an export, projected cross-attention, an over-long pair, or a translation that the phrases
        would not give.
        """
        return self._model.align(source, translation, self._checked_search(to, engine, source_language))

    def _checked_search(self, to: str, engine: str, source: str | None) -> Search:
        language = self._target(to, source)
        if engine not in ENGINES:
            raise MumtError(f"Unknown engine {engine!r}. The engines are: {', '.join(ENGINES)}.")
        return Search(language, engine, None if source is None else self._language(source))

    def _search(self, texts: list[str], search: Search, n: int) -> list[Result]:
        results = (self._terms or self._model).search(texts, search)
        return [result.with_hypotheses(_distinct(result.hypotheses)[:n]) for result in results]

    def _drafts(
        self, texts: Sequence[str], results: list[Result], to: str, source: str | None
    ) -> list[Draft]:
        to, source = self._tags(to, source)
        lexicon, others = self._load_lexicon(), [tag for tag in self.sources if tag != to]
        if lexicon is None and source is None and len(others) == 1:
            source = others[0]
        if source:  # an export does not repeat what it was told
            results = [result._replace(source=Identification(source, 1.0)) for result in results]
        drafts = drafts_of(lexicon, texts, results, to, self._orthographies)
        if self._terms is None:
            return drafts
        return list(map(with_term_warnings, drafts, *self._terms.terms_in(texts, results, to)))

    def _parts(self, texts: Iterable[str], to: str, source: str | None) -> list[list[Part]]:
        texts, tags = checked_texts(texts), self._tags(to, source)
        self.checked_for(texts, to, source)
        return [split_by_memory(self.memory, text, *tags) for text in texts]

    def _tags(self, to: str, source: str | None) -> tuple[str, str | None]:
        """As the model spells them."""
        return find_language(to, self.languages), source and find_language(source, self.languages)

    def _target(self, to: str, source: str | None = None) -> int:
        to, source = self._tags(to, source)
        if to not in self.targets or source not in (None, to, *self.sources):
            raise MumtError(
                f"This export translates only from {' or '.join(self.sources)} into {' or '.join(self.targets)}. "
                "For another direction, use its run, or export that without --from and --to."
            )
        return self._language(to)

    def _language(self, tag: str) -> int:
        return self.languages.index(find_language(tag, self.languages))


def _distinct(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    """Different pieces or phrases can spell the same text."""
    best: dict[str, Hypothesis] = {}
    for hypothesis in hypotheses:
        best.setdefault(hypothesis.text, hypothesis)
    return list(best.values())
