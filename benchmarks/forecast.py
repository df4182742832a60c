"""A run's forecast for its next book, beside its chrF on books that it was not given.

    python benchmarks/forecast.py DATA OUT --languages hi xnr --unseen MRK JHN ROM HEB REV [--books LUK ACT GAL]

DATA has a folder of books for each language, with their codes in their names. The first language is the source.
"""

import argparse
import shutil
from pathlib import Path
from statistics import fmean

from commands import measured, train_words, write_config

import tf_mumt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--languages", nargs=2, required=True)
    parser.add_argument("--unseen", nargs="+", required=True)
    parser.add_argument("--books", nargs="+", default=[""], help="to train on; by default, all the others")
    arguments = parser.parse_args()
    data, out = arguments.data.resolve(), arguments.out.resolve()
    source, target = arguments.languages

    for name in ("given", "unseen"):
        (out / name).mkdir(parents=True)
    for book in (data / target).iterdir():
        if any(code in book.name for code in arguments.unseen):
            shutil.copy(book, out / "unseen")
        elif any(code in book.name for code in arguments.books):
            shutil.copy(book, out / "given")
    folders = {source: data / source, target: out / "given"}
    settings = {"languages": arguments.languages, "recipe": "phrases", "data": {"parallel": [folders]}}
    measured(train_words(write_config(out / "run.yaml", settings), out / "run"), out / "log")
    (forecast,) = tf_mumt.evaluate(out / "run", to=target)["forecasts"]
    print(
        f"Forecast: {forecast['chrf']:.1f}, on {' '.join(forecast['books']) or 'single verses'}", flush=True
    )
    books = tf_mumt.evaluate(out / "run", data / source, out / "unseen", to=target)["books"]
    listed = ", ".join(f"{each['book']} {each['chrf']:.1f}" for each in books)
    print(f"Unseen books: {fmean(each['chrf'] for each in books):.1f} ({listed})")


if __name__ == "__main__":
    main()
