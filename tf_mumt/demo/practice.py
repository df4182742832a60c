"""Files to practise the guides on: the demo's sentences, kept as a language worker might keep them."""

import csv
import random
from io import BytesIO, StringIO
from pathlib import Path

import xlsxwriter

from tf_mumt.demo.grammar import english, french, german
from tf_mumt.demo.meanings import World, read_words
from tf_mumt.demo.sample import SEED
from tf_mumt.errors import MumtError
from tf_mumt.files.atomic import atomic_file, write_text

PAIRS, LINES, STORY = 5_000, 5_000, 12  # with fewer, `mumt check` would warn
SENTENCES_A_PARAGRAPH = 3
NOUNS = ("person", "animal", "place")
CONFIG = """\
# These files are synthetic: a small, model-written grammar drew them. Real text is much harder.
languages: [en, de]
data:
  parallel: [texts/sentences.xlsx]
  dictionaries: [texts/words.csv]
  monolingual: {de: texts/stories.de.txt}
train: {minutes: 2}
"""
BOOKS = {"MRK": 220, "LUK": 200, "JHN": 40, "ACT": 60}  # with their verses
VERSES_A_CHAPTER = 20
BOOKS_CONFIG = """\
# These verses are not Scripture: a small, model-written grammar drew them.
languages: [en, fr, de]
recipe: phrases
data:
  parallel:
    - {en: books/en/, fr: books/fr/, de: books/de/}
"""


def write_practice(folder: Path) -> None:
    """The training text goes in texts/, beside its config and a story that it does not have."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise MumtError(f"{folder} exists already. Name a new folder for the practice files.", file=folder)
    world = World(SEED)
    meanings: dict[str, str] = {}
    while len(meanings) < PAIRS + LINES + STORY:
        sentence = world.sentence()
        meanings[english(sentence)] = german(sentence)
    pairs = list(meanings.items())
    random.Random(SEED).shuffle(pairs)

    texts = folder / "texts"
    texts.mkdir(parents=True)
    with xlsxwriter.Workbook(packed := BytesIO(), {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.set_column(0, 1, 70)
        for number, row in enumerate([("English", "German"), *pairs[:PAIRS]]):
            sheet.write_row(number, 0, row)
    with atomic_file(texts / "sentences.xlsx") as file:
        file.write(packed.getvalue())
    nouns = [word for kind, words in read_words().items() if kind in NOUNS for word in words]
    write_text(texts / "words.csv", "English,German\n" + "".join(f"{w.en[0]},{w.de[0]}\n" for w in nouns))
    write_text(texts / "stories.de.txt", "".join(f"{line}\n" for _, line in pairs[PAIRS:-STORY]))

    story = [line for line, _ in pairs[-STORY:]]
    starts = range(0, STORY, SENTENCES_A_PARAGRAPH)
    paragraphs = [" ".join(story[start : start + SENTENCES_A_PARAGRAPH]) for start in starts]
    write_text(folder / "story.md", "\n\n".join(["# The garden", *paragraphs]) + "\n")
    write_text(folder / "ours.yaml", CONFIG)
    _write_books(folder, world)


def _write_books(folder: Path, world: World) -> None:
    """English and French have every book. German has one and a half, and two more that are yet to be learnt."""
    for name in ("books/en", "books/fr", "books/de", "checked"):
        (folder / name).mkdir(parents=True)
    for code, count in BOOKS.items():
        keys = [(at // VERSES_A_CHAPTER + 1, at % VERSES_A_CHAPTER + 1) for at in range(count)]
        verses = [(*key, world.sentence()) for key in keys]
        write_text(
            folder / f"books/en/{code}.usfm", _usfm(code, [(c, v, english(each)) for c, v, each in verses])
        )
        rows = [(code, c, v, french(each)) for c, v, each in verses]
        csv.writer(table := StringIO()).writerows([("Book", "Chapter", "Verse", "Text"), *rows])
        write_text(folder / f"books/fr/{code}.csv", table.getvalue())
        ours = [(c, v, german(each) if code != "JHN" or c == 1 else "") for c, v, each in verses]
        write_text(
            folder / ("books/de" if code in ("MRK", "JHN") else "checked") / f"{code}.usfm", _usfm(code, ours)
        )
    write_text(folder / "books.yaml", BOOKS_CONFIG)


def _usfm(code: str, verses: list[tuple[int, int, str]]) -> str:
    lines = [f"\\id {code} Model-written sentences, not Scripture"]
    for chapter, number, text in verses:
        lines += [f"\\c {chapter}", "\\p"] * (number == 1) + [f"\\v {number} {text}".strip()]
    return "\n".join(lines) + "\n"
