"""Does an export give the console's text, in large requests and under eight threads?

python benchmarks/export_agreement.py RUN FILE --to LANG

The run is exported to a temporary folder, unless --export names an export of it, and called as a server calls
it: in a session, by signature.
"""

import argparse
import random
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tf_mumt import Translator
from tf_mumt.data.readers.lines import read_lines
from tf_mumt.inference.backends.protocol import AUTO, ENGINES
from tf_mumt.inference.model_folder import find_model
from tf_mumt.inference.threads import keep_ops_whole
from tf_mumt.runs.folder import RunFolder

BEAMS = {"greedy": 1, "serving_default": 4}
THREADS = 8
LARGE_REQUEST = 1_000


def mixed_batches(rows: range) -> list[list[int]]:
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
    parser.add_argument("file", type=Path)
    parser.add_argument("--to", required=True)
    parser.add_argument("--engine", choices=ENGINES, default=AUTO)
    parser.add_argument("--export", type=Path)
    arguments = parser.parse_args()
    lines = list(read_lines(arguments.file))

    keep_ops_whole()
    import tensorflow as tf

    from tf_mumt.export.saved_model.publish import export_run

    session = tf.compat.v1.Session(graph=tf.Graph())
    with tempfile.TemporaryDirectory() as out:
        export = (
            arguments.export or export_run(RunFolder.open(arguments.run), Path(out), arguments.engine).path
        )
        with session.graph.as_default():
            loaded = tf.compat.v1.saved_model.loader.load(session, ["serve"], str(find_model(export).path))

    def agreeing(name: str, expected: list[str], rows: Sequence[int]) -> int:
        signature = loaded.signature_def[name]
        columns = {"text": [lines[row] for row in rows], "target_language": [arguments.to] * len(rows)}
        feeds = {signature.inputs[key].name: column for key, column in columns.items()}
        answers = session.run(signature.outputs["translation"].name, feeds)
        return sum(answer.decode() == expected[row] for answer, row in zip(answers, rows, strict=True))

    console, rows = Translator.load(arguments.run), range(len(lines))
    print(f"| beam | same text, large requests | same text, {THREADS} threads |\n| --- | --- | --- |")
    for name, beam in BEAMS.items():
        count = partial(agreeing, name, console.translate(lines, arguments.to, beam, engine=arguments.engine))
        at_once = sum(count(rows[start : start + LARGE_REQUEST]) for start in rows[::LARGE_REQUEST])
        with ThreadPoolExecutor(THREADS) as pool:
            threaded = sum(pool.map(count, mixed_batches(rows)))
        print(f"| {beam} | {at_once:,} of {len(rows):,} | {threaded:,} of {len(rows):,} |")


if __name__ == "__main__":
    main()
