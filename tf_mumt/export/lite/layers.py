"""The twins of `tf_mumt.layers` in ONNX. A block or a path names weights, as checkpoints do."""

from collections.abc import Callable, Mapping

import numpy as np

from tf_mumt.config.model import ModelConfig, Place
from tf_mumt.decoding.constants import BANNED
from tf_mumt.export.lite.graph import Graph

EPSILON = 1e-6
Attend = Callable[[str], str]  # from the fused projection of the normalised input, to the joined heads


class Layers:
    def __init__(
        self, graph: Graph, settings: ModelConfig, weights: Mapping[str, np.ndarray], language: int
    ) -> None:
        self._graph, self._op = graph, graph.op
        self._settings, self._weights, self._language = settings, weights, language
        self._width, self._heads = settings.width, settings.heads
        self._depth = settings.width // settings.heads
        self._slots = settings.linformer.k or settings.max_length

    def convolution(self, block: str, x: str, neighbours: list[str]) -> str:
        for neighbour, tap in zip(neighbours, self._weights[f"{block}/convolution/kernel"], strict=True):
            x = self._op("Add", x, self._op("Mul", neighbour, tap))
        return x

    def decoder_block(self, index: int, x: str, attend: Attend, attend_to_source: Attend) -> str:
        block = f"decoder_{index}"
        x = self.self_attention(block, x, attend)
        path, normalised = f"{block}/cross", self.norm(f"{block}/cross_norm", x)
        queries = self._graph.linear(path, normalised, self._query_kernel(path))
        return self.feed_forward(block, self._plus_output(path, x, attend_to_source(queries)))

    def self_attention(self, block: str, x: str, attend: Attend) -> str:
        path = f"{block}/attention"
        kernels = self._query_kernel(path), self._weights[f"{path}/key"], self._weights[f"{path}/value"]
        fused = self._graph.linear(path, self.norm(f"{block}/norm", x), np.concatenate(kernels, axis=1))
        return self._plus_output(path, x, attend(fused))

    def feed_forward(self, block: str, x: str) -> str:
        path = f"{block}/feed_forward"
        expand, bias, contract = (self._weights[f"{path}/{name}"] for name in ("expand", "bias", "contract"))
        hidden = self._graph.linear(path, self.norm(f"{path}/norm", x), expand, bias)
        return self._op("Add", x, self._graph.linear(f"{path}/contract", hidden, contract, rectify=True))

    def _plus_output(self, path: str, x: str, joined: str) -> str:
        kernel = self._weights[f"{path}/out"]
        kernel = kernel[self._language] if kernel.ndim == 3 else kernel
        return self._op("Add", x, self._graph.linear(f"{path}/out", joined, kernel))

    def _query_kernel(self, path: str) -> np.ndarray:
        return self._weights[f"{path}/query"] * self._depth**-0.5

    def norm(self, path: str, x: str) -> str:
        return self._op("RMSNormalization", x, self._weights[f"{path}/scale"], epsilon=EPSILON)

    def attention(self, queries: str, keys: str, values: str, bias: str | None) -> tuple[str, str]:
        """The mixed values, and the weights."""
        scores = self._op("FusedMatMul", queries, keys, transB=1)
        weights = self._op("Softmax", scores if bias is None else self._op("Add", scores, bias))
        return self._op("MatMul", weights, values), weights

    def context(self, path: str, place: Place, context: list[str], mask: str) -> tuple[str, str, str]:
        """Keys, values and the scores' bias: over positions, or over Linformer's slots."""
        op = self._op
        bias = self.score_bias(op("Unsqueeze", mask, [1, 2]))
        if not self._settings.projects(place):
            return context[0], context[1], bias
        if self._settings.linformer.projection == "pooled":
            matrices = [self._pooling(mask)] * 2
        else:  # padding adds nothing to a slot
            real = op("Unsqueeze", mask, [1, 2])
            matrices = [op("Mul", self.cut(each.mT, mask), real) for each in self.projections(path)]
        keys, values = (op("MatMul", *pair) for pair in zip(matrices, context, strict=True))
        return keys, values, self.in_slots(bias)

    def projections(self, path: str) -> list[np.ndarray]:
        """E and F, each [heads or 1, max_length, slots]."""
        names = {"layerwise": ["projection"] * 2, "key_value": [f"{path}/e"] * 2}
        chosen = names.get(self._settings.linformer.sharing, [f"{path}/e", f"{path}/f"])
        return [self._weights[f"{name}/matrix"] for name in chosen]

    def cut(self, matrix: np.ndarray, like: str) -> str:
        """n positions use the first n rows of a projection, and at most n slots."""
        length = self._op("Shape", like, start=-1)
        return self._op("Slice", matrix, [0, 0], self._op("Concat", length, length, axis=0), [1, 2])

    def _pooling(self, mask: str) -> str:
        """[batch, 1, slots, length]: each slot is the mean of an equal stretch of the row."""
        op = self._op
        real = op("Unsqueeze", mask, [1, 2])
        counted = op("CastLike", real, 0)
        count = op("Max", op("ReduceSum", counted, [3]), self._slots)
        slot = op("Div", op("Mul", op("CumSum", counted, 3, exclusive=1), self._slots), count)
        slots = op("Slice", np.arange(self._slots)[:, None], [0], op("Shape", mask, start=-1))
        members = op("Where", op("Equal", slot, slots), real, 0.0)
        return op("Div", members, op("Max", op("ReduceSum", members, [3]), 1.0))

    def in_slots(self, bias: str) -> str:
        """Slot j is in use where position j is."""
        return self._op("Slice", bias, [0], [self._slots], [-1])

    def score_bias(self, visible: str) -> str:
        return self._op("Mul", self._op("Sub", 1.0, visible), BANNED)

    def by_head(self, x: str, parts: int) -> list[str]:
        """[batch, length, parts × width] to parts of [batch, heads, length, depth]."""
        x = self._op("Reshape", x, [0, 0, parts * self._heads, self._depth])
        split = [x] if parts == 1 else self._graph.ops("Split", parts, x, axis=2, num_outputs=parts)
        return [self._op("Transpose", part, perm=[0, 2, 1, 3]) for part in split]

    def joined(self, x: str) -> str:
        return self._op("Reshape", self._op("Transpose", x, perm=[0, 2, 1, 3]), [0, 0, self._width])
