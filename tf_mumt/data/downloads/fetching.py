"""Fetches pinned files from the web or a folder. pooch checks their hashes and tries again."""

import os
import shutil
import tempfile
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pooch

from tf_mumt.errors import CorpusError

LARGEST_FILE = 16_000_000  # bytes; well over any pinned file, so that a wrong mirror cannot fill the disk
RETRIES = 2
TIMEOUT_SECONDS = 30


class _BoundedBuffer(BytesIO):
    def write(self, block: Any) -> int:
        if self.tell() + len(block) > LARGEST_FILE:
            raise OSError(f"it is over {LARGEST_FILE:,} bytes, larger than any file of this corpus")
        return super().write(block)


def fetch(mirror: str, hashes: Path, repository: str, report: Callable[[str], None]) -> dict[str, bytes]:
    """The content of each file that `hashes` lists. `repository` is what the mirror should be a copy of."""
    base = mirror.rstrip("/") + "/"
    on_the_web = mirror.lower().startswith(("http://", "https://"))
    pooch.get_logger().setLevel("WARNING")
    with tempfile.TemporaryDirectory() as folder:
        registry = pooch.Pooch(Path(folder), base, retry_if_failed=RETRIES if on_the_web else 0)
        registry.load_registry(hashes)
        names = registry.registry_files
        contents = {}
        for count, name in enumerate(names, 1):
            report(f"[{count}/{len(names)}] {name}")
            file = None if on_the_web else _local_path(base + name)
            try:
                fetched = registry.fetch(name, downloader=_download if on_the_web else _copy)
            except OSError as error:  # as are all those of the HTTP client
                raise CorpusError(
                    f"Could not fetch {base}{name}: {_cause(error)}. "
                    f"--mirror takes the address or the folder of a copy of {repository}.",
                    file=file,
                ) from None
            except ValueError:
                raise CorpusError(
                    f"{name} from {mirror} is not the pinned file: its SHA-256 differs. "
                    "Try again, or give another --mirror.",
                    file=file,
                ) from None
            contents[name] = Path(fetched).read_bytes()
    return contents


def _download(address: str, output: str, registry: pooch.Pooch) -> None:
    buffer = _BoundedBuffer()
    try:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=65_536)(address, buffer, registry)
    except ValueError as error:  # a malformed address: neither a wrong hash nor worth another try
        raise OSError(str(error)) from None
    Path(output).write_bytes(buffer.getvalue())


def _copy(place: str, output: str, _: pooch.Pooch) -> None:
    buffer = _BoundedBuffer()
    with _local_path(place).open("rb") as file:
        shutil.copyfileobj(file, buffer)
    Path(output).write_bytes(buffer.getvalue())


def _local_path(place: str) -> Path:
    if place.lower().startswith("file://"):
        return Path(url2pathname(urlsplit(place).path))
    return Path(os.path.expanduser(place))  # noqa: PTH111 (Path's own fails on a name such as ~draft)


def _cause(error: BaseException) -> str:
    """The innermost error is the plainest: "Connection refused", not the pool's account of it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error).partition(" for url")[0].rstrip(".")
