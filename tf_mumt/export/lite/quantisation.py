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
from onnx import numpy_helper

from tf_mumt.translation.backends.lite.runtime import Values, onnx_runtime

onnx_runtime()  # its telemetry can be switched off only before its first import

from onnxruntime.quantization import CalibrationMethod, QDQQuantizer, QuantType, create_calibrator  # noqa: E402
from onnxruntime.quantization.calibrate import TensorsData  # noqa: E402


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


def _products(model: onnx.ModelProto) -> Iterator[tuple[bytes, onnx.NodeProto]]:
    """A kernel is known by its second column, which a shortlist's shares with the whole vocabulary's."""
    kernels = {each.name: each for each in model.graph.initializer if len(each.dims) == 2}
    for node in model.graph.node:
        if node.op_type == "MatMul" and node.input[1] in kernels:
            yield numpy_helper.to_array(kernels[node.input[1]])[:, 1].tobytes(), node
