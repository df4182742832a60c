"""The WMT 2021 unsupervised task: German–Upper Sorbian pairs, Lower Sorbian text, and no pair with it."""

import gzip
import hashlib
import io
import tarfile
import unicodedata
from collections.abc import Mapping
from pathlib import Path

import regex

from tf_mumt.data.downloads.public_corpus import PublicCorpus, lines_of

TERMS = """\
The Sorbian data (github.com/mariondimarco/WMT22_UnsupVeryLowResMT_Data) states no licence: use it for research.
Credit: the Sorbian Institute and the Witaj Language Centre, by way of LMU Munich (Libovický and Fraser 2021).
"""
CONFIG = """\
# German, Upper Sorbian (hsb) and Lower Sorbian (dsb). No training pair has Lower Sorbian.
# See TERMS.txt for the terms of use.
languages: [de, hsb, dsb]
data:
  monolingual: {dsb: mono.dsb.gz}
  parallel:
    - {de: pairs.de-hsb.de.gz, hsb: pairs.de-hsb.hsb.gz}
  # To watch BLEU while it trains, take the # from the next three lines.
  # validation:
  #   - {de: val.de-dsb.de, dsb: val.de-dsb.dsb}
  #   - {de: val.de-hsb.de, hsb: val.de-hsb.hsb}
train: {minutes: 10}
"""
_HELD_OUT = {"dsb": "devtest.dsb-de.tgz", "hsb": "devtest.tar.gz"}
_PARTS = {"val": "devel", "test": "devel_test"}
_PAIRS = ("train.hsb-de.{}.gz", "train2021.hsb-de.{}.gz")
_MONOLINGUAL = ("66408_DSB_monolingual.txt.gz", "8815_DSB_wikipedia_2021.txt.gz")
_NOT_LETTERS = regex.compile(r"\P{L}+")


def _split(files: Mapping[str, bytes]) -> dict[str, list[str]]:
    def joined(*names: str) -> list[str]:
        return [line for name in names for line in _tidy_lines(gzip.decompress(files[name]))]

    held_out = {
        f"{part}.de-{sorbian}.{side}": _tidy_lines(_member(files[archive], f"{stem}.{sorbian}-de.{side}"))
        for sorbian, archive in _HELD_OUT.items()
        for part, stem in _PARTS.items()
        for side in ("de", sorbian)
    }
    excluded = {_letters(line) for lines in held_out.values() for line in lines}
    sides = (joined(*(name.format(side) for name in _PAIRS)) for side in ("de", "hsb"))
    pairs = [pair for pair in zip(*sides, strict=True) if excluded.isdisjoint(map(_letters, pair))]
    text = {line for line in joined(*_MONOLINGUAL) if line and _letters(line) not in excluded}
    return held_out | {
        "pairs.de-hsb.de.gz": [german for german, _ in pairs],
        "pairs.de-hsb.hsb.gz": [sorbian for _, sorbian in pairs],
        # A shuffle that is the same in every version of Python.
        "mono.dsb.gz": sorted(text, key=lambda line: hashlib.sha256(line.encode()).digest()),
    }


def _member(archive: bytes, name: str) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        member = tar.extractfile(name)
        assert member, "the archive is pinned by its hash"
        return member.read()


def _tidy_lines(content: bytes) -> list[str]:
    return [" ".join(unicodedata.normalize("NFC", line).split()) for line in lines_of(content)]


def _letters(line: str) -> str:
    """A held-out line is the same line in another case, or with other punctuation."""
    return _NOT_LETTERS.sub("", line.lower())


SORBIAN = PublicCorpus(
    title="the Sorbian corpus",
    repository="github.com/mariondimarco/WMT22_UnsupVeryLowResMT_Data",
    commit="3c71b5147b52adb9c2c8ab752babe53fa6690d5b",
    hashes=Path(__file__).with_name("sorbian_hashes.tsv"),
    terms=TERMS,
    config=CONFIG,
    split=_split,
)
