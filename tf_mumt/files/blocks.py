"""A file's bytes, a block at a time. One that is named as compressed is unpacked."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from tf_mumt.errors import CorpusError

BLOCK = 256 * 1024
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {".bz2": bz2.BZ2Decompressor, ".xz": lzma.LZMADecompressor}
COMPRESSED = (".gz", *_DECOMPRESSORS)


def read_blocks(path: Path) -> Iterator[bytes]:
    suffix = path.suffix.lower()
    try:
        with path.open("rb") as file:
            if suffix in _DECOMPRESSORS:
                yield from _unpack_streams(file, _DECOMPRESSORS[suffix])
            else:
                unpacked = gzip.open(file) if suffix == ".gz" else file  # noqa: SIM115
                yield from iter(lambda: unpacked.read(BLOCK), b"")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise CorpusError.at(path, f"cannot be read: {error.strerror}.") from None
        raise CorpusError.at(
            path,
            f"is damaged, cut short or not really a {path.suffix} file ({error}). "
            "Copy it again, or correct its name.",
        ) from None


def _unpack_streams(packed: BinaryIO, new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """bz2.open and lzma.open take a damaged stream after the first for trailing junk, and end there."""
    data = b""
    while data or (data := packed.read(BLOCK)):
        decompressor = new_decompressor()
        while not decompressor.eof:
            if decompressor.needs_input and not (data := data or packed.read(BLOCK)):
                raise EOFError("it ends inside a stream")
            if block := decompressor.decompress(data, BLOCK):
                yield block
            data = b""
        data = decompressor.unused_data.lstrip(b"\0")  # streams may be padded with zeros
        while not data and (more := packed.read(BLOCK)):
            data = more.lstrip(b"\0")
