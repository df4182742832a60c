"""A search's converted parts as one graph, with ONNX's Loop around its step."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

INLINE_BYTES = 2048  # a larger constant is stored apart from its graph

Names = dict[str, str]  # of the tensors that hold a search's state, by key


def looped(
    start: onnx.ModelProto, step: onnx.ModelProto, retire: onnx.ModelProto | None, results: Mapping[str, str]
) -> onnx.ModelProto:
    """start; do { do { step } while (going); retire } while (going)

    A part's outputs replace the values that have their keys. `results` has the key of each of the whole's.
    """
    made = {_key(each) for each in start.graph.output}
    given = {each.name: each for part in (step, start) for each in part.graph.input if each.name not in made}
    top = helper.make_graph([], "search", [_typed(name, each) for name, each in given.items()], [])
    builder = _Builder(top)

    def steps(state: Names) -> Names:
        return builder.loop(state, [step], lambda own: builder.call(step, own))

    state = builder.call(start, {name: name for name in given})
    if retire:
        state = builder.loop(state, [step, retire], lambda own: builder.call(retire, steps(own)))
    else:
        state = steps(state)
    for name, key in results.items():
        top.node.append(helper.make_node("Identity", [state[key]], [name]))
        top.output.append(helper.make_empty_tensor_value_info(name))
    return helper.make_model(top, ir_version=step.ir_version, opset_imports=step.opset_import)


class _Builder:
    """Each operator goes into the outermost graph that has its inputs, so a loop repeats only what changes."""

    def __init__(self, top: onnx.GraphProto) -> None:
        self._scopes, self._depths = [top], dict.fromkeys((each.name for each in top.input), 0)
        self._names: Iterator[str] = map("{:x}".format, count())
        self._true = self._constant(numpy_helper.from_array(np.array(True)), 0)

    def call(self, part: onnx.ModelProto, state: Names) -> Names:
        graph, own = part.graph, next(self._names)
        constants = {each.name: each for each in graph.initializer}
        known = {each.name: each for each in graph.value_info}
        names = {"": ""} | {each.name: state[each.name] for each in graph.input}
        for node in graph.node:
            depth = max(self._depths.get(names.get(name, ""), 0) for name in node.input)
            inputs = [
                names[name] if name in names else self._constant(constants[name], depth)
                for name in node.input
            ]
            names |= {name: self._new(depth) for name in node.output if name}
            scope = self._scopes[depth]
            copy = scope.node.add(op_type=node.op_type, domain=node.domain, attribute=node.attribute)
            copy.input.extend(inputs)
            copy.output.extend(names[name] for name in node.output)
            # An operator works in place only where its input and output are known to be of one shape.
            scope.value_info.extend(
                _typed(names[name], known[name], own) for name in node.output if name in known
            )
        outputs = {
            _key(each): names.get(each.name) or self._constant(constants[each.name], 0)
            for each in graph.output
        }
        return state | outputs

    def loop(self, state: Names, parts: list[onnx.ModelProto], turn: Callable[[Names], Names]) -> Names:
        """It carries what the parts both read and give."""
        read = {each.name: each for part in parts for each in part.graph.input}
        given = {_key(each) for part in parts for each in part.graph.output}
        carried, depth = [key for key in read if key in given], len(self._scopes)
        body, inner = onnx.GraphProto(name="turn"), {key: self._new(depth) for key in carried}
        for kind in (TensorProto.INT64, TensorProto.BOOL):  # the turn's number, and the last condition
            body.input.append(helper.make_tensor_value_info(self._new(depth), kind, []))
        body.input.extend(_typed(name, read[key]) for key, name in inner.items())
        self._scopes.append(body)
        after = turn(state | inner)
        self._scopes.pop()
        body.output.extend(helper.make_empty_tensor_value_info(after[key]) for key in ("going", *carried))
        last = {key: self._new(depth - 1) for key in carried}
        inputs = ["", self._true, *(state[key] for key in carried)]
        self._scopes[-1].node.append(helper.make_node("Loop", inputs, list(last.values()), body=body))
        return state | last

    def _new(self, depth: int) -> str:
        self._depths[name := next(self._names)] = depth
        return name

    def _constant(self, tensor: TensorProto, depth: int) -> str:
        """A small one stands beside its reader, since what stands outside is handed in anew at each turn."""
        copy = self._scopes[depth if len(tensor.raw_data) <= INLINE_BYTES else 0].initializer.add()
        copy.CopyFrom(tensor)
        copy.name = next(self._names)
        return copy.name


def _key(value: onnx.ValueInfoProto) -> str:
    return value.name.rpartition("/")[2]


def _typed(name: str, like: onnx.ValueInfoProto, scope: str = "") -> onnx.ValueInfoProto:
    """Each part has its own names for unknown sizes. Without its `scope` they have none."""
    value = helper.make_value_info(name, like.type)
    for size in value.type.tensor_type.shape.dim:
        if size.dim_param:
            size.dim_param = scope and f"{scope}.{size.dim_param}"
    return value
