"""Lines of text from files and streams. Only LF or CRLF ends a line."""

from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

from tf_mumt.errors import CorpusError
from tf_mumt.files.blocks import BLOCK, read_blocks
from tf_mumt.files.decoding import decode

LONGEST_LINE = 4_000_000  # characters


class LongLineError(CorpusError):
    """A line past LONGEST_LINE. A caller with a lower limit names its own."""


def read_lines(path: Path) -> Iterator[str]:
    """A plain or compressed file's lines, without their ends."""
    return chain.from_iterable(line_chunks(path))


def line_chunks(path: Path) -> Iterator[list[str]]:
    return split_lines(decode(read_blocks(path), path), path)


def arriving_lines(stream: BufferedIOBase, name: str) -> Iterator[list[str]]:
    """Each chunk as soon as it has arrived."""
    return split_lines(decode(iter(lambda: stream.read1(BLOCK), b""), name), name)


def split_lines(texts: Iterable[str], name: Path | str) -> Iterator[list[str]]:
    count, rest = 0, ""
    for text in texts:
        lines = (rest + text).replace("\r\n", "\n").split("\n")
        # Only the first can be longer than a block.
        if len(lines[0]) > LONGEST_LINE:
            refuse_bare_returns(lines[0], name)
            raise LongLineError.at(
                name,
                f"is longer than the limit of {LONGEST_LINE:,} characters. "
                "Put one sentence or paragraph on a line.",
                count + 1,
            )
        rest = lines.pop()
        count += len(lines)
        if lines:
            yield lines
    if rest:
        if not count:
            refuse_bare_returns(rest, name)
        yield [rest.removesuffix("\r")]


def refuse_bare_returns(line: str, name: Path | str) -> None:
    if "\r" in line.rstrip("\r"):
        raise CorpusError.at(
            name,
            "ends its lines with a carriage return (CR) alone, as old Macs did. "
            "Save it with LF or CRLF line ends, or convert it with `tr '\\r' '\\n'`.",
        )
