"""Fetch Multi30k and cut it into Multi30k-U, where German and Czech have no pairs."""

import gzip
import hashlib
import zlib
from collections.abc import Callable
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path
from urllib.request import urlopen

from tf_mumt.atomic import atomic_file
from tf_mumt.errors import CorpusError

UPSTREAM = "https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a"
TERMS = """\
Multi30k (github.com/multi30k/dataset) is for non-commercial research and education only.
Credit: Elliott, Frank, Sima'an and Specia 2016; Elliott et al. 2017; Barrault et al. 2018.
"""
CONFIG = """\
# Multi30k-U. No German or Czech training line describes an image that English or French has seen.
# For Czech, add cs to the languages, `cs: mono.cs.gz` and `cs: val.cs`. See TERMS.txt for the terms of use.
languages: [en, fr, de]
data:
  monolingual: {en: mono.en.gz, fr: mono.fr.gz, de: mono.de.gz}
  parallel:
    - {en: pairs.en, fr: pairs.fr}
  validation:
    - {en: val.en, fr: val.fr, de: val.de}
train: {minutes: 10}
"""
# Row i of every training file describes image i: these languages take the even (0) or the odd (1) rows.
FIRST_ROW = {"en": 0, "fr": 0, "de": 1, "cs": 1}
LARGEST_FILE = 2_000_000
TIMEOUT_SECONDS = 30


def download_multi30k(out: Path, mirror: str, report: Callable[[str], None]) -> Path:
    """Write the split into `out` and return its config. Nothing is written until every hash is right."""
    listing = files(__package__).joinpath("multi30k_hashes.tsv").read_text(encoding="utf-8")
    hashes = dict(line.split("\t") for line in listing.splitlines())
    upstream = {}
    for count, (name, expected) in enumerate(hashes.items(), 1):
        report(f"[{count}/{len(hashes)}] {name}")
        content = fetch(mirror, name)
        if hashlib.sha256(content).hexdigest() != expected:
            raise CorpusError(
                f"{name} from {mirror} is not the pinned file: its SHA-256 differs. "
                "Try again, or give another --mirror."
            )
        upstream[name] = gzip.decompress(content).removesuffix(b"\n").split(b"\n")

    contents = _split(upstream) | {"TERMS.txt": TERMS.encode()}
    for name, content in contents.items():
        if (out / name).exists() and _unzipped(name, (out / name).read_bytes()) != content:
            raise CorpusError(
                f"{out / name} exists and holds something else. Move it, or give another --out."
            )
    if not (out / "config.yaml").exists():  # the user may have edited it
        contents["config.yaml"] = CONFIG.encode()
    out.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with atomic_file(out / name) as file:
            file.write(gzip.compress(content, 6, mtime=0) if name.endswith(".gz") else content)
    return out / "config.yaml"


def _unzipped(name: str, content: bytes) -> bytes | None:
    try:
        return gzip.decompress(content) if name.endswith(".gz") else content
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None


def fetch(mirror: str, name: str) -> bytes:
    place = f"{mirror.rstrip('/')}/{name}"
    try:
        remote = mirror.lower().startswith(("http://", "https://", "file://"))
        with (
            urlopen(place, timeout=TIMEOUT_SECONDS) if remote else Path(place).expanduser().open("rb") as file
        ):
            return file.read(LARGEST_FILE)
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "reason", error)
        raise CorpusError(
            f"Could not fetch {place}: {cause}. "
            "--mirror takes the address or the folder of a copy of github.com/multi30k/dataset."
        ) from None


def _split(upstream: dict[str, list[bytes]]) -> dict[str, bytes]:
    rows = {}
    for language, first in FIRST_ROW.items():
        translated = upstream[f"data/task1/raw/train.{language}.gz"][first::2]
        described = (upstream.get(f"data/task2/raw/train.{n}.{language}.gz", []) for n in range(1, 6))
        rows[f"mono.{language}.gz"] = translated + [line for lines in described for line in lines[first::2]]
        rows[f"val.{language}"] = upstream[f"data/task1/raw/val.{language}.gz"]
        rows[f"test.{language}"] = upstream[f"data/task1/raw/test_2016_flickr.{language}.gz"]
        if language in ("en", "fr"):
            rows[f"pairs.{language}"] = translated
    return {name: b"\n".join(lines) + b"\n" for name, lines in rows.items()}
