"""A trained network as the arrays of a lite file."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx

from tf_mumt.export.lite.conversion import bound, converted, optimised
from tf_mumt.export.lite.loops import INLINE_BYTES, looped
from tf_mumt.export.lite.quantisation import Quantiser
from tf_mumt.export.lite.tracing import LONE_RESULTS, RESULTS, network_functions
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.onnx_ops import Tables
from tf_mumt.text.pieces import END
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.backends.lite.model import LiteModel
from tf_mumt.translation.backends.lite.runtime import WEIGHTS, Runtime, Values

RANDOM_LENGTHS = (1, 2, 4, 8, 16, 32, 64)  # of lines of random pieces, which stand for unusual input
CALIBRATION_BATCH = 64

Graphs = dict[str, onnx.ModelProto]


def in_int8(model: EncoderDecoder, vocabulary: Vocabulary, lines: Sequence[str]) -> dict[str, np.ndarray]:
    """The activations' ranges are those that translating `lines` into every language reaches."""
    rng = np.random.default_rng(0)
    written = np.flatnonzero(model.vocabulary_mask.any(axis=0))
    rows = [*vocabulary.encode(lines), *(rng.choice(written, length).tolist() for length in RANDOM_LENGTHS)]
    sources = [(*row[: model.max_length - 1], END) for row in rows]
    tables: Tables = {}
    network, quantiser = once_each(partial(converted, tables=tables), network_functions(model)), Quantiser()
    by_language = [
        once_each(partial(in_language, language=each), network) for each in range(model.language_count)
    ]
    for language, own in enumerate(by_language):
        graphs = {f"{language}/sample": whole_search(own, "sample")}
        lite = LiteModel(Runtime(as_arrays(graphs.items(), tables).__getitem__).graph, model.max_length)
        read = {each.name: tables[each.name] for each in own["score"].graph.input if each.name in tables}
        quantiser.calibrate(own["score"], (feed | read for feed in _sampled_pairs(lite, sources, language)))

    def finished() -> Iterator[tuple[str, onnx.ModelProto]]:
        for language, own in enumerate(by_language):
            yield from named(
                once_each(lambda graph: optimised(quantiser.quantised(graph)), own), language
            ).items()

    return as_arrays(finished(), tables)


def once_each(make: Callable[[Any], onnx.ModelProto], given: Mapping[str, Any]) -> Graphs:
    """What has several names is made into a graph once."""
    graphs = {key: make(each) for key, each in {id(each): each for each in given.values()}.items()}
    return {name: graphs[id(each)] for name, each in given.items()}


def as_arrays(graphs: Iterable[tuple[str, onnx.ModelProto]], tables: Tables) -> dict[str, np.ndarray]:
    """The graphs' tables and large constants go into one array, where equal ones are stored once."""
    arrays, weights, offsets = {}, bytearray(), {}

    def store(tensor: onnx.TensorProto, key: bytes | str, content: memoryview) -> None:
        if key not in offsets:
            offsets[key] = len(weights)
            weights.extend(bytes(content) + bytes(-content.nbytes % 64))
        tensor.raw_data = b""
        onnx.external_data_helper.set_external_data(tensor, WEIGHTS, offsets[key], content.nbytes)
        tensor.ClearField("raw_data")

    for name, original in graphs:
        model = onnx.ModelProto.FromString(original.SerializeToString())
        for tensor in model.graph.initializer:
            if len(raw := tensor.raw_data) > INLINE_BYTES:
                store(tensor, hashlib.sha256(raw).digest(), memoryview(raw))
        for given in [each for each in model.graph.input if each.name in tables]:
            table, kind = tables[given.name], given.type.tensor_type.elem_type
            store(
                model.graph.initializer.add(name=given.name, dims=table.shape, data_type=kind),
                given.name,
                table.data,
            )
            model.graph.input.remove(given)
        arrays[name] = np.frombuffer(model.SerializeToString(), np.uint8)
    return arrays | {WEIGHTS: np.frombuffer(weights, np.uint8)}


def named(network: Graphs, language: int) -> Graphs:
    """One language's graphs as a file has them."""
    searches = [name.removesuffix("/step") for name in network if name.endswith("/step")]
    graphs = {name: whole_search(network, name) for name in searches} | {"score": network["score"]}
    return {f"{language}/{name}": graph for name, graph in graphs.items()}


def whole_search(network: Graphs, name: str) -> onnx.ModelProto:
    retire = network.get(f"{name}/retire")
    found = RESULTS if retire else LONE_RESULTS
    outputs = {"pieces": "pieces", "ids": f"{found}.ids", "totals": f"{found}.totals"}
    return looped(network[f"{name}/start"], network[f"{name}/step"], retire, outputs)


def in_language(graph: onnx.ModelProto, language: int) -> onnx.ModelProto:
    return bound(graph, "language", np.array(language, np.int32))


def _sampled_pairs(lite: LiteModel, sources: list[tuple[int, ...]], language: int) -> Iterator[Values]:
    keys = [f"{language} {index}" for index in range(len(sources))]
    drawn = lite.sample(sources, language, keys, 1.0, CALIBRATION_BATCH)
    pairs = [(source, tuple(found.ids)) for source, (found,) in zip(sources, drawn, strict=True)]
    return (feed for _, feed in lite.pair_batches(pairs))
