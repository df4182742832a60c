"""A stored translator's parts. Each is checked and mapped when it is first used, so unused ones cost nothing."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tf_mumt.errors import ARCHIVE_ERRORS, ModelError
from tf_mumt.files.archive import MappedArchive

Key = TypeVar("Key")
Read = Callable[[str], np.ndarray]


@contextmanager
def refusing_damage(path: Path, opened: MappedArchive | None = None) -> Iterator[None]:
    try:
        yield
    except ARCHIVE_ERRORS as error:
        if opened and opened.was_written_over:
            raise ModelError(
                f"{path} was written over while it was in use. Start again to load the new one.", file=path
            ) from None
        raise ModelError(
            f"{path} is damaged ({error}). Copy it again from where it was made, or make it again.", file=path
        ) from None


class Store:
    def __init__(self, path: Path, resident_bytes: float) -> None:
        self.archive, self._path, self._resident_bytes = MappedArchive(path), path, resident_bytes
        self._stamp, self._lock = self.archive.stamp(), threading.RLock()
        self._parts: dict[str, Any] = {}
        self._members: dict[str, dict[str, int]] = {}  # by part: the bytes of each
        self._resident: dict[str, int] = {}  # the parts that may be in memory, the last used last

    def part(self, name: str, build: Callable[[Read], Any]) -> Any:
        """`build` makes it from the members below `name`."""

        def read(field: str) -> np.ndarray:
            array = self.archive.mapped(f"{name}/{field}")
            self._members.setdefault(name, {})[f"{name}/{field}"] = array.nbytes
            return array

        with self._lock, refusing_damage(self._path, self.archive):
            if (stamp := self.archive.stamp()) != self._stamp:
                self._stamp, self._parts, self._resident = stamp, {}, {}
            if name not in self._parts:
                self._parts[name] = build(read)
                self._release(name)  # it may have read what it has no further use for
            self._resident[name] = self._resident.pop(name, 0) or sum(self._members[name].values())
            while len(self._resident) > 1 and sum(self._resident.values()) > self._resident_bytes:
                del self._resident[oldest := next(iter(self._resident))]
                self._release(oldest)
            return self._parts[name]

    def _release(self, name: str) -> None:
        for member in self._members[name]:
            self.archive.release(member)


class OnDemand(Mapping[Key, Any]):
    def __init__(self, keys: Iterable[Key], read: Callable[[Key], Any]) -> None:
        self._keys, self._read = list(keys), read

    def __getitem__(self, key: Key) -> Any:
        if key not in self._keys:
            raise KeyError(key)
        return self._read(key)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
