"""Does an export give its checkpoint's text, alone and under eight threads? Does beam search beat greedy?

python benchmarks/export_agreement.py RUN DATA --source en --target de

DATA holds test.<language> files. The run is exported to a temporary folder and called as a server calls it:
in a session, by signature.
"""

import argparse
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tf_mumt.data.readers.lines import read_lines
from tf_mumt.evaluation.scores import score
from tf_mumt.runs.folder import RunFolder
from tf_mumt.tensorflow_startup import import_quietly

BEAMS = {"greedy": 1, "serving_default": 4}
THREADS = 8


def mixed_batches(rows: list[tuple[str, str]]) -> list[list[tuple[str, str]]]:
    rng = random.Random(0)
    waiting, batches = rng.sample(rows, len(rows)), []
    while waiting:
        size = rng.choice([1, 2, 7, 32, 100])
        batches.append(waiting[:size])
        del waiting[:size]
    return batches


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--source", default="en")
    parser.add_argument("--target", default="de")
    parser.add_argument("--split", default="test")
    arguments = parser.parse_args()
    source, target = arguments.source, arguments.target
    lines = {tag: list(read_lines(arguments.data / f"{arguments.split}.{tag}")) for tag in (source, target)}
    directions = [(source, target), (target, source)]

    import_quietly()
    import tensorflow as tf

    from tf_mumt import Translator
    from tf_mumt.export.saved_model.publish import export_run
    from tf_mumt.inference.threads import keep_ops_whole

    keep_ops_whole()
    checkpoint = Translator.load(arguments.run)
    session = tf.compat.v1.Session(graph=tf.Graph())
    with tempfile.TemporaryDirectory() as out:
        version = export_run(RunFolder.open(arguments.run), Path(out)).path
        with session.graph.as_default():
            signatures = tf.compat.v1.saved_model.loader.load(session, ["serve"], str(version)).signature_def

    def agreeing(name: str, batch: list[tuple[str, str]], expected: dict[tuple[str, str], str]) -> int:
        inputs, (texts, languages) = signatures[name].inputs, zip(*batch, strict=True)
        feeds = {inputs["text"].name: texts, inputs["target_language"].name: languages}
        answers = session.run(signatures[name].outputs["translation"].name, feeds)
        return sum(answer.decode() == expected[row] for answer, row in zip(answers, batch, strict=True))

    titles = [f"BLEU {first}→{second}" for first, second in directions]
    print(f"| beam | {' | '.join(titles)} | same text, one request | same text, {THREADS} threads |")
    print("| --- " * 5 + "|")
    for name, beam in BEAMS.items():
        rows, expected, bleu = [], {}, []
        for first, second in directions:
            translations = checkpoint.translate(lines[first], second, beam)
            bleu.append(f"{score(translations, lines[second], second).bleu:.1f}")
            rows += [(text, second) for text in lines[first]]
            expected.update(zip(rows[-len(translations) :], translations, strict=True))
        at_once = agreeing(name, rows, expected)
        with ThreadPoolExecutor(THREADS) as pool:
            calls = [pool.submit(agreeing, name, batch, expected) for batch in mixed_batches(rows)]
        threaded = sum(call.result() for call in calls)
        print(
            f"| {beam} | {' | '.join(bleu)} | {at_once:,} of {len(rows):,} | {threaded:,} of {len(rows):,} |"
        )


if __name__ == "__main__":
    main()
