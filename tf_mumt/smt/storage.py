"""A stored translator's parts. Each is checked and mapped when it is first used, so unused ones cost nothing."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from tf_mumt.archive import MappedArchive
from tf_mumt.errors import ARCHIVE_ERRORS, ModelError

Key = TypeVar("Key")


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except ARCHIVE_ERRORS as error:
        raise ModelError(
            f"{path} is damaged ({error}). Copy it again from where it was made, or make it again.", file=path
        ) from None


class StoredParts(Mapping[Key, Any]):
    def __init__(
        self, path: Path, archive: MappedArchive, keys: Iterable[Key], read: Callable[[Key], Any]
    ) -> None:
        self._path, self._archive, self._read = path, archive, read
        self._parts: dict[Key, tuple[Any, Any]] = dict.fromkeys(keys, (None, None))  # the file's stamp first
        self._lock = threading.Lock()

    def __getitem__(self, key: Key) -> Any:
        with self._lock:
            stamp = self._archive.stamp()
            if self._parts[key][0] != stamp:
                with refusing_damage(self._path):
                    self._parts[key] = stamp, self._read(key)
            return self._parts[key][1]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)
