"""Products with weights in int8, by `onnxruntime.quantization`.

Each product's input has one scale, fixed at export. A scale taken from the batch would let a sentence's
neighbours change its rounding, and one for each row costs more than int8 saves.
"""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from tf_mumt.translation.backends.lite.runtime import Values, onnx_runtime

onnx_runtime()  # its telemetry can be switched off only before its first import

from onnxruntime.quantization import CalibrationMethod, QDQQuantizer, QuantType, create_calibrator  # noqa: E402
from onnxruntime.quantization.calibrate import TensorsData  # noqa: E402
from onnxruntime.quantization.quant_utils import quantize_data  # noqa: E402


class Quantiser:
    """The ranges that one graph's products were seen to have hold for the same kernels in every graph."""

    def __init__(self) -> None:
        self._ranges: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}

    def calibrate(self, model: onnx.ModelProto, feeds: Iterable[Values]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            onnx.save(model, path := Path(folder, "model.onnx"))
            calibrator = create_calibrator(path, ["MatMul"], str(Path(folder, "measuring.onnx")))
            pending = iter(feeds)
            calibrator.collect_data(SimpleNamespace(get_next=lambda: next(pending, None)))
            measured = calibrator.compute_data()
        for kernel, node in _products(model):
            lowest, highest = measured[node.input[0]].range_value
            known = self._ranges.get(kernel, (lowest, highest))
            self._ranges[kernel] = np.minimum(known[0], lowest), np.maximum(known[1], highest)

    def quantised(self, model: onnx.ModelProto) -> onnx.ModelProto:
        products = list(_products(model))
        ranges = {node.input[0]: self._ranges[kernel] for kernel, node in products}
        return QDQQuantizer(
            model,
            per_channel=True,
            reduce_range=True,  # without VNNI, x86 sums two products of a uint8 and an int8 in 16 bits
            weight_qType=QuantType.QInt8,
            activation_qType=QuantType.QUInt8,
            tensors_range=TensorsData(CalibrationMethod.MinMax, ranges),
            nodes_to_quantize=[node.name for _, node in products],
            nodes_to_exclude=[],
            op_types_to_quantize=["MatMul"],
            extra_options={"OpTypesToExcludeOutputQuantization": ["MatMul"]},
        ).quantize_model()


def quantise_own_kernels(encode: onnx.ModelProto, step: onnx.ModelProto) -> None:
    """In place. The kernel that `encode` gathers for each sentence from a table reaches the step in int8.

    The quantiser sees one graph at a time, and reading such kernels in float32 would be a quarter of a step.
    """
    graph, makers, tables = encode.graph, _makers(encode.graph), _constants(encode.graph)
    for output in list(graph.output):
        last = makers.get(output.name)
        gather = makers.get(last.input[0]) if last and last.op_type == "Transpose" else None
        if not gather or gather.input[0] not in tables:
            continue
        table = numpy_helper.to_array(tables[gather.input[0]])
        _, scale, rounded = quantize_data(table, TensorProto.INT8, symmetric=True, reduce_range=True)
        gather.input[0] = _constant(graph, "int8_table", rounded)
        _retype(graph, {gather.output[0], output.name}, TensorProto.INT8)
        zero = _multiply_integers(step.graph, output.name.rpartition("/")[2], scale)
        row = _constant(graph, "zero_row", np.full((1, table.shape[1]), zero))
        graph.node.append(helper.make_node("MatMulInteger", [row, output.name], ["next/offsets"]))
        graph.output.append(helper.make_tensor_value_info("next/offsets", TensorProto.INT32, None))


def _multiply_integers(graph: onnx.GraphProto, kernel: str, scale: np.ndarray) -> np.ndarray:
    """Gives the other factor's zero point. `offsets` undoes that, since one row's product is quick only without."""
    makers, constants = _makers(graph), _constants(graph)
    product = next(node for node in graph.node if kernel in node.input)
    reshape = makers[product.input[0]]
    reshape.input[0], own_scale, zero = makers[reshape.input[0]].input  # from before it is dequantised
    _retype(graph, {kernel}, TensorProto.INT8)
    _retype(graph, {product.input[0]}, TensorProto.UINT8)
    graph.input.append(helper.make_tensor_value_info("offsets", TensorProto.INT32, None))
    scales = _constant(graph, "both_scales", scale * numpy_helper.to_array(constants[own_scale]))
    graph.node.append(helper.make_node("Sub", ["integers", "offsets"], ["centred"]))
    graph.node.append(helper.make_node("DequantizeLinear", ["centred", scales], product.output))
    product.op_type, product.output[0] = "MatMulInteger", "integers"
    return numpy_helper.to_array(constants[zero])


def _makers(graph: onnx.GraphProto) -> dict[str, onnx.NodeProto]:
    return {name: node for node in graph.node for name in node.output}


def _constants(graph: onnx.GraphProto) -> dict[str, TensorProto]:
    return {each.name: each for each in graph.initializer}


def _constant(graph: onnx.GraphProto, name: str, value: np.ndarray) -> str:
    graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    return name


def _retype(graph: onnx.GraphProto, names: set[str], kind: int) -> None:
    for each in (*graph.input, *graph.value_info, *graph.output):
        if each.name in names:
            each.type.tensor_type.elem_type = kind


def _products(model: onnx.ModelProto) -> Iterator[tuple[bytes, onnx.NodeProto]]:
    """A kernel is known by its first column, which a shortlist's shares with the whole vocabulary's."""
    kernels = {each.name: each for each in model.graph.initializer if len(each.dims) == 2}
    for node in model.graph.node:
        if node.op_type == "MatMul" and node.input[1] in kernels:
            yield numpy_helper.to_array(kernels[node.input[1]])[:, 0].tobytes(), node
