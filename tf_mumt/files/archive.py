"""Arrays as .npy members of a zip archive, aligned so that those not compressed can be mapped into memory."""

import io
import math
import mmap
import os
import struct
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

ALIGNMENT = 64  # as an .npy header's own length
READ_BYTES = 2**20
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and of the extra fields
_PADDING, _PADDING_ID = struct.Struct("<HHH"), 0xD935  # zipalign's extra field: id, length, alignment
_ZIP64_BYTES = 20


def write_arrays(
    archive: zipfile.ZipFile, arrays: Mapping[str, np.ndarray], compressed: bool = False
) -> None:
    for name, array in arrays.items():
        member = zipfile.ZipInfo(f"{name}.npy")
        member.compress_type = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
        header = _LOCAL_HEADER.size + len(member.filename.encode()) + _PADDING.size + _ZIP64_BYTES
        spare = -(archive.start_dir + header) % ALIGNMENT
        member.extra = _PADDING.pack(_PADDING_ID, 2 + spare, ALIGNMENT) + bytes(spare)
        with archive.open(member, "w", force_zip64=True) as file:
            np.lib.format.write_array(file, np.asarray(array, order="C"), allow_pickle=False)


class MappedArchive:
    """It keeps the file open, so one that is renamed over it does no harm. Damage raises `ARCHIVE_ERRORS`."""

    def __init__(self, path: Path) -> None:
        self._members = zipfile.ZipFile(path)
        assert self._members.fp is not None
        self._descriptor = self._members.fp.fileno()
        self._bytes = mmap.mmap(self._descriptor, 0, access=mmap.ACCESS_READ)
        self._first_stamp = self.stamp()

    @property
    def was_written_over(self) -> bool:
        return self.stamp() != self._first_stamp

    def stamp(self) -> tuple[int, int]:
        """It changes when the open file itself is written to, after which its mapped arrays are unsafe."""
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns

    def release(self, name: str) -> None:
        """Hands an array's pages back to the system's file cache; it stays valid. Windows does this by itself."""
        if hasattr(mmap, "MADV_DONTNEED"):
            member = self._members.getinfo(f"{name}.npy")
            start, before = divmod(member.header_offset, mmap.PAGESIZE)
            self._bytes.madvise(mmap.MADV_DONTNEED, start * mmap.PAGESIZE, before + member.compress_size)

    def copied(self, name: str) -> np.ndarray:
        # Read whole, so the CRC is checked before the header is believed.
        content = self._members.read(f"{name}.npy")
        return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)

    def mapped(self, name: str) -> np.ndarray:
        """Read-only. A member that is compressed or not aligned is copied instead."""
        member = self._members.getinfo(f"{name}.npy")
        with self._members.open(member) as file:
            lengths = _LOCAL_HEADER.unpack_from(self._bytes, member.header_offset)
            start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
            if member.compress_type != zipfile.ZIP_STORED or start % ALIGNMENT:
                return self.copied(name)
            while file.read(READ_BYTES):  # checks the CRC, and makes no page resident
                pass
            file.seek(0)
            np.lib.format.read_magic(file)
            shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
            values = np.frombuffer(self._bytes, dtype, math.prod(shape), start + file.tell())
        return values.reshape(shape, order="F" if fortran else "C")
