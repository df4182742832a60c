"""What a corrected book gives through `mumt improve` and in a new run, and whether held-out verses rank sources right.

    python benchmarks/books.py DATA OUT --languages hi gbk [xnr] --first MRK --corrected LUK GAL --unseen JHN

DATA has a folder of books for each language, with their codes in their names. The first language is the source, and
the second the target, which has only the books of --first. Any further language has all its books. Scores are chrF.
"""

import argparse
import shutil
from pathlib import Path

from commands import measured, train_words, write_config

import tf_mumt
from tf_mumt import Translator
from tf_mumt.evaluation.matching import Matcher
from tf_mumt.evaluation.scores import score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--languages", nargs="+", required=True)
    parser.add_argument("--first", nargs="+", default=["MRK"])
    parser.add_argument("--corrected", nargs="+", default=["LUK"], help="each is tried by itself")
    parser.add_argument("--unseen", default="JHN")
    arguments = parser.parse_args()
    data, out = arguments.data.resolve(), arguments.out.resolve()
    source, target, *others = languages = arguments.languages

    def book(tag: str, code: str) -> Path:
        return next((data / tag).glob(f"*{code}*"))

    def trained(name: str, codes: list[str]) -> Path:
        (books := out / f"{name}-books").mkdir(parents=True)
        for code in codes:
            shutil.copy(book(target, code), books)
        folders = {tag: books if tag == target else data / tag for tag in languages}
        settings = {"languages": languages, "recipe": "phrases", "data": {"parallel": [folders]}}
        measured(train_words(write_config(out / f"{name}.yaml", settings), out / name), out / "log")
        return out / name

    def chrf(run: Path, tag: str) -> str:
        ends = book(tag, arguments.unseen), book(target, arguments.unseen)
        _, texts, references = zip(*Matcher(languages, target).match(*ends).matches, strict=True)
        lines = Translator.load(run).translate(texts, target, source=tag)
        return f"{score(lines, references, target).chrf:.1f}"

    first = trained("first", arguments.first)
    for ranking in tf_mumt.evaluate(first, to=target)["rankings"] if others else []:
        ranked = ", ".join(f"{each['source']} {each['chrf']:.1f}" for each in ranking["sources"])
        print(f"Ranked on {ranking['lines']} held-out verses: {ranked}")
    print("| corrected | from | before | improved | trained anew |\n| --- | --- | --- | --- | --- |")
    before = {tag: chrf(first, tag) for tag in (source, *others)}
    for code in arguments.corrected:
        improved = tf_mumt.improve(
            first, book(target, code), out / f"improved-{code}", source=book(source, code)
        )
        anew = trained(f"anew-{code}", [*arguments.first, code])
        for tag in before:
            print(
                f"| {code} | {tag} | {before[tag]} | {chrf(improved, tag)} | {chrf(anew, tag)} |", flush=True
            )


if __name__ == "__main__":
    main()
