"""The array operations that the decoder is written in. The SavedModel has the same ones in TensorFlow.

Arrays are int64 or bool, and use Python's operators besides these. Products wrap around, which hashes rely on.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Array = Any
Step = Callable[[Array, Array], tuple[Array, Array]]  # (index, state) -> (state, output)
INDEX_BITS = 20


class Operations:
    where: Any = staticmethod(np.where)
    maximum: Any = staticmethod(np.maximum)
    minimum: Any = staticmethod(np.minimum)
    shift_right: Any = staticmethod(np.right_shift)
    transpose: Any = staticmethod(np.transpose)
    concat: Any = staticmethod(np.concatenate)
    sum: Any = staticmethod(np.add.reduce)
    max: Any = staticmethod(np.max)
    argmax: Any = staticmethod(np.ndarray.argmax)  # of equals, the first
    cumsum: Any = staticmethod(np.cumsum)
    cumprod: Any = staticmethod(np.cumprod)

    def reshape(self, values: Array, shape: Any) -> Array:
        return values.reshape(shape)

    def stack(self, arrays: Sequence[Array], axis: int = 0) -> Array:
        return np.stack(arrays, axis) if axis else np.array(arrays)

    def unstack(self, values: Array, count: int) -> list[Array]:
        return list(values)

    def integers(self, values: Any) -> Array:
        return np.asarray(values, np.int64)

    def range(self, count: Array) -> Array:
        return np.arange(count, dtype=np.int64)

    def size(self, values: Array) -> Array:
        """Along the first axis."""
        return len(values)

    def take(self, table: Array, indices: Array, axis: int = 0) -> Array:
        """`table` may hold narrower integers; the result is int64."""
        return table.take(indices, axis).astype(np.int64, copy=False)

    def nonzero(self, flags: Array) -> Array:
        return np.flatnonzero(flags)

    def search(self, ascending: Array, values: Array) -> Array:
        """The first place that holds each value or a greater one."""
        return np.searchsorted(ascending, values)

    def owners(self, sizes: Array) -> Array:
        """[2, 0, 3] -> [0, 0, 2, 2, 2]"""
        return np.repeat(np.arange(len(sizes)), sizes)

    def least(self, keys: Array, count: Array) -> Array:
        """Each row's least, ascending. It may reorder `keys`."""
        if keys.shape[1] > 4 * count:
            keys.partition(count)
            keys = keys[:, :count]
        keys.sort()
        return keys[:, :count]

    def scan(self, step: Step, state: Array, count: Array, joined: bool = False) -> Array:
        """The outputs of `count` steps: stacked, or `joined` along their first axis, which may then vary."""
        outputs = []
        for index in range(count):
            state, output = step(index, state)
            outputs.append(output)
        return np.concatenate(outputs) if joined else np.stack(outputs)

    def fastest(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, or a compiled equivalent."""
        return function

    # The rest is built on the above.

    def top(self, scores: Array, count: Array) -> Array:
        """The columns of each row's greatest scores, best first; of equals, the first."""
        columns = self.range(self.size(self.transpose(scores)))
        return self.least(columns - scores * 2**INDEX_BITS, count) & (2**INDEX_BITS - 1)

    def first_equal(self, keys: Array) -> Array:
        """[[7, 3, 7]] -> [[0, 1, 0]]"""
        return self.argmax(keys[:, :, None] == keys[:, None, :], 2)

    def before(self, values: Array) -> Array:
        """Each value's predecessor; the first stands for its own."""
        return self.concat([values[:1], values[:-1]], 0)

    def after(self, values: Array) -> Array:
        return self.concat([values[1:], values[-1:]], 0)

    def totals(self, values: Array) -> Array:
        """[2, 0, 3] -> [0, 2, 2, 5]"""
        return self.concat([self.integers([0]), self.cumsum(self.integers(values), 0)], 0)

    def spread(self, sizes: Array) -> tuple[Array, Array]:
        """[2, 0, 3] -> [0, 0, 2, 2, 2] and [0, 1, 0, 1, 2]"""
        owners = self.owners(sizes)
        return owners, self.range(self.size(owners)) - self.take(self.totals(sizes), owners)

    def latest(self, values: Array, flags: Array) -> Array:
        """The value at the nearest flagged place, at or before each. The first place must be flagged."""
        return self.take(self.take(values, self.nonzero(flags)), self.cumsum(self.integers(flags), 0) - 1)

    def find(self, keys: Array, values: Array, wanted: Array, missing: Array) -> Array:
        """`keys` ascend and end with the greatest integer."""
        places = self.search(keys, wanted)
        return self.where(self.take(keys, places) == wanted, self.take(values, places), missing)

    def is_one_of(self, values: Array, choices: Sequence[int]) -> Array:
        """For small values, such as kinds of character."""
        return (self.shift_right(self.integers(sum(1 << choice for choice in choices)), values) & 1) == 1


NUMPY = Operations()


def lookup_table(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keys and values for `find`. Of equal keys, the first counts."""
    order = np.argsort(keys)  # several times as fast as the stable sort of `np.unique`
    first = np.minimum.reduceat(order, np.flatnonzero(np.diff(keys[order], prepend=keys[order[:1]] - 1)))
    return np.append(keys[first], np.iinfo(np.int64).max), np.append(values[first], 0).astype(np.int32)
