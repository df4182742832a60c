"""From a function of named tensors to an ONNX graph, by tf2onnx, and that graph's forms for the runtime."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
from onnx import helper, numpy_helper
from tf2onnx import optimizer, tf_loader, tfonnx

from tf_mumt.export.lite.tracing import Function
from tf_mumt.onnx_ops import STAND_IN, TABLE, Tables, converting
from tf_mumt.translation.backends.lite.runtime import onnx_runtime

NEXT = "next/"  # an output cannot have an input's name
RUNTIME_DOMAIN = "com.microsoft"  # of the operators that only ONNX Runtime has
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
    model.opset_import.extend([helper.make_opsetid("", OPSET), helper.make_opsetid(RUNTIME_DOMAIN, 1)])
    for node in model.graph.node:
        if node.op_type == TABLE:
            _read_tables(node)
    for name, table in tables.items():
        kind = helper.np_dtype_to_tensor_dtype(table.dtype)
        model.graph.input.append(helper.make_tensor_value_info(name, kind, table.shape))
    read = {name for node in model.graph.node for name in node.input}
    _keep_inputs(model.graph, read)
    return model


def _read_tables(node: onnx.NodeProto) -> None:
    (reads,) = [each for each in node.attribute if each.name == "reads"]
    node.op_type, tables = json.loads(reads.s)
    node.domain = "" if onnx.defs.has(node.op_type) else RUNTIME_DOMAIN
    node.attribute.remove(reads)
    for place, name in tables.items():
        node.input.insert(int(place), name)


def _marked_operator(graph: Any, node: Any, name: str, arguments: Any) -> None:
    node.type, attributes = json.loads(node.get_attr_str("token"))
    node.attr.clear()
    for key, value in attributes.items():
        node.set_attr(key, value)


# tf2onnx's own translations of these are several operators each.
_RENAMED = {"SelectV2": "Where", "FloorMod": "Mod"}
_HANDLERS: dict[str, Any] = {STAND_IN: (_marked_operator, [])} | {
    key: (lambda *_: None, [op]) for key, op in _RENAMED.items()
}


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
    _trim_products(model.graph)
    return model


def _trim_products(graph: onnx.GraphProto) -> None:
    """An int8 product adds its own bias. Its kernel's zero points are all 0, and cost time when given."""
    vectors = {each.name for each in graph.initializer if len(each.dims) == 1}
    for node in [each for each in graph.node if each.op_type == "MatMulIntegerToFloat"]:
        del node.input[5:]
        readers = [each for each in graph.node if node.output[0] in each.input]
        if [each.op_type for each in readers] == ["Add"] and (bias := vectors.intersection(readers[0].input)):
            node.input.extend(["", *bias])
            node.output[0] = readers[0].output[0]
            graph.node.remove(readers[0])


def _keep_inputs(graph: onnx.GraphProto, names: set[str]) -> None:
    for unwanted in [each for each in graph.input if each.name not in names]:
        graph.input.remove(unwanted)
