"""Reads all of a config's text once, cleans it, and says what it found."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from tf_mumt.config.data import CleaningConfig
from tf_mumt.config.settings import Config
from tf_mumt.data.checks.advice import advise
from tf_mumt.data.checks.corpus_warnings import corpus_warnings, misalignment_warnings, source_warnings
from tf_mumt.data.checks.plan import UNTRAINED, DirectionPlan, plan_directions
from tf_mumt.data.checks.profiles import Profile
from tf_mumt.data.checks.report import REPORT_FORMAT, corpus_summary, describe, file_summaries, some_names
from tf_mumt.data.checks.swaps import SwapDetector
from tf_mumt.data.cleaning import REASONS, Cleaner, LengthRatios, ValidationText, longest_kept
from tf_mumt.data.corpus import Corpus, CorpusBuilder, CorpusKey
from tf_mumt.data.dictionaries import CHOICE_MARKS, Dictionaries, dictionary_warnings, merged, read_word_lists
from tf_mumt.data.orthography.learning import learn_orthographies
from tf_mumt.data.readers.prose.plain import UnequalLinesError
from tf_mumt.data.readers.rows import lengths_of
from tf_mumt.data.readers.sources import Reading, Source, monolingual_sources, normalized, parallel_sources
from tf_mumt.data.sampling import Sampler
from tf_mumt.errors import CorpusError
from tf_mumt.text.orthography import Orthography

SAMPLE_ROWS = 200_000
SAMPLE_CHARACTERS = 24_000_000  # of one corpus
ALL_SAMPLES_CHARACTERS = 96_000_000  # of the monolingual corpora together, and of the parallel ones
MOST_VALIDATION_ROWS = 200_000  # of one pair
MOST_VALIDATION_CHARACTERS = 100_000_000

Pair = tuple[str, str]
_ONLY_EMPTY_ROWS = CleaningConfig.model_validate({reason: reason == "empty" for reason in REASONS})


@dataclass(frozen=True)
class Inspection:
    monolingual: dict[str, Corpus]
    parallel: dict[Pair, Corpus]  # each key is in alphabetical order, as are the sides of its rows
    synthetic: dict[Pair, Corpus]  # by the machine-made language, then the other; sides as in `parallel`
    dictionaries: Dictionaries
    validation: dict[Pair, list[Pair]]
    validation_corpora: list[Corpus]
    plan: list[DirectionPlan]
    warnings: list[str]
    sources: list[Source]
    advice: list[str]
    orthographies: dict[str, Orthography]

    @property
    def corpora(self) -> list[Corpus]:
        """All that is trained on."""
        return [*self.monolingual.values(), *self.parallel.values(), *self.synthetic.values()]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": REPORT_FORMAT,
            "monolingual": {corpus.name: corpus_summary(corpus) for corpus in self.monolingual.values()},
            "parallel": {corpus.name: corpus_summary(corpus) for corpus in self.parallel.values()},
            "synthetic": {
                corpus.name: corpus_summary(corpus) | {"synthetic": corpus.synthetic}
                for corpus in self.synthetic.values()
            },
            "dictionaries": {":".join(pair): {"kept": len(rows)} for pair, rows in self.dictionaries.items()},
            "validation": {corpus.name: corpus_summary(corpus) for corpus in self.validation_corpora},
            "orthography": {tag: each.model_dump(mode="json") for tag, each in self.orthographies.items()},
            "plan": [each._asdict() | {"objectives": list(each.objectives)} for each in self.plan],
            "warnings": self.warnings,
            "files": file_summaries(self.sources),
            "advice": self.advice,
        }

    def describe(self) -> str:
        return describe(self.to_json())


def inspect_corpora(config: Config) -> Inspection:
    # Every file is found before any is read, so that a wrong path is reported at once.
    data, reading = config.data, Reading(config.languages, config.data.encoding)
    single = {tag: monolingual_sources(tag, entries, reading) for tag, entries in data.monolingual.items()}
    paired = parallel_sources(data.entries("parallel"), reading)
    held = parallel_sources(data.entries("validation"), reading)
    _require_text(config, [*single, *(language for source in paired for language in source.paths)])

    word_lists = read_word_lists(data.entries("dictionaries"), reading)

    profiles: list[Profile] = []
    as_given = config.changed(data={"cleaning": _ONLY_EMPTY_ROWS})
    validation_corpora = _read_parallel(held, as_given, {}, profiles)
    validation = {_pair(corpus): _validation_rows(corpus) for corpus in validation_corpora}
    held_lines: defaultdict[str, list[str]] = defaultdict(list)
    for pair, rows in validation.items():
        for language, side in zip(pair, zip(*rows, strict=True), strict=True):
            held_lines[language] += side
    held_out = {tag: ValidationText(lines) for tag, lines in held_lines.items()}

    of_pairs = _read_parallel(paired, config, held_out, profiles)
    parallel = {_pair(corpus): corpus for corpus in of_pairs if not corpus.synthetic}
    synthetic = {_pair(corpus): corpus for corpus in of_pairs if corpus.synthetic}
    monolingual = {}
    for language in filter(single.__contains__, config.languages):
        key = CorpusKey((language,))
        builder = _builder(key, config, held_out, 1.0, len(single))
        profiles += [_read(source, {key: builder}) for source in single[language]]
        monolingual[language] = _not_empty(builder.finish(), config)
    corpora = [*monolingual.values(), *of_pairs]
    _require_text(config, [language for corpus in corpora for language in corpus.languages])
    _refuse_swaps(corpora, profiles, word_lists)

    orthographies = learn_orthographies(config, corpora)
    letters = {tag: set(each.letters) & set(CHOICE_MARKS) for tag, each in orthographies.items()}
    if any(letters.values()):
        word_lists = read_word_lists(data.entries("dictionaries"), reading, letters)
    dictionaries = merged(word_lists.values())

    plan = plan_directions(config, parallel, synthetic)
    warnings = [
        *(warning for source in (*paired, *held) for warning in source.warnings),
        *source_warnings(profiles),
        *corpus_warnings(corpora, config.languages),
        *dictionary_warnings(dictionaries, corpora),
    ]
    if dictionaries and not config.train.has_phrases:
        warnings.append("data.dictionaries goes unused: no stage has the lexicon objective.")
    if untrained := ", ".join(f"{each.source}→{each.target}" for each in plan if each.method == UNTRAINED):
        warnings.append(f"No stage teaches {untrained}. Add back_translation to a stage's objectives.")
    sources = [*(source for each in single.values() for source in each), *paired, *word_lists, *held]
    return Inspection(
        monolingual,
        parallel,
        synthetic,
        dictionaries,
        validation,
        validation_corpora,
        plan,
        list(dict.fromkeys(warnings)),
        sources,
        list(advise(config.languages, corpora, dictionaries, validation, sources)),
        orthographies,
    )


def _require_text(config: Config, languages_with_text: Sequence[str]) -> None:
    if missing := [language for language in config.languages if language not in languages_with_text]:
        raise CorpusError(
            f"There is no training text for {', '.join(missing)}. Give a file as data.monolingual.{missing[0]}, "
            "or take the language out of `languages`.",
            setting=f"data.monolingual.{missing[0]}",
        )


def _refuse_swaps(
    corpora: Sequence[Corpus], profiles: Sequence[Profile], word_lists: Mapping[Source, Dictionaries]
) -> None:
    """Monolingual text is believed, then parallel files from the largest down."""
    detector = SwapDetector()
    samples = {profile.source: profile.samples for profile in profiles}
    sizes = {source: part.read for corpus in corpora for source, part in corpus.contributions.items()}
    for corpus in corpora:
        if len(corpus.languages) == 1:
            detector.learn(corpus.files[0].name, {corpus.languages: corpus.sample})
    for source in sorted(sizes, key=sizes.__getitem__, reverse=True):
        detector.refuse_swapped(source, samples[source])
        detector.learn(some_names(source.files()), samples.pop(source))
    if word_lists:  # single words need more text to be judged by
        detector.learn("the training text", {corpus.languages: corpus.sample for corpus in corpora})
    for source, pairs in {**samples, **word_lists}.items():
        detector.refuse_swapped(source, pairs)


def _read_parallel(
    sources: Sequence[Source], config: Config, held_out: Mapping[str, ValidationText], profiles: list[Profile]
) -> list[Corpus]:
    """Two passes: the first finds which pairs there are, and the median ratio of each one's lengths."""
    ratios: defaultdict[CorpusKey, LengthRatios] = defaultdict(LengthRatios)
    pairs_of = {source: _pairs_in(source, ratios) for source in sources}
    _require_synthetic_sides(pairs_of)
    builders = {
        pair: _builder(pair, config, held_out, ratios[pair].median(), len(ratios))
        for pair in sorted(ratios, key=_in_order)
    }
    with_pairs = {source.setting for source, pairs in pairs_of.items() if pairs}
    for source, pairs in pairs_of.items():
        if pairs:
            profiles.append(_read(source, {pair: builders[pair] for pair in pairs}))
        elif not source.may_be_empty or source.setting not in with_pairs:
            raise source.no_pairs()
    corpora = {pair: builder.finish() for pair, builder in builders.items()}
    for pairs in filter(None, pairs_of.values()):
        # A memory of many languages may hold next to nothing of some pairs, and that is no mistake.
        _not_empty(max((corpora[pair] for pair in pairs), key=lambda corpus: corpus.kept), config)
    return [corpus for corpus in corpora.values() if corpus.kept]


