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


def quantise_own_kernels(encode: onnx.ModelProto, steps: list[onnx.ModelProto]) -> None:
    """In place. The kernel that `encode` gathers for each sentence from a table reaches the steps in int8.

    The quantiser sees one graph at a time, and reading such kernels in float32 would be a quarter of a step.
    """
    makers = {name: node for node in encode.graph.node for name in node.output}
    tables = {each.name: each for each in encode.graph.initializer}
    for output in encode.graph.output:
        gather = makers.get(makers[output.name].input[0]) if output.name in makers else None
        if gather is None or gather.input[0] not in tables or makers[output.name].op_type != "Transpose":
            continue
        table = numpy_helper.to_array(tables[gather.input[0]])
        zero, scale, rounded = quantize_data(table, TensorProto.INT8, symmetric=True, reduce_range=True)
        gather.input[0], key = "int8_table", output.name.rpartition("/")[2]
        encode.graph.initializer.append(numpy_helper.from_array(rounded, gather.input[0]))
        for described in (
            output,
            *(each for each in encode.graph.value_info if each.name == gather.output[0]),
        ):
            described.type.tensor_type.elem_type = TensorProto.INT8
        for graph in (step.graph for step in steps):
            next(
                each for each in graph.input if each.name == key
            ).type.tensor_type.elem_type = TensorProto.INT8
            next(node for node in graph.node if key in node.input).input[1] = "own_kernel"
            graph.initializer.extend(map(numpy_helper.from_array, (scale, zero), ("own_scale", "own_zero")))
            graph.node.insert(
                0, helper.make_node("DequantizeLinear", [key, "own_scale", "own_zero"], ["own_kernel"])
            )


def _products(model: onnx.ModelProto) -> Iterator[tuple[bytes, onnx.NodeProto]]:
    """A kernel is known by its first column, which a shortlist's shares with the whole vocabulary's."""
    kernels = {each.name: each for each in model.graph.initializer if len(each.dims) == 2}
    for node in model.graph.node:
        if node.op_type == "MatMul" and node.input[1] in kernels:
            yield numpy_helper.to_array(kernels[node.input[1]])[:, 0].tobytes(), node
