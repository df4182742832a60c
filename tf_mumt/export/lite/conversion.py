"""From a function of named tensors to an ONNX graph, by tf2onnx, and that graph's forms for the runtime."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
from onnx import compose, helper, numpy_helper
from tf2onnx import optimizer, tf_loader, tfonnx

from tf_mumt.export.lite.tracing import Function
from tf_mumt.onnx_ops import STAND_IN, TABLE, Tables, converting
from tf_mumt.translation.backends.lite.runtime import onnx_runtime

NEXT = "next/"  # an output cannot have an input's name
INLINE_BYTES = 2048  # a larger constant is stored apart from its graph
CONVERTED_OPSET = 18  # tf2onnx's last
OPSET, IR_VERSION = 23, 11  # the first with RMSNormalization; no operator that is used changed in between


def converted(function: Function, tables: Tables) -> onnx.ModelProto:
    """It has only the inputs that it reads, and no output that is an unchanged input.

    The `tables` that it reads are inputs too, since every pass over a graph would copy them.
    """

    def call(*values: tf.Tensor) -> dict[str, tf.Tensor]:
        given = dict(zip(function.inputs, values, strict=True))
        return {key: value for key, value in function.call(given).items() if value is not given.get(key)}

    with converting(tables), tf.device("CPU"):
        traced = tf.function(call, autograph=False).get_concrete_function(*function.inputs.values())
    inputs = {tensor.name: key for tensor, key in zip(traced.inputs, function.inputs, strict=False)}
    outputs = {
        tensor.name: NEXT + key
        for tensor, key in zip(traced.outputs, sorted(traced.structured_outputs), strict=True)
    }
    frozen = tf_loader.from_function(traced, list(inputs), list(outputs))
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(frozen, name="")
        checks = [op for op in graph.get_operations() if op.type == "EnsureShape"]  # each follows a stand-in
        translated = tfonnx.process_tf_graph(
            graph,
            opset=CONVERTED_OPSET,
            input_names=list(inputs),
            output_names=list(outputs),
            shape_override={op.inputs[0].name: op.outputs[0].shape.as_list() for op in checks},
            tensors_to_rename=inputs | outputs,
            custom_op_handlers=_HANDLERS,
        )
    model = optimizer.optimize_graph(translated, catch_errors=False).make_model("tf-mumt")
    model.ir_version = IR_VERSION
    model.ClearField("opset_import")
    model.opset_import.append(helper.make_opsetid("", OPSET))
    for node in model.graph.node:
        if node.op_type == TABLE:
            node.op_type = "Gather"
            node.input.insert(0, node.attribute.pop().s.decode())
    for name, table in tables.items():
        kind = helper.np_dtype_to_tensor_dtype(table.dtype)
        model.graph.input.append(helper.make_tensor_value_info(name, kind, table.shape))
    read = {name for node in model.graph.node for name in node.input}
    _keep_inputs(model.graph, read)
    return model


def _marked_operator(graph: Any, node: Any, name: str, arguments: Any) -> None:
    node.type, attributes = json.loads(node.get_attr_str("token"))
    node.attr.clear()
    for key, value in attributes.items():
        node.set_attr(key, value)


# tf2onnx's own translation of `tf.where` is six operators.
_HANDLERS = {STAND_IN: (_marked_operator, []), "SelectV2": (lambda *_: None, ["Where"])}


def bound(model: onnx.ModelProto, name: str, value: np.ndarray) -> onnx.ModelProto:
    """With a constant for one input, and all that follows from constants worked out."""
    copy = onnx.ModelProto.FromString(model.SerializeToString())
    _keep_inputs(copy.graph, {each.name for each in copy.graph.input} - {name})
    copy.graph.initializer.append(numpy_helper.from_array(value, name))
    return optimised(copy, "BASIC")


def optimised(model: onnx.ModelProto, level: str = "EXTENDED") -> onnx.ModelProto:
    """By ONNX Runtime. Up to this level, the result suits any processor."""
    runtime = onnx_runtime()
    options = runtime.SessionOptions()
    options.graph_optimization_level = getattr(runtime.GraphOptimizationLevel, f"ORT_ENABLE_{level}")
    options.log_severity_level = 4
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder, "model.onnx"))
        # That fusion would take a kernel's product into an operator that is not quantised.
        runtime.InferenceSession(model.SerializeToString(), options, disabled_optimizers=["MatMulAddFusion"])
        model = onnx.load(options.optimized_model_filepath)
    for node in model.graph.node:
        if node.op_type == "MatMulIntegerToFloat":
            del node.input[5:]  # a kernel's zero points are all 0, and cost time when given
    return model


def looped(
    step: onnx.ModelProto, start: onnx.ModelProto | None = None, results: Sequence[str] = ()
) -> onnx.ModelProto:
    """The start, then the step for as long as its output `going` holds. `position` counts its turns.

    It gives the last values of `results`, or of all that the step changes.
    """
    inputs = {each.name: each for each in (start or step).graph.input}
    small = [each for each in step.graph.initializer if len(each.raw_data) <= INLINE_BYTES]
    large = [each for each in step.graph.initializer if len(each.raw_data) > INLINE_BYTES]
    nodes, constants = [], [*large, numpy_helper.from_array(np.array(True), "go")]
    if start:
        own = compose.add_prefix_graph(start.graph, "start/")
        nodes += [_copy(each.name, f"start/{each.name}") for each in start.graph.input]
        nodes += [*own.node, *(_copy(each.name, _key(each)) for each in own.output)]
        constants += own.initializer
        made = {"position", *map(_key, own.output)}
        inputs |= {each.name: each for each in step.graph.input if each.name not in made}
    given, outputs = ({_key(each): each for each in side} for side in (step.graph.input, step.graph.output))
    going = outputs.pop("going")
    carried = [key for key in outputs if key in given]
    turn = helper.make_tensor_value_info("position", onnx.TensorProto.INT64, [])
    body = helper.make_graph(
        step.graph.node,
        "step",
        [turn, helper.make_value_info("went", going.type), *(given[key] for key in carried)],
        [going, *(outputs[key] for key in carried)],
        small,  # what stands outside is handed in anew at each turn
    )
    nodes.append(
        helper.make_node("Loop", ["", "go", *carried], [f"last/{key}" for key in carried], body=body)
    )
    last = [
        helper.make_empty_tensor_value_info(f"last/{key}" if key in carried else key)
        for key in results or carried
    ]
    graph = helper.make_graph(nodes, "loop", list(inputs.values()), last, constants)
    return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=step.opset_import)


def _key(value: onnx.ValueInfoProto) -> str:
    return value.name.rpartition("/")[2]


def _copy(source: str, target: str) -> onnx.NodeProto:
    return helper.make_node("Identity", [source], [target])


def _keep_inputs(graph: onnx.GraphProto, names: set[str]) -> None:
    for unwanted in [each for each in graph.input if each.name not in names]:
        graph.input.remove(unwanted)
