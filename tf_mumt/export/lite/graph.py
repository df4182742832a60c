"""Writing ONNX graphs whose products with weights are in int8.

Each product's input has one scale, fixed at export. A scale taken from the batch would let a sentence's
neighbours change its rounding, and one for each row costs more than int8 saves.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tf_mumt.translation.backends.lite.runtime import WEIGHTS

OPSET, IR_VERSION = 23, 11
MICROSOFT = "com.microsoft"
_MICROSOFT_OPS = ("FusedMatMul", "MatMulIntegerToFloat")
# Without VNNI, x86 sums two products of a uint8 and an int8 in 16 bits. This is the most that cannot overflow.
LARGEST_WEIGHT = 64
MIDDLE = 128  # the uint8 that stands for 0 in an input with both signs
INLINE_BYTES = 128  # shapes and indices must be within a graph
RANGE = "range/"  # starts the name of each output that gives the range of a product's input

Ranges = Mapping[str, float]  # the largest magnitude of each product's input


def quantized(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """int8 [rows, columns], and each row's scale."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / LARGEST_WEIGHT
    return np.rint(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


def step_size(largest: float, zero: int = MIDDLE) -> float:
    return max(largest, 1e-6) / (255 - zero)


def logit_factors(rows: np.ndarray, scales: np.ndarray, largest_input: float) -> np.ndarray:
    """The scales and the biases that `batched_linear` takes with these quantised rows."""
    scales = scales * step_size(largest_input)
    return np.stack([scales, -MIDDLE * scales * rows.sum(axis=1)]).astype(np.float32)


class Weights:
    """The bytes that all of a network's graphs refer to. Equal arrays are stored once."""

    def __init__(self) -> None:
        self.content = bytearray()
        self._offsets: dict[bytes, int] = {}

    def offset_of(self, raw: bytes) -> int:
        digest = hashlib.sha256(raw).digest()
        if digest not in self._offsets:
            self._offsets[digest] = len(self.content)
            self.content += raw + bytes(-len(raw) % 64)
        return self._offsets[digest]


class Graph:
    """Values are named by strings. Without `ranges` all is in float32, and the graph measures them."""

    def __init__(self, weights: Weights, ranges: Ranges | None) -> None:
        self._weights, self._ranges = weights, ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, onnx.TensorProto] = {}  # by content
        self._inputs: list[onnx.ValueInfoProto] = []
        self._measured: list[str] = []
        self._numbers = count()

    def input(self, name: str, rank: int, kind: int = onnx.TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def indices(self, name: str, rank: int) -> str:
        return self.input(name, rank, onnx.TensorProto.INT64)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is no string is a constant."""
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, outputs: int, *inputs: Any, **attributes: Any) -> list[str]:
        names = [f"{kind}_{next(self._numbers)}" for _ in range(outputs)]
        values = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = MICROSOFT if kind in _MICROSOFT_OPS else None
        self._nodes.append(helper.make_node(kind, values, names, domain=domain, **attributes))
        return names

    def linear(
        self, name: str, x: str, kernel: np.ndarray, bias: np.ndarray | None = None, rectify: bool = False
    ) -> str:
        """x times a kernel [in, out]. `name` is that of x's range; `rectify` applies ReLU to x first."""
        if self._ranges is None:
            x = self.op("Relu", x) if rectify else x
            self._nodes.append(helper.make_node("ReduceMax", [self.op("Abs", x)], [RANGE + name], keepdims=0))
            self._measured.append(RANGE + name)
            product = self.op("MatMul", x, kernel)
            return product if bias is None else self.op("Add", product, bias)
        zero = 0 if rectify else MIDDLE  # at 0, quantising clips as ReLU does
        x, scale = self._quantize(name, x, zero), step_size(self._ranges[name], zero)
        columns, scales = quantized(kernel.T)
        optional = () if bias is None else ("", bias)
        return self.op("MatMulIntegerToFloat", x, columns.T, scale, scales, np.uint8(zero), *optional)

    def batched_linear(self, name: str, x: str) -> str:
        """x [batch, rows, in] times each sentence's own kernel, which is an input, as are its scales and bias.

        The bias must undo x's zero point: see `logit_factors`. Only without one is a single row's product quick.
        """
        kind = onnx.TensorProto.FLOAT if self._ranges is None else onnx.TensorProto.INT8
        kernel, scales, bias = self.input("kernel", 3, kind), self.input("scales", 3), self.input("biases", 3)
        if self._ranges is None:
            product = self.op("MatMul", x, kernel)
        else:
            product = self.op(
                "CastLike", self.op("MatMulInteger", self._quantize(name, x, MIDDLE), kernel), 0.0
            )
        return self.op("Add", self.op("Mul", product, scales), bias)

    def loop(self, most: str, start: Sequence[Any], body: Callable[..., Sequence[str]]) -> str:
        """`body(turn, *state)` gives whether to go on, the next state, and a record. Returns the records, stacked."""
        outside = self._nodes, self._measured
        self._nodes, self._measured = [], []
        turn, going, *state = (f"state_{next(self._numbers)}" for _ in range(2 + len(start)))
        outputs = body(turn, *state)
        inputs = [
            helper.make_tensor_value_info(turn, onnx.TensorProto.INT64, []),
            helper.make_tensor_value_info(going, onnx.TensorProto.BOOL, []),
            *map(helper.make_empty_tensor_value_info, state),
        ]
        inner = helper.make_graph(
            self._nodes, "body", inputs, list(map(helper.make_empty_tensor_value_info, outputs))
        )
        self._nodes, self._measured = outside
        return self.ops("Loop", len(start) + 1, most, True, *start, body=inner)[-1]

    def serialized(self, outputs: Sequence[str]) -> np.ndarray:
        described = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
            for name in (*outputs, *self._measured)
        ]
        model = helper.make_model(
            helper.make_graph(
                self._nodes, "tf-mumt", self._inputs, described, list(self._constants.values())
            ),
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid(MICROSOFT, 1)],
        )
        return np.frombuffer(model.SerializeToString(), np.uint8)

    def _quantize(self, name: str, x: str, zero: int) -> str:
        assert self._ranges is not None
        return self.op("QuantizeLinear", x, step_size(self._ranges[name], zero), np.uint8(zero))

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        name = hashlib.sha256(f"{array.dtype} {array.shape}".encode() + array.tobytes()).hexdigest()[:16]
        tensor = numpy_helper.from_array(array, name)
        if array.nbytes > INLINE_BYTES:
            offset = self._weights.offset_of(tensor.raw_data)
            onnx.external_data_helper.set_external_data(tensor, WEIGHTS, offset, array.nbytes)
            tensor.ClearField("raw_data")
        self._constants[name] = tensor
        return name
