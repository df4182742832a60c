"""`EncoderDecoder`'s twin in ONNX, from embedded pieces on. `backends.lite.model` feeds these graphs by position."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from tf_mumt.config.model import ModelConfig
from tf_mumt.decoding.constants import BANNED, LONGEST_PERIOD
from tf_mumt.export.lite.graph import Graph
from tf_mumt.export.lite.layers import Layers
from tf_mumt.text.pieces import END, PAD, RESERVED

OUTPUT = "output"  # the name of the output layer's range
# (x, caches, position) -> log-probabilities, then caches
Step = Callable[[str, Sequence[str], str], list[str]]


class Transformer:
    """Writes one graph. Call one of `encoder`, `step`, `loop` and `forced`."""

    def __init__(
        self, graph: Graph, settings: ModelConfig, weights: Mapping[str, np.ndarray], language: int = 0
    ) -> None:
        self._graph, self._op = graph, graph.op
        self._settings, self._weights = settings, weights
        self._layers = Layers(graph, settings, weights, language)
        self._width, self._heads = settings.width, settings.heads
        self._depth = settings.width // settings.heads
        self._slots = settings.linformer.k or settings.max_length

    def encoder(self) -> np.ndarray:
        """From x [batch, length, width] and its mask, to the scores' bias and each decoder block's keys and values."""
        x, mask = self._graph.input("x", 3), self._graph.input("mask", 2)

        def attend(path: str, fused: str) -> str:
            queries, *context = self._layers.by_head(fused, 3)
            return self._layers.joined(
                self._layers.attention(queries, *self._layers.context(path, "encoder", context, mask))[0]
            )

        for index in range(self._settings.encoder_layers):
            block = f"encoder_{index}"
            if self._settings.convolution:
                real = self._op("Mul", x, self._op("Unsqueeze", mask, [2]))
                shifts = ([0, 1, 0, 0, -1, 0], [0, -1, 0, 0, 1, 0])
                x = self._layers.convolution(block, x, [self._op("Pad", real, shift) for shift in shifts])
            x = self._layers.self_attention(block, x, partial(attend, f"{block}/attention"))
            x = self._layers.feed_forward(block, x)
        paths = [f"decoder_{index}/cross" for index in range(self._settings.decoder_layers)]
        kernel = np.concatenate(
            [self._weights[f"{path}/{name}"] for path in paths for name in ("key", "value")], 1
        )
        parts = self._layers.by_head(
            self._graph.linear("encoder", self._layers.norm("encoder_norm", x), kernel), 2 * len(paths)
        )
        contexts = [
            self._layers.context(path, "cross", pair, mask)
            for path, pair in zip(paths, _pairs(parts), strict=True)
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
                shares = [
                    op("Gather", each[..., None], position, axis=1) for each in self._layers.projections(path)
                ]
                terms = zip(cache, shares, new, strict=True)
                cache = [op("Add", sums, op("Mul", share, part)) for sums, share, part in terms]
                unused = op("Where", op("Greater", np.arange(self._slots), position), BANNED, 0.0)
            extended.extend(cache)
            keys, values = cache
            return op("Reshape", self._layers.attention(query, keys, values, unused)[0], [0, 0, self._width])

        def attend_to_source(context: list[str], queries: str) -> str:
            keys, values = context
            if not single:
                (queries,) = self._layers.by_head(queries, 1)
                return self._layers.joined(self._layers.attention(queries, keys, values, bias)[0])
            queries = op("Reshape", queries, [0, self._heads, 1, self._depth])
            return op("Reshape", self._layers.attention(queries, keys, values, bias)[0], [0, 1, self._width])

        def step(x: str, caches: Sequence[str], position: str) -> list[str]:
            cached = iter(_pairs(caches))
            for index, context in enumerate(_pairs(contexts)):
                if self._settings.convolution:  # it caches what earlier inputs add to this step and the next
                    (now, then), taps = next(cached), self._weights[f"decoder_{index}/convolution/kernel"]
                    extended.extend([op("Add", op("Mul", x, taps[1]), then), op("Mul", x, taps[0])])
                    x = op("Add", x, now)
                own = partial(attend, f"decoder_{index}/attention", next(cached), position)
                x = self._layers.decoder_block(index, x, own, partial(attend_to_source, context))
            states = self._layers.norm("decoder_norm", x)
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
        later, attention = self._layers.score_bias(not_later), []

        def packed(mixed: str) -> str:
            return op("Gather", op("Reshape", self._layers.joined(mixed), [-1, self._width]), places)

        def attend(path: str, fused: str) -> str:
            queries, keys, values = self._layers.by_head(op("Gather", fused, prefixes), 3)
            if not self._settings.projects("decoder"):
                return packed(self._layers.attention(queries, keys, values, later)[0])
            e, f = (self._layers.cut(each, not_later) for each in self._layers.projections(path))
            scores = op("MatMul", op("Mul", op("FusedMatMul", queries, keys, transB=1), not_later), e)
            weights = op("Softmax", op("Add", scores, self._layers.in_slots(later)))
            return packed(op("MatMul", op("Mul", op("FusedMatMul", weights, f, transB=1), not_later), values))

        def attend_to_source(context: list[str], queries: str) -> str:
            (queries,) = self._layers.by_head(op("Gather", queries, prefixes), 1)
            keys, values = (op("Gather", each, sources) for each in context)
            mixed, weights = self._layers.attention(queries, keys, values, bias)
            attention.append(weights)
            return packed(mixed)

        for index, context in enumerate(_pairs(self._inputs_of_blocks("source", 4))):
            if self._settings.convolution:
                rows_and_zeros = op("Pad", x, [0, 0, 1, 0])
                neighbours = [op("Gather", rows_and_zeros, op("Gather", earlier, tap)) for tap in (0, 1)]
                x = self._layers.convolution(f"decoder_{index}", x, neighbours)
            own = partial(attend, f"decoder_{index}/attention")
            x = self._layers.decoder_block(index, x, own, partial(attend_to_source, context))
        states = self._layers.norm("decoder_norm", x)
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


def _pairs(names: Sequence[str]) -> list[list[str]]:
    return [list(pair) for pair in zip(names[::2], names[1::2], strict=True)]
