"""Turns a config's entries into files, and gives each the reader for its format."""

import glob
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from tf_mumt.config.data import Files, MonolingualFiles, MultilingualFiles, ParallelEntry
from tf_mumt.config.settings import Config
from tf_mumt.data.readers.json_lines import read_json_field, read_json_translations
from tf_mumt.data.readers.labels import Labels
from tf_mumt.data.readers.lines import COMPRESSED, read_lines
from tf_mumt.data.readers.localisation.tmx import read_tmx
from tf_mumt.data.readers.plain import read_plain
from tf_mumt.data.readers.rows import Record, Rows, in_chunks
from tf_mumt.data.readers.tables.delimited import read_table
from tf_mumt.errors import CorpusError
from tf_mumt.text.normalizing import normalize
from tf_mumt.text.sentences import split_sentences
from tf_mumt.text.sentences_format_1 import split_sentences_format_1

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".tmx": "tmx",
    ".xml": "tmx",
}
_JUNK_FILES = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True, eq=False)
class Source:
    """One file, or one set of aligned files. It can be read any number of times."""

    paths: Mapping[str, Path]  # for each language that it may hold
    reader: Callable[[], Iterator[Rows]]
    setting: str  # the one that names it
    synthetic: str | None = None  # the side that a machine made

    def raw_rows(self) -> Iterator[Rows]:
        with errors_of(self.setting):
            yield from self.reader()

    def rows(self) -> Iterator[Rows]:
        return map(normalized, self.raw_rows())

    def files(self, languages: Sequence[str] = ()) -> list[Path]:
        return list(dict.fromkeys(self.paths[language] for language in languages or self.paths))

    def name(self, languages: Sequence[str] = ()) -> str:
        return " and ".join(map(str, self.files(languages)))


def normalized(rows: Rows) -> Rows:
    return rows._replace(texts={language: normalize(texts) for language, texts in rows.texts.items()})


@contextmanager
def errors_of(setting: str) -> Iterator[None]:
    """Readers know files, not the config: this gives their errors the setting."""
    try:
        yield
    except CorpusError as error:
        error.setting = error.setting or setting
        raise


def monolingual_sources(language: str, config: Config, run_format: int) -> list[Source]:
    split = split_sentences if run_format > 1 else split_sentences_format_1
    setting, sources = f"data.monolingual.{language}", []
    with errors_of(setting):
        for entry in config.data.monolingual[language]:
            for path in find_files(entry.path):
                encoding = entry.encoding or config.data.encoding
                reader = partial(_read_monolingual, path, encoding, entry, language, split)
                sources.append(Source({language: path}, reader, setting))
    return sources


def parallel_sources(entries: Mapping[str, ParallelEntry], config: Config, run_format: int) -> list[Source]:
    """`entries` are keyed by their settings."""
    encoding, sources = config.data.encoding, []
    for setting, entry in entries.items():
        with errors_of(setting):
            if isinstance(entry, MultilingualFiles):
                labels = Labels(config.languages, entry.columns, variants=run_format > 1)
                for path in find_files(entry.path):
                    paths = dict.fromkeys(entry.languages or config.languages, path)
                    reader = partial(_read_multilingual, path, encoding, entry, labels)
                    sources.append(Source(paths, reader, setting, entry.synthetic))
            else:
                sides = entry.by_language
                for paths in _matched_files(sides):
                    files = {tag: (path, sides[tag].encoding or encoding) for tag, path in paths.items()}
                    sources.append(Source(paths, partial(read_plain, files), setting, entry.synthetic))
    return sources


