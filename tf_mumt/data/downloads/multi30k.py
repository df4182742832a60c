"""Multi30k, cut into Multi30k-U, where German and Czech have no pairs."""

import gzip
from collections.abc import Mapping
from pathlib import Path

from tf_mumt.data.downloads.public_corpus import PublicCorpus, lines_of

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


def _split(files: Mapping[str, bytes]) -> dict[str, list[str]]:
    upstream = {name: lines_of(gzip.decompress(content)) for name, content in files.items()}
    rows = {}
    for language, first in FIRST_ROW.items():
        translated = upstream[f"data/task1/raw/train.{language}.gz"][first::2]
        described = (upstream.get(f"data/task2/raw/train.{n}.{language}.gz", []) for n in range(1, 6))
        rows[f"mono.{language}.gz"] = translated + [line for lines in described for line in lines[first::2]]
        rows[f"val.{language}"] = upstream[f"data/task1/raw/val.{language}.gz"]
        rows[f"test.{language}"] = upstream[f"data/task1/raw/test_2016_flickr.{language}.gz"]
        if language in ("en", "fr"):
            rows[f"pairs.{language}"] = translated
    return rows


MULTI30K = PublicCorpus(
    title="Multi30k-U",
    repository="github.com/multi30k/dataset",
    commit="a3d2e0d26b56f3846f66a952536ffed4e401d05a",
    hashes=Path(__file__).with_name("multi30k_hashes.tsv"),
    terms=TERMS,
    config=CONFIG,
    split=_split,
)
