"""Warnings about text that can be read, but is probably not what its owner thinks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tf_mumt.data.checks.profiles import NOISE_PATTERNS, Profile
from tf_mumt.data.corpus import Corpus

FEWEST_SENTENCES = 5000
FEWEST_PAIRS = 500
_MOST_OF_A_KIND = 10
_WORRYING_LOSS = 0.25
_WORRYING_MIXTURE = 0.2
_NOISE_ADVICE = {
    "tabs": "has tabs inside most lines, which are read as spaces. If it is a table, keep only the text's "
    "column, or list it alone under data.parallel",
    "markup": "has JSON or markup on most lines, which would be learnt as text. For JSON Lines that are not "
    "one of several aligned files, set `format: jsonl` beside its path",
    "cues": "has the timings of subtitles, which would be learnt as text. Under data.monolingual, set "
    "`format: srt` or `format: vtt` beside its path",
    "numbers": "has only a number on most {language} lines. If that is a column of row numbers, name the "
    "columns of text with `columns` beside its path",
    "garbled": "has text like Ã© where é may be meant, as when UTF-8 is read in another encoding. "
    "Check the `encoding` setting and the file",
}
_LOSS_ADVICE = {
    "too_long": "Set `split_sentences: true` beside a monolingual file's path, or raise model.max_length",
    "control_characters": "Check the file's encoding and line ends",
    "equal_sides": "Check that both sides are translated",
    "length_ratio": "Check that the sides are aligned",
    "validation_overlap": "Check that the validation files are not training files",
}


def corpus_warnings(corpora: Sequence[Corpus], languages: Sequence[str]) -> Iterator[str]:
    for language in languages:
        # Pairs often repeat the monolingual text, so the largest corpus counts and not the sum.
        most = max(corpus.kept for corpus in corpora if language in corpus.languages)
        if most < FEWEST_SENTENCES:
            yield (
                f"{language} is too small to learn from: its largest corpus keeps {most:,} lines. "
                f"Give it at least {FEWEST_SENTENCES:,}, and ten times that if you can."
            )
    if small := [corpus for corpus in corpora if len(corpus.languages) == 2 and corpus.kept < FEWEST_PAIRS]:
        names = ", ".join(f"{corpus.name} ({corpus.kept:,})" for corpus in small)
        yield f"Parallel text of under {FEWEST_PAIRS} pairs is too small to teach much: {names}."
    for corpus in corpora:
        for reason, dropped in corpus.dropped.items():
            if reason in _LOSS_ADVICE and dropped.count > _WORRYING_LOSS * corpus.read:
                share = dropped.count / corpus.read
                yield f"{corpus.name} loses {share:.0%} of its lines to {reason}. {_LOSS_ADVICE[reason]}."


def source_warnings(profiles: Sequence[Profile]) -> Iterator[str]:
    for find in (_same_text_twice, _script_mismatches, misalignment_warnings, _noise):
        warnings = list(find(profiles))
        yield from warnings[:_MOST_OF_A_KIND]
        if len(warnings) > _MOST_OF_A_KIND:
            yield f"{len(warnings) - _MOST_OF_A_KIND:,} more warnings like the last are not shown."


def _noise(profiles: Sequence[Profile]) -> Iterator[str]:
    for profile in profiles:
        source = profile.source
        if not any(side.rows for side in profile.sides.values()):
            yield f"{source.name()} holds no text."
        if profile.unpaired:
            yield (
                f"{source.name()}: {profile.unpaired:,} of its units have fewer than two of the run's languages "
                f"and are left out, the first at line {profile.first_unpaired}."
            )
        unwrap = "Put a whole text on each" if profile.detectors else "Set `format: wrapped` beside its path"
        for language, side in profile.sides.items():
            path = source.paths[language]
            if profile.detectors and side.alike > max(2, side.sampled / 2):
                yield (
                    f"{path}: most of its {language} lines start with the same words, as credits "
                    "or labels do. Check that `columns` points at the text."
                )
            if source.inputs[0].format == "text" and side.wrapped_at:
                yield (
                    f"{path} looks hard-wrapped at about {side.wrapped_at} columns, so its lines "
                    f"are pieces of sentences. {unwrap}."
                )
            for name, count in side.noise.items():
                if count > NOISE_PATTERNS[name][1] * side.sampled:
                    yield f"{path} {_NOISE_ADVICE[name].format(language=language)}."


def misalignment_warnings(profiles: Sequence[Profile]) -> Iterator[str]:
    for profile in profiles:
        source = profile.source
        for (first, second), detector in profile.detectors.items():
            slips = detector.finish()
            for found in slips:
                distance = "a line" if abs(found.shift) == 1 else f"{abs(found.shift)} lines"
                yield (
                    f"The sides of {source.name((first, second))} seem misaligned by {distance} near "
                    f"line {found.line}: from there, {second} comes {'later' if found.shift > 0 else 'earlier'} than "
                    f"the {first} that it translates. Look for a missing, split or extra line."
                )
            if slips:
                break


def _same_text_twice(profiles: Sequence[Profile]) -> Iterator[str]:
    owners: dict[bytes, tuple[str, Profile]] = {}
    for profile in profiles:
        for language, side in profile.sides.items():
            other, owner = owners.setdefault(side.digest.digest(), (language, profile))
            if side.rows and other != language:
                yield (
                    f"The same file, or a copy of it, stands under two languages: {owner.source.paths[other]} as "
                    f"{other} and {profile.source.paths[language]} as {language}. Check the paths."
                )


def _script_mismatches(profiles: Sequence[Profile]) -> Iterator[str]:
    rows_by_script: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    sides = [(each.source.paths[tag], tag, side) for each in profiles for tag, side in each.sides.items()]
    for _, language, side in sides:
        for script, count in side.scripts.items():
            rows_by_script[language][script] += side.rows * count / side.sampled
    for path, language, side in sides:
        if not side.scripts:
            continue
        usual = max(rows_by_script[language], key=rows_by_script[language].__getitem__)
        others = Counter({script: count for script, count in side.scripts.items() if script != usual})
        share = others.total() / side.scripts.total()
        if share > _WORRYING_MIXTURE:
            yield (
                f"{path}: about {share:.0%} of its {language} lines are in {others.most_common(1)[0][0]} script, "
                f"but most {language} text is in {usual} script. Check its language, and the order of its columns."
            )
