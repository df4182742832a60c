"""The share of terms placed, and BLEU with and without them, on validation text.

    python benchmarks/terms.py sorbian RUN DATA [--engine network] [--lines N]

A term is a phrase of one or two uncommon words, with the one of the table's translations that its references have
most often, and at least three times in four. A word that the model has never seen is made by spelling one
backwards: the target alone, or the source too, in the list and in the text. Targets are spelt forwards again for
scoring. Each text is also translated without terms. Phrases are also tried by post-editing, as for an export.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
import sacrebleu
from tasks import TASKS

from tf_mumt import Translator
from tf_mumt.results import PHRASES
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.smt import batches
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.packed_tables import unpacked
from tf_mumt.smt.decoder.phrase_model import PhraseModel, translate
from tf_mumt.smt.decoder.spans import look_up_spans
from tf_mumt.smt.decoder.tables import EDGE
from tf_mumt.smt.decoder.tokenizer import to_codes, to_text, tokenize, word_ids
from tf_mumt.text.word_splitting import split_words
from tf_mumt.translation.terms.glossary import TermList
from tf_mumt.translation.terms.placing import unplaced

COMMON_WORDS = 100


def draw_terms(
    phrase_model: PhraseModel, sources: Sequence[str], references: Sequence[str]
) -> dict[str, str]:
    """At most one for each line."""
    table, target = unpacked(phrase_model.table), phrase_model.target

    def spelt(entry: int) -> str:
        words = table.words[table.offsets[entry] : table.offsets[entry + 1]].tolist()
        letters = (target.letters[target.offsets[word] : target.offsets[word + 1]] for word in words)
        return " ".join(map(to_text, letters)) if min(words, default=0) >= COMMON_WORDS else ""

    codes = to_codes(sources)
    tokens = tokenize(NUMPY, phrase_model.letters, codes)
    ids = word_ids(NUMPY, phrase_model.source, tokens)
    spans, lines = look_up_spans(NUMPY, table, ids), np.cumsum(ids == EDGE) - 1
    seen, attested = Counter[str](), defaultdict[str, Counter[str]](Counter)
    for shorter, start in zip(*np.nonzero(spans.counts[:2]), strict=True):
        phrase = to_text(codes[tokens.starts[start] : tokens.ends[start + shorter]])
        if ids[start : start + shorter + 1].min() >= COMMON_WORDS and phrase.replace(" ", "").isalpha():
            seen[phrase] += 1
            reference, first = (
                f" {' '.join(split_words(references[lines[start]]))} ",
                spans.firsts[shorter, start],
            )
            options = map(spelt, range(first, first + spans.counts[shorter, start]))
            attested[phrase].update(
                [each for each in options if each.replace(" ", "").isalpha() and f" {each} " in reference][:1]
            )
    terms = [
        (phrase, best)
        for phrase, counts in attested.items()
        for best, count in counts.most_common(1)
        if 4 * count >= 3 * seen[phrase]
    ]
    return dict(random.Random(0).sample(terms, min(len(terms), len(sources))))


def replaced(lines: Sequence[str], replacements: Mapping[str, str]) -> list[str]:
    terms, done = TermList(replacements.items()), []
    for line in lines:
        for start, end, found, (target,) in reversed(terms.find(line)):
            line = (
                line[:start] + (target[0].upper() + target[1:] if found[0].isupper() else target) + line[end:]
            )
        done.append(line)
    return done


def backwards(phrase: str) -> str:
    return " ".join(word[0] + word[:0:-1] + "q" for word in phrase.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("run", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--engine", default=PHRASES)
    parser.add_argument("--lines", type=int, default=1000)
    arguments = parser.parse_args()
    task, engine = TASKS[arguments.task], arguments.engine
    direction = task.paired if task.paired in task.scored else task.scored[0]
    assert direction is not None
    sides = task.references(arguments.data, "val")[direction]
    sources, references = (side[:: max(1, len(side) // arguments.lines)][: arguments.lines] for side in sides)
    terms = draw_terms(
        load_phrases(RunFolder(arguments.run).phrases).phrase_model(*direction), sources, references
    )
    translator = Translator.load(arguments.run)

    def measure(
        name: str, texts: list[str], listed: dict[str, str], given: bool, back: dict[str, str]
    ) -> None:
        drafts = translator.translate(
            texts, direction[1], engine=engine, source=direction[0], terms=listed if given else None
        )
        found = list(map(TermList(listed.items()).find, texts))
        wanted, lacking = sum(map(len, found)), sum(map(len, map(unplaced, found, drafts)))
        bleu = sacrebleu.corpus_bleu(replaced(drafts, back), [references]).score
        print(f"| {name} | {wanted - lacking:,} of {wanted:,} | {bleu:.1f} |", flush=True)

    respelt = replaced(sources, {source: backwards(source) for source in terms})
    new_targets = {source: backwards(target) for source, target in terms.items()}
    all_new = {backwards(source): target for source, target in new_targets.items()}
    forwards = {backwards(each): each for each in terms.values()}

    def with_terms(name: str) -> None:
        measure(name, sources, terms, True, {})
        measure(f"{name}, new targets", sources, new_targets, True, forwards)
        measure(f"{name}, new sources and targets", respelt, all_new, True, forwards)

    print(f"| {'→'.join(direction)}, {engine}, {len(sources):,} lines | placed | BLEU |\n| --- | --- | --- |")
    measure("no terms", sources, terms, False, {})
    measure("no terms, new sources", respelt, all_new, False, forwards)
    with_terms("terms")
    if engine == PHRASES:

        def unforced(phrase_model: PhraseModel, lines: Sequence[str], _: object, *search: object) -> object:
            return translate(NUMPY, phrase_model, to_codes(lines), *search)  # type: ignore[arg-type]

        with patch.object(batches, "translate_constrained", unforced):
            with_terms("by post-editing")


if __name__ == "__main__":
    main()
