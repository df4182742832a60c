"""A corpus that others publish: where its files are, and how they become a folder to train on."""

import gzip
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tf_mumt.data.downloads.fetching import fetch
from tf_mumt.errors import CorpusError
from tf_mumt.files.atomic import atomic_file


@dataclass(frozen=True)
class PublicCorpus:
    title: str
    repository: str  # on GitHub, as github.com/OWNER/NAME
    commit: str
    hashes: Path  # a line for each file: its path in the repository, and its SHA-256
    terms: str
    config: str
    split: Callable[[Mapping[str, bytes]], dict[str, list[str]]]  # the repository's files to our files' lines

    def download(self, out: Path, mirror: str | None, report: Callable[[str], None]) -> Path:
        """Writes the corpus into `out` and returns its config. Nothing is written until every hash is right."""
        address = (
            f"https://{self.repository.replace('github.com', 'raw.githubusercontent.com')}/{self.commit}"
        )
        files = self.split(fetch(address if mirror is None else mirror, self.hashes, self.repository, report))
        contents = {name: "".join(f"{line}\n" for line in lines).encode() for name, lines in files.items()}
        contents["TERMS.txt"] = self.terms.encode()
        for name, content in contents.items():
            if (out / name).exists() and _unzipped(out / name) != content:
                raise CorpusError.at(
                    out / name, "exists and holds something else. Move it, or give another --out."
                )
        if not (out / "config.yaml").exists():  # the user may have edited it
            contents["config.yaml"] = self.config.encode()
        out.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            with atomic_file(out / name) as file:
                file.write(gzip.compress(content, 6, mtime=0) if name.endswith(".gz") else content)
        return out / "config.yaml"


def lines_of(content: bytes) -> list[str]:
    return content.decode().removesuffix("\n").split("\n")


def _unzipped(path: Path) -> bytes | None:
    try:
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None