def _pairs_in(source: Source, ratios: defaultdict[CorpusKey, LengthRatios]) -> list[CorpusKey]:
    try:
        return sorted(set(_survey(source, ratios)), key=_in_order)
    except UnequalLinesError as error:
        # The counts say that a line is missing; this says where.
        profile = Profile(source, list(combinations(sorted(source.paths), 2)))
        with suppress(UnequalLinesError):
            for rows in source.rows():
                profile.add(rows, rows)
        error.args = (" ".join([str(error), *misalignment_warnings([profile])]),)
        raise


def _survey(source: Source, ratios: defaultdict[CorpusKey, LengthRatios]) -> Iterator[CorpusKey]:
    for rows in source.rows():
        lengths = {language: lengths_of(texts) for language, texts in rows.texts.items()}
        for first, second in combinations(sorted(lengths), 2):
            if np.any(lengths[first] * lengths[second]):
                # Among three or more languages, the pairs without the machine-made one are real.
                synthetic = source.synthetic if source.synthetic in (first, second) else None
                key = CorpusKey((first, second), synthetic)
                ratios[key].add_pairs(lengths[first], lengths[second])
                yield key


def _in_order(key: CorpusKey) -> tuple[str, ...]:
    return *key.languages, key.synthetic or ""


def _require_synthetic_sides(pairs_of: Mapping[Source, Sequence[CorpusKey]]) -> None:
    """A file that names its own languages shows only when it is read whether it has that side."""
    found = {source.setting for source, pairs in pairs_of.items() if any(pair.synthetic for pair in pairs)}
    for source, pairs in pairs_of.items():
        if pairs and source.synthetic and source.setting not in found:
            languages = sorted({language for pair in pairs for language in pair.languages})
            raise CorpusError(
                f"{source.setting}.synthetic names {source.synthetic!r}, but {source.name()} has no pair with "
                f"it. Name the side that a machine made: one of {', '.join(languages)}.",
                setting=f"{source.setting}.synthetic",
                file=source.files()[0],
            )


