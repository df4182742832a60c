"""Respell one language of a task one to one, train `recipe: phrases`, and compare chrF with the plain spelling's.

Output in the respelt language is scored once the respelling is undone. It exits with 1 if any is over 1.0 lower.
"""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from commands import measured, train_words, write_config
from tasks import TASKS

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.files.lines import read_lines

MOST_LOSS = 1.0
PAIRS = {"captions": ("en", "fr"), "luganda": ("en", "lg")}  # the second is respelt
TONES = dict(zip("aeiou", "31245", strict=True))
LETTER = r"[^\W\d_]"


class Respelling(NamedTuple):
    apply: Callable[[str, int], str]  # to a line, given its number
    undo: Callable[[str], str]


def for_letter(letter: str, mark: str) -> Respelling:
    """The small letter only, since a mark has no capital, and never a word of one letter."""
    own = re.escape(mark)
    return Respelling(
        lambda line, _: re.sub(rf"(?<={LETTER}){letter}|{letter}(?={LETTER})", mark, line),
        lambda line: re.sub(
            rf"(?<={LETTER}){own}+|{own}+(?={LETTER})", lambda run: letter * len(run[0]), line
        ),
    )


def for_stop(typed: str) -> Respelling:
    return Respelling(
        lambda line, _: re.sub(r"\.(?= |$)", typed, line), lambda line: line.replace(typed, ".")
    )


def with_apostrophe(line: str, number: int) -> str:
    """The language's own apostrophes make way."""
    return for_letter("r", "'").apply(line.replace("'", "’"), number)


RESPELLINGS = {
    "plain": Respelling(lambda line, _: line, lambda line: line),
    "tones": Respelling(
        lambda line, _: re.sub("(?i)[aeiou]", lambda vowel: vowel[0] + TONES[vowel[0].lower()], line),
        lambda line: re.sub("(?i)(a)3|(e)1|(i)2|(o)4|(u)5", r"\1\2\3\4\5", line),
    ),
    "digit": for_letter("r", "3"),
    "apostrophe": Respelling(with_apostrophe, lambda line: for_letter("r", "'").undo(line).replace("’", "'")),
    "colon": Respelling(
        lambda line, _: re.sub(f"a(?={LETTER})", "a:", line),
        lambda line: re.sub(f"a:(?={LETTER})", "a", line),
    ),
    "click": for_letter("c", "!"),
    "bar": for_letter("s", "|"),
    "equals": for_letter("m", "="),
    "look-alikes": Respelling(
        lambda line, number: re.sub(f"(?<={LETTER})['’](?={LETTER})", "''’ʼ‘`"[number % 6], line),
        lambda line: line,
    ),
    "colons": for_stop("::"),
    "wordspaces": for_stop("፡፡"),
    "danda": for_stop("|"),
}


def chrf_both_ways(task: str, name: str, data: Path, out: Path, split: str) -> tuple[float, float]:
    """Into English and out of it. A finished run in `out` is only scored again."""
    (english, tag), respelling, folder = PAIRS[task], RESPELLINGS[name], out / f"{task}-{name}"
    both = TASKS[task]._replace(languages=[english, tag], scored=[(english, tag)])
    if task == "captions":  # the pairs alone
        both = both._replace(monolingual=[])
    if not (folder / "run/held_out.json").exists():
        settings = both.settings(data) | {"recipe": "phrases"}
        folder.mkdir(parents=True, exist_ok=True)
        for kind, files in (
            ("mono", settings["data"]["monolingual"]),
            ("pairs", settings["data"]["parallel"][0]),
        ):
            if tag in files:
                lines = [respelling.apply(line, number) for number, line in enumerate(read_lines(files[tag]))]
                files[tag] = (folder / f"{kind}.{tag}").resolve()
                files[tag].write_text("".join(line + "\n" for line in lines), encoding="utf-8")
        measured(train_words(write_config(folder / "config.yaml", settings), folder / "run"), folder / "log")
    translator = Translator.load(folder / "run")
    sources, plain = both.references(data, split)[english, tag]
    into = translator.translate(
        [respelling.apply(line, number) for number, line in enumerate(plain)], english
    )
    out_of = list(map(respelling.undo, translator.translate(sources, tag)))
    return score(into, sources, english).chrf, score(out_of, plain, tag).chrf


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="holds a folder for each task; see tasks.py")
parser.add_argument("out", type=Path, help="for the runs")
parser.add_argument("--tasks", nargs="+", choices=PAIRS, default=list(PAIRS))
parser.add_argument("--respellings", nargs="+", choices=RESPELLINGS, default=list(RESPELLINGS))
parser.add_argument("--split", choices=["val", "test"], default="test")
arguments = parser.parse_args()

print("| task | respelling | into English | out of English |\n" + "| --- " * 4 + "|")
worst = 0.0
for task in arguments.tasks:
    found = {}
    for name in dict.fromkeys(["plain", *arguments.respellings]):
        found[name] = chrf_both_ways(task, name, arguments.data, arguments.out, arguments.split)
        changes = [own - plain for own, plain in zip(found[name], found["plain"], strict=True)]
        cells = [f"{own:.1f} ({change:+.1f})" for own, change in zip(found[name], changes, strict=True)]
        print(f"| {task} | {name} | {' | '.join(cells)} |", flush=True)
        worst = min(worst, *changes)
sys.exit(worst < -MOST_LOSS)
