"""Translate a task's references as people really type them, and give each way's chrF beside the plain text's.

What a perturbation added is taken off the translation before it is scored, and case is ignored for those that
change it. "Intact" is the share of lines in which all that was added came back as it should.
"""

import argparse
import random
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sacrebleu.metrics import CHRF
from tasks import TASKS

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.smt.decoder.operations import NUMPY
from tf_mumt.smt.decoder.tables import UNKNOWN
from tf_mumt.smt.decoder.tokenizer import to_codes, tokenize, word_ids

WORD = re.compile(r"[^\W\d_]{3,}")
# Model-written, from many languages. Those that a run's phrases know are left out.
NAMES = """Tavita Berlin Mary Okonkwo Siobhan Kowalczyk Ravindra Yuki Marlowe Thandiwe Bergen Winterthur Hannover
Carlotta Manuela Blanchard Sandoval Nakamura Oyelaran Fatima Giuseppe Henrike Isidora Joaquim Kirsten Leopoldo
Mwangi Nadezhda Orlando Priyanka Quentin Rosalind Stellan Tremaine Ulrike Valparaiso Wendeline Ximena Yevgenia
Zanzibar Kampala Asuncion Tromsø Córdoba Gdynia Brighton Waterloo Stanford Montana Bernhard Kinderley Grünberg"""


class Perturbation(NamedTuple):
    apply: Callable[[str, random.Random], str]
    undo: Callable[[str], str | None]  # None where the translation lacks what was added
    cased: bool = True


def framed(before: str, after: str = "") -> Perturbation:
    def undo(text: str) -> str | None:
        whole = text.startswith(before) and text.endswith(after)
        return text[len(before) : len(text) - len(after)] if whole else None

    return Perturbation(lambda text, _: before + text + after, undo)


def tagged(*pairs: tuple[str, str]) -> Perturbation:
    """Each pair goes around some words, within the pair before it."""

    def apply(text: str, rng: random.Random) -> str:
        words = text.split(" ")
        first, last = 0, len(words) - 1
        for _ in pairs:
            first = rng.randint(first, last)
            last = rng.randint(first, min(last, first + 3))
            places.append((first, last))
        for opener, closer in reversed(pairs):
            first, last = places.pop()
            words[first] = opener + words[first]
            words[last] += closer
        return " ".join(words)

    def undo(text: str) -> str | None:
        tags = [opener for opener, _ in pairs] + [closer for _, closer in reversed(pairs) if closer]
        found = re.fullmatch("(.*)" + "(.*)".join(map(re.escape, tags)) + "(.*)", text)
        return "".join(found.groups()) if found and all(text.count(tag) == 1 for tag in tags) else None

    places: list[tuple[int, int]] = []
    return Perturbation(apply, undo)


def within_words(mark: str) -> Perturbation:
    return Perturbation(lambda text, _: WORD.sub(lambda word: word[0][:2] + mark + word[0][2:], text), str)


def title(text: str, _: random.Random) -> str:
    return " ".join(word[:1].upper() + word[1:] for word in text.split(" "))


PERTURBATIONS = {
    "capitals": Perturbation(
        lambda text, _: text.upper(), lambda text: text if text == text.upper() else None, cased=False
    ),
    "Title Case": Perturbation(title, str, cased=False),
    "soft hyphens": within_words("\xad"),
    "direction marks": within_words("\u200f"),
    "no-break spaces": Perturbation(lambda text, _: text.replace(" ", "\xa0"), str),
    "indent": framed("\t\t"),
    "bullet": framed("- "),
    "number": framed("1. "),
    "heading": framed("## "),
    "quotes": framed("“", "”"),
    "brackets": framed("(", ")"),
    "outer tags": framed("<p>", "</p>"),
    "inline tags": tagged(("<b>", "</b>"), ("<g1>", "</g1>")),
    "lone tag": tagged(("<x1/>", "")),
    "BBCode": tagged(("[b]", "[/b]")),
    "ANSI": tagged(("\x1b[1m", "\x1b[0m")),
}


def unseen(names: list[str], language: str) -> list[str]:
    if not (path := RunFolder(arguments.run).phrases).exists():
        return names
    phrases = load_phrases(path)
    tokens = tokenize(NUMPY, phrases.letters, to_codes(names))
    ids = word_ids(NUMPY, phrases.vocabularies[language], tokens)[1::2]  # line feeds lie between
    return [name for name, word in zip(names, ids, strict=True) if word == UNKNOWN]


def with_names(lines: list[str], names: list[str], rng: random.Random) -> list[tuple[str, str]]:
    """Each line with a name in the place of one of its words, and that name."""
    rows = []
    for line in lines:
        if words := list(WORD.finditer(line)):
            word, name = rng.choice(words), rng.choice(names)
            rows.append((line[: word.start()] + name + line[word.end() :], name))
    return rows


def report(translator: Translator, direction: tuple[str, str], sources: list[str], wanted: list[str]) -> None:
    def translate(lines: list[str], to: str = direction[1]) -> list[str]:
        return translator.translate(lines, to, engine=arguments.engine)

    def chrf(lines: list[str], cased: bool) -> float:
        fold = str if cased else str.casefold
        return CHRF().corpus_score(list(map(fold, lines)), [list(map(fold, wanted))]).score

    translate(sources[:20])  # loads the tables
    start = time.process_time()
    rng, plain, name = random.Random(0), translate(sources), "→".join(direction)
    seconds, bleu = time.process_time() - start, score(plain, wanted, direction[1]).bleu
    print(f"| {name} | plain: BLEU {bleu:.2f}, {seconds:.2f} CPU seconds | | {chrf(plain, True):.1f} | | |")
    if not arguments.kinds:
        return
    for kind in arguments.kinds:
        apply, undo, cased = PERTURBATIONS[kind]
        outputs = translate([apply(line, rng) for line in sources])
        undone = list(map(undo, outputs))
        own = chrf([each or output for each, output in zip(undone, outputs, strict=True)], cased)
        usual, intact = chrf(plain, cased), 1 - undone.count(None) / len(undone)
        print(
            f"| {name} | {kind} | {own:.1f} | {usual:.1f} | {own - usual:+.1f} | {intact:.1%} |", flush=True
        )

    named = with_names(sources, unseen(NAMES.split(), direction[0]), rng)
    outputs = translate([line for line, _ in named])
    kept = sum(bool(re.search(rf"\b{each}\b", text)) for (_, each), text in zip(named, outputs, strict=True))
    print(f"| {name} | unseen names | | | | {kept / len(named):.1%} |")
    unchanged = sum(a.split() == b.split() for a, b in zip(translate(wanted), wanted, strict=True))
    print(f"| {name} | already in the target | | | | {unchanged / len(wanted):.1%} |", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run", type=Path)
parser.add_argument("data", type=Path, help="holds a folder for each task; see tasks.py")
parser.add_argument("task", choices=TASKS)
parser.add_argument("--split", choices=["val", "test"], default="test")
parser.add_argument("--engine", default="auto")
parser.add_argument("--lines", type=int, help="only the first so many")
parser.add_argument(
    "--kinds", nargs="*", choices=PERTURBATIONS, default=list(PERTURBATIONS), help="none: only plain text"
)
arguments = parser.parse_args()

print("| direction | input | chrF | plain chrF | difference | intact |\n" + "| --- " * 6 + "|")
model = Translator.load(arguments.run)
for direction, sides in TASKS[arguments.task].references(arguments.data, arguments.split).items():
    report(model, direction, *(side[: arguments.lines] for side in sides))