def _builder(
    key: CorpusKey, config: Config, held_out: Mapping[str, ValidationText], median_ratio: float, corpora: int
) -> CorpusBuilder:
    cleaner = Cleaner(config, [held_out.get(tag, ValidationText()) for tag in key.languages], median_ratio)
    rng = np.random.default_rng([config.seed, zlib.crc32(key.name.encode())])
    sampler = Sampler(rng, SAMPLE_ROWS, min(SAMPLE_CHARACTERS, ALL_SAMPLES_CHARACTERS // corpora))
    return CorpusBuilder(key, cleaner, sampler)


def _read(source: Source, builders: Mapping[CorpusKey, CorpusBuilder]) -> Profile:
    profile = Profile(source, [key.languages for key in builders])
    for builder in builders.values():
        builder.include(source)
    for raw in source.raw_rows():
        rows = normalized(raw)
        profile.add(raw, rows)
        for builder in builders.values():
            builder.add(source, rows)
    return profile


def _not_empty(corpus: Corpus, config: Config) -> Corpus:
    if any(lengths.quantile(1) for lengths in corpus.lengths.values()):
        return corpus
    files = some_names(corpus.files)
    if corpus.dropped.keys() <= {"empty"} or corpus.kept:
        raise corpus.error(f"The {corpus.name} corpus is empty: there is no text in {files}.")
    losses = ", ".join(f"{dropped.count:,} for {reason}" for reason, dropped in corpus.dropped.items())
    advice = ""
    if "too_long" in corpus.dropped:
        advice = f" Over {longest_kept(config):,} characters is too long; see `split_sentences` and model.max_length."
    elif "equal_sides" in corpus.dropped:
        advice = " Is the same file given under two languages?"
    raise corpus.error(
        f"Nothing is left of the {corpus.name} corpus ({files}): cleaning dropped {losses}.{advice} "
        "Each rule has a switch in data.cleaning."
    )


def _validation_rows(corpus: Corpus) -> list[Pair]:
    if corpus.kept > MOST_VALIDATION_ROWS or corpus.characters > MOST_VALIDATION_CHARACTERS:
        raise corpus.error(
            f"The {corpus.name} validation text ({some_names(corpus.files)}) is over the limit of "
            f"{MOST_VALIDATION_ROWS:,} pairs or {MOST_VALIDATION_CHARACTERS:,} characters. "
            "A thousand pairs are enough; move the rest to data.parallel."
        )
    whole = [corpus.sample] if len(corpus.sample) == corpus.kept else corpus.chunks()
    return [(first, second) for chunk in whole for first, second in chunk]


def _pair(corpus: Corpus) -> Pair:
    """In alphabetical order, but with a machine-made language first."""
    first, second = corpus.languages
    return (second, first) if corpus.synthetic == second else (first, second)
