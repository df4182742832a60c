"""Lines of text from files and streams. Only LF or CRLF ends a line."""

import bz2
import codecs
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import Any, BinaryIO

from tf_mumt.errors import CorpusError

LONGEST_LINE = 4_000_000  # characters
COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {".bz2": bz2.BZ2Decompressor, ".xz": lzma.LZMADecompressor}
_BLOCK = 256 * 1024
# These only word a refusal: how a file is read never depends on them.
_NOT_TEXT = {
    b"\x1f\x8b": "is compressed with gzip. Unpack it, or end its name in .gz",
    b"BZh91AY": "is compressed with bzip2. Unpack it, or end its name in .bz2",
    b"\xfd7zXZ": "is compressed with xz. Unpack it, or end its name in .xz",
    b"\x28\xb5\x2f\xfd": "is compressed with zstd. Unpack it first",
    b"PK\x03\x04": "is a zip archive or an office document. Unpack it, or save it as .docx, .xlsx or UTF-8 text",
    b"\xd0\xcf\x11\xe0": "is an office document. Save it as .docx, .xlsx or UTF-8 text",
    b"%PDF-": "is a PDF. Save its text as UTF-8",
    b"PAR1\x15": "is a Parquet file. Save it as JSON Lines",
}


class LongLineError(CorpusError):
    """A line past LONGEST_LINE. A caller with a lower limit names its own."""


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """A plain or compressed file's lines, without their ends or a byte-order mark.

    The text is UTF-8. Pass `encoding` only where the user can set it, since a refusal then says to.
    """
    for chunk in line_chunks(path, encoding):
        yield from chunk


def line_chunks(path: Path, encoding: str | None = None) -> Iterator[list[str]]:
    return split_lines(decode(read_blocks(path), path, encoding), path)


def arriving_lines(stream: BufferedIOBase, name: str) -> Iterator[list[str]]:
    """The lines of a UTF-8 stream, each chunk as soon as it has arrived."""
    return split_lines(decode(iter(lambda: stream.read1(_BLOCK), b""), name, None), name)


def read_blocks(path: Path, every_stream: bool = True) -> Iterator[bytes]:
    suffix = path.suffix.lower()
    try:
        if every_stream and suffix in _DECOMPRESSORS:
            with path.open("rb") as packed:
                yield from _unpack_streams(packed, _DECOMPRESSORS[suffix])
            return
        with COMPRESSED[suffix](path, "rb") if suffix in COMPRESSED else path.open("rb") as file:
            while block := file.read(_BLOCK):
                yield block
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise CorpusError(f"{path} cannot be read: {error.strerror}.", file=path) from None
        raise CorpusError(
            f"{path} is damaged, cut short or not really a {path.suffix} file ({error}). "
            "Copy it again, or correct its name.",
            file=path,
        ) from None


def _unpack_streams(packed: BinaryIO, new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """bz2.open and lzma.open take a damaged stream after the first for trailing junk, and end there."""
    data = b""
    while data or (data := packed.read(_BLOCK)):
        decompressor = new_decompressor()
        while not decompressor.eof:
            if decompressor.needs_input and not (data := data or packed.read(_BLOCK)):
                raise EOFError("it ends inside a stream")
            if block := decompressor.decompress(data, _BLOCK):
                yield block
            data = b""
        data = decompressor.unused_data.lstrip(b"\0")  # streams may be padded with zeros
        while not data and (more := packed.read(_BLOCK)):
            data = more.lstrip(b"\0")


def decode(blocks: Iterable[bytes], name: Path | str, encoding: str | None) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
    line, start, begun = 1, b"", False
    try:
        for block in blocks:
            start = start or block[:1024]
            text = decoder.decode(block)
            if text and not begun:
                text, begun = text.removeprefix("\ufeff"), True
                if _is_wide(text[:1024].encode(errors="replace")) or start.startswith(tuple(_NOT_TEXT)):
                    raise UnicodeError
                if (
                    start.startswith(codecs.BOM_UTF8)
                    and "utf-8" not in codecs.lookup(encoding or "utf-8").name
                ):
                    raise UnicodeError
            line += text.count("\n")
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].decode(error.encoding, "replace").count("\n")
        raise _not_decodable(name, line, start, encoding) from None


def _is_wide(start: bytes) -> bool:
    """UTF-16 with no byte-order mark can pass for UTF-8, but is full of zero bytes."""
    return start.count(0) > max(3, len(start) // 25)


def _not_decodable(name: Path | str, line: int, start: bytes, encoding: str | None) -> CorpusError:
    for magic, problem in _NOT_TEXT.items():
        if start.startswith(magic):
            return CorpusError(f"{name} {problem}.", file=_file(name))
    if start[257:262] == b"ustar":
        return CorpusError(f"{name} is a tar archive. Unpack it first.", file=_file(name))
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        likely = "utf-32"
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        likely = "utf-16"
    elif _is_wide(start):
        likely = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    else:
        likely = "latin-1" if codecs.lookup(encoding or "utf-8").name == "utf-8" else "utf-8"
    if encoding:
        way_out = f"Name its encoding beside its path in the config, as in `encoding: {likely}`"
    else:
        way_out = f"Its encoding may be {likely}"
    others = " (or cp1252, cp1251, shift_jis and so on)" if likely == "latin-1" else ""
    way_out += f"{others}{', or save' if encoding else '. Save'} it as UTF-8."
    return CorpusError(
        f"{name}, line {line} is not {(encoding or 'utf-8').upper()} text. {way_out}",
        file=_file(name),
        line=line,
    )


def split_lines(texts: Iterable[str], name: Path | str) -> Iterator[list[str]]:
    count, rest = 0, ""
    for text in texts:
        lines = (rest + text).replace("\r\n", "\n").split("\n")
        # Only the first can be longer than a block.
        if len(lines[0]) > LONGEST_LINE:
            refuse_bare_returns(lines[0], name)
            raise LongLineError(
                f"{name}, line {count + 1} is longer than the limit of {LONGEST_LINE:,} characters. "
                "Put one sentence or paragraph on a line.",
                file=_file(name),
                line=count + 1,
            )
        rest = lines.pop()
        count += len(lines)
        if lines:
            yield lines
    if rest:
        if not count:
            refuse_bare_returns(rest, name)
        yield [rest.removesuffix("\r")]


def _file(name: Path | str) -> Path | None:
    """A stream has only a name."""
    return name if isinstance(name, Path) else None


def refuse_bare_returns(line: str, name: Path | str) -> None:
    if "\r" in line.rstrip("\r"):
        raise CorpusError(
            f"{name} ends its lines with a carriage return (CR) alone, as old Macs did. "
            "Save it with LF or CRLF line ends, or convert it with `tr '\\r' '\\n'`.",
            file=_file(name),
        )