def find_files(path: Path) -> list[Path]:
    """The files that a path, a glob or a folder stands for, in order of name."""
    # A name that exists is never a pattern, so a folder called "texts [old]" is safe.
    root = next(part for part in (path, *path.parents) if os.path.exists(part))  # noqa: PTH110 (never raises)
    pattern = str(path.relative_to(root))
    names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207 (Path's own matches hidden files)
    matches = [path] if root == path else [root / name for name in names]
    matches = [match for match in matches if match == path or not _is_junk(match, path)]
    if not matches:
        problem = "matches no file" if glob.escape(pattern) != pattern else "does not exist"
        raise CorpusError(f"{path} {problem}. {_path_advice(pattern)}", file=path)
    files = sorted({file for match in matches for file in _files_in(match)})
    if not files:
        raise CorpusError(f"{path} holds no files.", file=path)
    return files


def _is_junk(match: Path, pattern: Path) -> bool:
    """What an editor or a file manager left behind, unless the pattern spells it out."""
    return any(part.startswith(_JUNK_FILES[1:]) for part in match.parts if part not in pattern.parts)


def _path_advice(missing: str) -> str:
    if missing.startswith(("http:", "https:", "ftp:", "s3:", "gs:")):
        return "A corpus must be on this machine: download it first."
    if "\\" in missing or not missing.isprintable():
        return "Separate folders with /, not with a backslash."
    if missing.startswith(("\u201c", "\u2018", "\u201e")):
        return "Curly quotation marks count as part of the name: use straight ones, or none."
    return "Paths in a config are relative to the config's own folder."


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            leads_back = child.is_symlink() and any(
                os.path.realpath(child) == os.path.realpath(up) for up in child.parents
            )
            if not child.name.startswith(_JUNK_FILES) and not leads_back:
                yield from _files_in(child)
    else:
        raise CorpusError(
            f"{path} is a pipe, a device or a broken link. A corpus must be a file, to be read again.",
            file=path,
        )


def _matched_files(entry: Mapping[str, Files]) -> Iterator[dict[str, Path]]:
    found = {language: _in_matching_order(find_files(files.path)) for language, files in entry.items()}
    for path in chain.from_iterable(found.values()):
        if format_of(path):
            raise CorpusError(
                f"{path} is named like a table, JSON or XML, but aligned files are plain lines. If it holds both "
                "languages, list it alone, as `- FILE`; if it is plain lines, end its name in .txt.",
                file=path,
            )
    if len({len(paths) for paths in found.values()}) > 1:
        counts = " but ".join(f"{entry[tag].path} gives {len(paths)}" for tag, paths in found.items())
        raise CorpusError(f"Aligned files are matched in order of name, and their numbers differ: {counts}.")
    for paths in zip(*found.values(), strict=True):
        yield dict(zip(found, paths, strict=True))


def _in_matching_order(paths: list[Path]) -> list[Path]:
    """By name without the shared ending: news.europe.* sorts after news.en, but before news.fr."""
    ending = len(os.path.commonprefix([str(path)[::-1] for path in paths]))
    return sorted(paths, key=lambda path: str(path)[: len(str(path)) - ending].split(os.sep))  # noqa: PTH206


def format_of(path: Path) -> str | None:
    name = Path(path.stem) if path.suffix.lower() in COMPRESSED else path
    return _FORMATS.get(name.suffix.lower())


def _read_monolingual(
    path: Path, encoding: str, entry: MonolingualFiles, language: str, split: Callable[[str], list[str]]
) -> Iterator[Rows]:
    kind = entry.format or format_of(path) or "text"
    records: Iterator[Record]
    if kind == "jsonl":
        records = read_json_field(path, encoding, language, entry.field)
    elif kind != "text":
        raise CorpusError(
            f"{path} is named like a table or XML, but monolingual text is plain or JSON Lines. If it holds "
            "translations, move it to data.parallel; if it is plain lines, set `format: text` beside its path.",
            file=path,
        )
    elif entry.split_sentences:
        records = ((line, {language: text}) for line, text in enumerate(read_lines(path, encoding), 1))
    else:
        return read_plain({language: (path, encoding)})
    if entry.split_sentences:
        records = ((line, {language: text}) for line, row in records for text in split(row[language]))
    return in_chunks(records)


def _read_multilingual(path: Path, encoding: str, entry: MultilingualFiles, labels: Labels) -> Iterator[Rows]:
    kind = entry.format or format_of(path)
    if kind == "tmx":
        return in_chunks(read_tmx(path, entry.encoding, labels))
    if kind == "jsonl":
        return in_chunks(read_json_translations(path, entry.encoding or encoding, labels))
    return in_chunks(read_table(path, entry.encoding or encoding, entry, labels))
