"""A step of one sentence's search in LiteRT, against its lite file's. Both are int8, on one thread. Needs `peers`.

LiteRT gets the middle step alone, with every shape fixed. That favours it: a real search's cache grows.
"""

import argparse
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from race import spread

from tf_mumt.export.lite.tracing import network_functions
from tf_mumt.files.archive import MappedArchive
from tf_mumt.model.loading import load_model
from tf_mumt.runs.folder import RunFolder
from tf_mumt.text.pieces import END
from tf_mumt.translation.backends.lite.file import NETWORK
from tf_mumt.translation.backends.lite.model import LiteModel
from tf_mumt.translation.backends.lite.runtime import Runtime

CALLS = 100

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run", type=RunFolder.open)
parser.add_argument("lite_file", type=Path, help="the run's")
parser.add_argument("sentence")
parser.add_argument("--to", required=True)
parser.add_argument("--rounds", type=int, default=9)
arguments = parser.parse_args()

model, vocabulary, config, _ = load_model(arguments.run)
source, language = (*vocabulary.encode_one(arguments.sentence), END), config.languages.index(arguments.to)
archive = MappedArchive(arguments.lite_file)
graph = Runtime(lambda name: archive.copied(NETWORK + name)).graph
steps = len(LiteModel(graph, model.max_length).search([source], language, 1, 1)[0][0].ids)
feed = {"source": np.array([source], np.int32)}
whole, first_step = (
    partial(graph(f"{language}/lone"), feed | {"max_length": np.array(limit, np.int32)})
    for limit in (steps, 1)
)

functions, state = network_functions(model), {"source": tf.constant([source])}
if model.settings.affix_embeddings:  # summed ahead, as in a lite file
    table = model.embedding.inputs(tf.range(vocabulary.size))
    model.embedding.inputs.embedded = partial(tf.gather, table)


def changes(part: str, state: dict) -> dict:
    given = state | {"language": tf.constant(language), "max_length": tf.constant(model.max_length)}
    return {key: each for key, each in functions[part].call(given).items() if each is not given.get(key)}


state |= changes("lone/start", state)
for _ in range(steps // 2):
    state |= changes("lone/step", state)
step = tf.function(lambda *each: changes("lone/step", dict(zip(state, each, strict=True))), autograph=False)
specs = [tf.TensorSpec(each.shape, each.dtype, key) for key, each in state.items()]
converter = tf.lite.TFLiteConverter.from_concrete_functions([step.get_concrete_function(*specs)])
converter.optimizations = [tf.lite.Optimize.DEFAULT]
litert = Interpreter(model_content=converter.convert(), num_threads=1)
litert.allocate_tensors()
for each in litert.get_input_details():
    litert.set_tensor(each["index"], state[each["name"]].numpy())

theirs, long, short = np.transpose(
    [
        [1e6 * timeit.timeit(call, number=CALLS) / CALLS for call in (litert.invoke, whole, first_step)]
        for _ in range(arguments.rounds)
    ]
)
ours = (long - short) / (steps - 1)
print(f"µs a step: LiteRT {spread(theirs, '.0f')}, ONNX Runtime {spread(ours, '.0f')}")
print(f"LiteRT is {spread(ours / theirs, '.2f')} times as fast.")
