"""`EncoderDecoder`'s twin in ONNX, from embedded pieces on. `backends.lite.model` feeds these graphs by position."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from tf_mumt.config.model import ModelConfig, Place
from tf_mumt.decoding.constants import BANNED, LONGEST_PERIOD
from tf_mumt.export.lite.graph import Graph
from tf_mumt.text.pieces import END, PAD, RESERVED

EPSILON = 1e-6
OUTPUT = "output"  # the name of the output layer's range
Attend = Callable[[str], str]  # from the fused projection of the normalised input, to the joined heads
Step = Callable[
    [str, Sequence[str], str], list[str]
]  # (x, caches, position) -> log-probabilities, then caches


class Transformer:
    """Writes one graph. Call one of `encoder`, `step`, `loop` and `forced`."""

    def __init__(
        self, graph: Graph, settings: ModelConfig, weights: Mapping[str, np.ndarray], language: int = 0
    ) -> None:
        self._graph, self._op = graph, graph.op
        self._settings, self._weights, self._language = settings, weights, language
        self._width, self._heads = settings.width, settings.heads
        self._depth = settings.width // settings.heads
        self._slots = settings.linformer.k or settings.max_length

    def encoder(self) -> np.ndarray:
        """From x [batch, length, width] and its mask, to the scores' bias and each decoder block's keys and values."""
        x, mask = self._graph.input("x", 3), self._graph.input("mask", 2)

        def attend(path: str, fused: str) -> str:
            queries, *context = self._by_head(fused, 3)
            return self._joined(self._attention(queries, *self._context(path, "encoder", context, mask))[0])

        for index in range(self._settings.encoder_layers):
            block = f"encoder_{index}"
            if self._settings.convolution:
                real = self._op("Mul", x, self._op("Unsqueeze", mask, [2]))
                shifts = ([0, 1, 0, 0, -1, 0], [0, -1, 0, 0, 1, 0])
                x = self._convolution(block, x, [self._op("Pad", real, shift) for shift in shifts])
            x = self._self_attention(block, x, partial(attend, f"{block}/attention"))
            x = self._feed_forward(block, x)
        paths = [f"decoder_{index}/cross" for index in range(self._settings.decoder_layers)]
        kernel = np.concatenate(
            [self._weights[f"{path}/{name}"] for path in paths for name in ("key", "value")], 1
        )
        parts = self._by_head(
            self._graph.linear("encoder", self._norm("encoder_norm", x), kernel), 2 * len(paths)
        )
        contexts = [
            self._context(path, "cross", pair, mask) for path, pair in zip(paths, _pairs(parts), strict=True)
        ]
        return self._graph.serialized([contexts[0][2], *(part for each in contexts for part in each[:2])])

    def step(self, rows: np.ndarray, single: bool, shortlisted: bool) -> np.ndarray:
        """One position: from x [batch, hypotheses, width] and the caches, to log-probabilities and caches."""
        x, caches = self._graph.input("x", 3), self._caches()
        step = self._step(rows, single, shortlisted)
        position = self._graph.indices("position", 0) if self._settings.projects("decoder") else ""
        return self._graph.serialized(step(x, caches, position))

    def loop(self, rows: np.ndarray, shortlisted: bool) -> np.ndarray:
        """One sentence's whole greedy search: processed log-probabilities [steps, 1, 1, outputs].

        Both logit processors watch outputs, count them, and ban one whose count has reached its allowance.
        The first are the recent outputs, whose counts are streaks; the others are the reserved pieces.
        """
        graph, op = self._graph, self._op
        caches, step = self._caches(), self._step(rows, True, shortlisted)
        embedded, offsets = graph.input("embedded", 2), graph.input("offsets", 2)  # by piece, and by position
        pieces, allowed, limit = (
            graph.indices("pieces", 1),
            graph.indices("allowed", 1),
            graph.indices("limit", 0),
        )
        places = np.arange(LONGEST_PERIOD + RESERVED)
        recent = places < LONGEST_PERIOD

        def body(position: str, token: str, watched: str, counts: str, *caches: str) -> list[str]:
            x = op("Add", op("Gather", embedded, token), op("Gather", offsets, position))
            scores, *extended = step(x, caches, position)
            banned = op("Where", op("Less", counts, allowed), PAD, watched)
            scores = op("ScatterElements", scores, banned, np.full((1, 1, len(places)), BANNED), axis=2)
            choice = op("ArgMax", scores, axis=2, keepdims=0)
            counts = op(
                "Where", op("Equal", watched, choice), op("Add", counts, 1), op("Mul", counts, 1 - recent)
            )
            watched = op("Where", places == 0, choice, op("Gather", watched, places - recent, axis=2))
            going = op("Less", END, choice)  # lower ones are banned
            return [going, op("Gather", pieces, choice), watched, counts, *extended, scores]

        watched = np.where(recent, PAD, places - LONGEST_PERIOD)[None, None]
        return graph.serialized([graph.loop(limit, [[[END]], watched, 0 * watched, *caches], body)])

    def _step(self, rows: np.ndarray, single: bool, shortlisted: bool) -> Step:
        """`rows` are the output layer's. With a shortlist, each sentence's own rows follow, from the last inputs.

        `single` saves the transposes, for one hypothesis a sentence.
        """
        graph, op = self._graph, self._op
        bias, contexts = graph.input("bias", 4), self._inputs_of_blocks("source", 4)
        extended: list[str] = []

        def attend(path: str, cache: list[str], position: str, fused: str) -> str:
            fused = op("Reshape", fused, [0, 0, 3 * self._heads, 1, self._depth])
            query, *new = graph.ops("Split", 3, fused, axis=2, num_outputs=3)
            if not self._settings.projects("decoder"):
                cache, unused = [op("Concat", *pair, axis=3) for pair in zip(cache, new, strict=True)], None
            else:  # each slot is a running sum
                shares = [op("Gather", each[..., None], position, axis=1) for each in self._projections(path)]
                terms = zip(cache, shares, new, strict=True)
                cache = [op("Add", sums, op("Mul", share, part)) for sums, share, part in terms]
                unused = op("Where", op("Greater", np.arange(self._slots), position), BANNED, 0.0)
            extended.extend(cache)
            return op("Reshape", self._attention(query, *cache, unused)[0], [0, 0, self._width])

        def attend_to_source(context: list[str], queries: str) -> str:
            if not single:
                return self._joined(self._attention(*self._by_head(queries, 1), *context, bias)[0])
            queries = op("Reshape", queries, [0, self._heads, 1, self._depth])
            return op("Reshape", self._attention(queries, *context, bias)[0], [0, 1, self._width])

        def step(x: str, caches: Sequence[str], position: str) -> list[str]:
            cached = iter(_pairs(caches))
            for index, context in enumerate(_pairs(contexts)):
                if self._settings.convolution:  # it caches what earlier inputs add to this step and the next
                    (now, then), taps = next(cached), self._weights[f"decoder_{index}/convolution/kernel"]
                    extended.extend([op("Add", op("Mul", x, taps[1]), then), op("Mul", x, taps[0])])
                    x = op("Add", x, now)
                own = partial(attend, f"decoder_{index}/attention", next(cached), position)
                x = self._decoder_block(index, x, own, partial(attend_to_source, context))
            states = self._norm("decoder_norm", x)
            logits = graph.linear(OUTPUT, states, rows.T)
            if shortlisted:
                logits = op("Concat", logits, graph.batched_linear(OUTPUT, states), axis=2)
            return [op("LogSoftmax", logits), *extended]

        return step

    def forced(self, rows: np.ndarray) -> np.ndarray:
        """All positions at once: log-probabilities, states, and each block's attention to the source.

        x is packed, as [distinct prefixes, width]. Only attention sees the targets as padded rows.
        """
        graph, op = self._graph, self._op
        x = graph.input("x", 2)
        prefixes = graph.indices("prefixes", 2)  # [targets, length]: a row of x for each position
        places = graph.indices("places", 1)  # [prefixes]: a position for each row of x
        earlier = graph.indices("earlier", 2)  # [2, prefixes]: the rows two and one positions before, or -1
        not_later = graph.input("not_later", 2)  # [query, key]
        sources = graph.indices("sources", 1)  # [targets]
        bias = op("Gather", graph.input("bias", 4), sources)
        later, attention = self._score_bias(not_later), []

        def packed(mixed: str) -> str:
            return op("Gather", op("Reshape", self._joined(mixed), [-1, self._width]), places)

        def attend(path: str, fused: str) -> str:
            queries, keys, values = self._by_head(op("Gather", fused, prefixes), 3)
            if not self._settings.projects("decoder"):
                return packed(self._attention(queries, keys, values, later)[0])
            e, f = (self._cut(each, not_later) for each in self._projections(path))
            scores = op("MatMul", op("Mul", op("FusedMatMul", queries, keys, transB=1), not_later), e)
            weights = op("Softmax", op("Add", scores, self._in_slots(later)))
            return packed(op("MatMul", op("Mul", op("FusedMatMul", weights, f, transB=1), not_later), values))

        def attend_to_source(context: list[str], queries: str) -> str:
            (queries,) = self._by_head(op("Gather", queries, prefixes), 1)
            mixed, weights = self._attention(
                queries, *(op("Gather", each, sources) for each in context), bias
            )
            attention.append(weights)
            return packed(mixed)

        for index, context in enumerate(_pairs(self._inputs_of_blocks("source", 4))):
            if self._settings.convolution:
                rows_and_zeros = op("Pad", x, [0, 0, 1, 0])
                neighbours = [op("Gather", rows_and_zeros, op("Gather", earlier, tap)) for tap in (0, 1)]
                x = self._convolution(f"decoder_{index}", x, neighbours)
            own = partial(attend, f"decoder_{index}/attention")
            x = self._decoder_block(index, x, own, partial(attend_to_source, context))
        states = self._norm("decoder_norm", x)
        return graph.serialized([op("LogSoftmax", graph.linear(OUTPUT, states, rows.T)), states, *attention])

    def _inputs_of_blocks(self, name: str, rank: int) -> list[str]:
        """Keys and values in turn."""
        return [
            self._graph.input(f"{name}_{index}", rank) for index in range(2 * self._settings.decoder_layers)
        ]

    def _caches(self) -> list[str]:
        """Of each block: the convolution's two, if it has one, then keys and values."""
        ranks = [3, 3] * bool(self._settings.convolution) + [5, 5]
        return [
            self._graph.input(f"cache_{index}", rank)
            for index, rank in enumerate(ranks * self._settings.decoder_layers)
        ]

    def _convolution(self, block: str, x: str, neighbours: list[str]) -> str:
        for neighbour, tap in zip(neighbours, self._weights[f"{block}/convolution/kernel"], strict=True):
            x = self._op("Add", x, self._op("Mul", neighbour, tap))
        return x

    def _decoder_block(self, index: int, x: str, attend: Attend, attend_to_source: Attend) -> str:
        block = f"decoder_{index}"
        x = self._self_attention(block, x, attend)
        path, normalised = f"{block}/cross", self._norm(f"{block}/cross_norm", x)
        queries = self._graph.linear(path, normalised, self._query_kernel(path))
        return self._feed_forward(block, self._plus_output(path, x, attend_to_source(queries)))

    def _self_attention(self, block: str, x: str, attend: Attend) -> str:
        path = f"{block}/attention"
        kernels = self._query_kernel(path), self._weights[f"{path}/key"], self._weights[f"{path}/value"]
        fused = self._graph.linear(path, self._norm(f"{block}/norm", x), np.concatenate(kernels, axis=1))
        return self._plus_output(path, x, attend(fused))

    def _feed_forward(self, block: str, x: str) -> str:
        path = f"{block}/feed_forward"
        expand, bias, contract = (self._weights[f"{path}/{name}"] for name in ("expand", "bias", "contract"))
        hidden = self._graph.linear(path, self._norm(f"{path}/norm", x), expand, bias)
        return self._op("Add", x, self._graph.linear(f"{path}/contract", hidden, contract, rectify=True))

    def _plus_output(self, path: str, x: str, joined: str) -> str:
        kernel = self._weights[f"{path}/out"]
        kernel = kernel[self._language] if kernel.ndim == 3 else kernel
        return self._op("Add", x, self._graph.linear(f"{path}/out", joined, kernel))

    def _query_kernel(self, path: str) -> np.ndarray:
        return self._weights[f"{path}/query"] * self._depth**-0.5

    def _norm(self, path: str, x: str) -> str:
        return self._op("RMSNormalization", x, self._weights[f"{path}/scale"], epsilon=EPSILON)

    def _attention(self, queries: str, keys: str, values: str, bias: str | None) -> tuple[str, str]:
        """The mixed values, and the weights."""
        scores = self._op("FusedMatMul", queries, keys, transB=1)
        weights = self._op("Softmax", scores if bias is None else self._op("Add", scores, bias))
        return self._op("MatMul", weights, values), weights

    def _context(self, path: str, place: Place, context: list[str], mask: str) -> tuple[str, str, str]:
        """Keys, values and the scores' bias: over positions, or over Linformer's slots."""
        op = self._op
        bias = self._score_bias(op("Unsqueeze", mask, [1, 2]))
        if not self._settings.projects(place):
            return context[0], context[1], bias
        if self._settings.linformer.projection == "pooled":
            matrices = [self._pooling(mask)] * 2
        else:  # padding adds nothing to a slot
            real = op("Unsqueeze", mask, [1, 2])
            matrices = [op("Mul", self._cut(each.mT, mask), real) for each in self._projections(path)]
        keys, values = (op("MatMul", *pair) for pair in zip(matrices, context, strict=True))
        return keys, values, self._in_slots(bias)

    def _projections(self, path: str) -> list[np.ndarray]:
        """E and F, each [heads or 1, max_length, slots]."""
        names = {"layerwise": ["projection"] * 2, "key_value": [f"{path}/e"] * 2}
        chosen = names.get(self._settings.linformer.sharing, [f"{path}/e", f"{path}/f"])
        return [self._weights[f"{name}/matrix"] for name in chosen]

    def _cut(self, matrix: np.ndarray, like: str) -> str:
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

    def _in_slots(self, bias: str) -> str:
        """Slot j is in use where position j is."""
        return self._op("Slice", bias, [0], [self._slots], [-1])

    def _score_bias(self, visible: str) -> str:
        return self._op("Mul", self._op("Sub", 1.0, visible), BANNED)

    def _by_head(self, x: str, parts: int) -> list[str]:
        """[batch, length, parts × width] to parts of [batch, heads, length, depth]."""
        x = self._op("Reshape", x, [0, 0, parts * self._heads, self._depth])
        split = [x] if parts == 1 else self._graph.ops("Split", parts, x, axis=2, num_outputs=parts)
        return [self._op("Transpose", part, perm=[0, 2, 1, 3]) for part in split]

    def _joined(self, x: str) -> str:
        return self._op("Reshape", self._op("Transpose", x, perm=[0, 2, 1, 3]), [0, 0, self._width])


def _pairs(names: Sequence[str]) -> list[list[str]]:
    return [list(pair) for pair in zip(names[::2], names[1::2], strict=True)]
