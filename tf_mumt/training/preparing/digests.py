"""The bytes of a run's corpora, by which a change is noticed without reading them as text."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from tf_mumt.config.settings import Config
from tf_mumt.data.readers.paths import find_files
from tf_mumt.errors import CorpusError
from tf_mumt.files.atomic import write_text
from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.preparing.sizing import flat


class Digest(BaseModel):
    file: str
    size: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "Digest":
        with path.open("rb") as file:
            return cls(
                file=str(path), sha256=hashlib.file_digest(file, "sha256").hexdigest(), size=file.tell()
            )


Digests = dict[str, list[Digest]]  # by the setting that names the files, such as data.parallel.0.en.path
_STORED = TypeAdapter(Digests)


def digest_corpora(config: Config) -> Digests:
    """A setting whose files are gone is left out."""
    digests = {}
    for setting, path in flat(config).items():
        if setting.endswith(".path"):
            with suppress(CorpusError, OSError):
                digests[setting] = list(map(Digest.of, find_files(Path(path))))
    return digests


def read_digests(run: RunFolder) -> Digests | None:
    try:
        return _STORED.validate_json(run.digests.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_digests(run: RunFolder, digests: Digests) -> None:
    write_text(run.digests, _STORED.dump_json(digests, indent=1).decode() + "\n")


def changed_files(then: Digests, now: Digests) -> Iterator[tuple[str, str]]:
    """Each with its setting. A file that was only moved or renamed has not changed."""
    for setting in filter(then.__contains__, now):
        old, new = ({each.sha256: each for each in side[setting]} for side in (then, now))
        lost = {Path(each.file).name: each for key, each in old.items() if key not in new}
        for each in (each for key, each in new.items() if key not in old):
            if before := lost.pop(Path(each.file).name, None):
                size = f"{before.size:,} bytes and now has {each.size:,}"
                yield setting, f"{each.file} " + ("was edited" if before.size == each.size else f"had {size}")
            else:
                yield setting, f"{each.file} is new"
        yield from ((setting, f"{each.file} is left out") for each in lost.values())
