"""A stored translator's parts. Each is checked and mapped when it is first used, so unused ones cost nothing."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tf_mumt.errors import ARCHIVE_ERRORS, ModelError
from tf_mumt.files.archive import MappedArchive

Key = TypeVar("Key")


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
        self._stamp, self._lock = self.archive.stamp(), threading.Lock()
        self._parts: dict[str, Any] = {}
        self._resident: dict[
            str, int
        ] = {}  # the bytes of each part that may be in memory, the last used last

    def part(self, kind: Any, name: str) -> Any:
        """`kind` is a named tuple of arrays."""
        with self._lock, refusing_damage(self._path, self.archive):
            if (stamp := self.archive.stamp()) != self._stamp:
                self._stamp, self._parts, self._resident = stamp, {}, {}
            if name not in self._parts:
                self._parts[name] = kind(*(self.archive.mapped(f"{name}/{field}") for field in kind._fields))
            self._resident[name] = self._resident.pop(name, 0) or sum(
                each.nbytes for each in self._parts[name]
            )
            while len(self._resident) > 1 and sum(self._resident.values()) > self._resident_bytes:
                del self._resident[oldest := next(iter(self._resident))]
                for field in self._parts[oldest]._fields:
                    self.archive.release(f"{oldest}/{field}")
            return self._parts[name]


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
