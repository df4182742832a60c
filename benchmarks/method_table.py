"""What each part of the method gives on Multi30k-U. Each run has one core, and finished runs are not repeated."""

import argparse
import gzip
import os
from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from pathlib import Path
from queue import Queue

import regex
from commands import measured, train_words, write_config
from corpus_folder import references, training_settings

from tf_mumt import Translator
from tf_mumt.config.train import DEFAULT_STAGES
from tf_mumt.data.downloads.fetching import fetch
from tf_mumt.data.downloads.multi30k import MULTI30K
from tf_mumt.data.readers.lines import read_lines
from tf_mumt.evaluation.scores import score
from tf_mumt.inference.threads import keep_ops_whole
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status

LANGUAGES = ["en", "fr", "de"]
WAYS = [("en", "de"), ("de", "en"), ("fr", "de"), ("de", "fr")]
Translate = Callable[[list[str], str, str], list[str]]


def recipes(data: Path, out: Path, mirror: str) -> dict[str, dict]:
    default = training_settings(data, LANGUAGES)
    stages = [stage.model_dump() for stage in DEFAULT_STAGES]
    for stage in stages:
        stage["objectives"].pop("cross_translation", None)
    all_pairs = {tag: out.resolve() / f"train.{tag}" for tag in LANGUAGES}
    upstream = fetch(mirror, MULTI30K.hashes, MULTI30K.repository, print)
    for tag, path in all_pairs.items():
        path.write_bytes(gzip.decompress(upstream[f"data/task1/raw/train.{tag}.gz"]))
    return {
        "paper": default | {"recipe": "paper"},
        "default": default,
        "seed-2": default | {"seed": 2},
        "seed-3": default | {"seed": 3},
        "no-cross-translation": default | {"train": {"stages": stages}},
        "no-pairs": default | {"data": {"monolingual": default["data"]["monolingual"]}},
        "supervised": {
            "languages": LANGUAGES,
            "data": {"parallel": [all_pairs]},
            "train": {"stages": [{"name": "supervised", "objectives": {"supervised": 1}}]},
        },
    }


def train_all(settings: dict[str, dict], out: Path, minutes: float) -> None:
    cores: Queue[int] = Queue()
    for core in os.sched_getaffinity(0):
        cores.put(core)

    def train(name: str) -> None:
        config, core = write_config(out / f"{name}.yaml", settings[name]), cores.get()
        try:
            words = train_words(config, out / name, f"train.minutes={minutes}")
            cost = measured(["taskset", "-c", str(core), *words], out / f"{name}.log")
            print(f"{name}: {cost.seconds:.0f} s, {cost.peak_gigabytes:.2f} GB at most", flush=True)
        finally:
            cores.put(core)

    unfinished = [
        name
        for name in settings
        if not (out / name).exists() or read_status(RunFolder(out / name)).state != "finished"
    ]
    with ThreadPool(cores.qsize()) as pool:
        pool.map(train, unfinished, chunksize=1)


def word_by_word(run: RunFolder) -> Translate:
    """Each word's likeliest translation in the run's lexicon, through English."""
    rows = (line.split("\t") for line in read_lines(run.lexicon))
    best = {(a, b, word.lower()): translation for a, b, word, translation, _ in rows}

    def step(line: str, a: str, b: str) -> str:
        return regex.sub(r"\w+(?:-\w+)*", lambda word: best.get((a, b, word[0].lower()), word[0]), line)

    def translate(lines: list[str], a: str, b: str) -> list[str]:
        outputs = (step(step(line, a, "en"), "en", b) for line in lines)
        return [text[:1].upper() + text[1:] for text in outputs]

    return translate


def trained(run: Path) -> Translate:
    translator = Translator.load(run)
    return lambda lines, _, to: translator.translate(lines, to=to)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that `mumt download multi30k` wrote")
    parser.add_argument("out", type=Path, help="a folder for the runs")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument(
        "--mirror", default=MULTI30K.address, help="for the German pairs of the supervised row"
    )
    parser.add_argument("--only", nargs="+", metavar="ROW")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    settings = recipes(arguments.data, arguments.out, arguments.mirror)
    settings = {name: settings[name] for name in arguments.only or settings}
    train_all(settings, arguments.out, arguments.minutes)

    keep_ops_whole()
    texts = references(arguments.data, "test", LANGUAGES)
    print(f"| BLEU / chrF | updates | {' | '.join(map('→'.join, WAYS))} |\n" + "| --- " * 6 + "|")

    def show(name: str, updates: int, translate: Translate) -> None:
        found = (score(translate(texts[way][0], *way), texts[way][1], way[1]) for way in WAYS)
        cells = " | ".join(f"{each.bleu:.1f} / {each.chrf:.1f}" for each in found)
        print(f"| {name} | {updates:,} | {cells} |", flush=True)

    show("copy", 0, lambda lines, *_: lines)
    if "default" in settings:
        show("word by word", 0, word_by_word(RunFolder(arguments.out / "default")))
    for name in settings:
        show(name, read_status(RunFolder(arguments.out / name)).step, trained(arguments.out / name))


if __name__ == "__main__":
    main()
