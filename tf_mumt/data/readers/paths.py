"""The files that a config's paths stand for."""

import glob
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tf_mumt.errors import CorpusError

JUNK_FILES = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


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
        raise CorpusError.at(path, f"{problem}. {_path_advice(pattern)}")
    files = sorted({file for match in matches for file in _files_in(match)})
    if not files:
        raise CorpusError.at(path, "holds no files.")
    return files


def _is_junk(match: Path, pattern: Path) -> bool:
    """What an editor or a file manager left behind, unless the pattern spells it out."""
    return any(part.startswith(JUNK_FILES[1:]) for part in match.parts if part not in pattern.parts)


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
            if not child.name.startswith(JUNK_FILES) and not leads_back:
                yield from _files_in(child)
    else:
        raise CorpusError.at(
            path, "is a pipe, a device or a broken link. A corpus must be a file, to be read again."
        )


def matched_files(found: Mapping[str, list[Path]], patterns: Mapping[str, Path]) -> list[dict[str, Path]]:
    """Each language's first file with the others' first, and so on."""
    if len({len(paths) for paths in found.values()}) > 1:
        counts = " but ".join(f"{patterns[tag]} gives {len(paths)}" for tag, paths in found.items())
        raise CorpusError(f"Aligned files are matched in order of name, and their numbers differ: {counts}.")
    ordered = map(_in_matching_order, found.values())
    return [dict(zip(found, paths, strict=True)) for paths in zip(*ordered, strict=True)]


def _in_matching_order(paths: list[Path]) -> list[Path]:
    """By name without the shared ending: news.europe.* sorts after news.en, but before news.fr."""
    ending = len(os.path.commonprefix([str(path)[::-1] for path in paths]))
    return sorted(paths, key=lambda path: str(path)[: len(str(path)) - ending].split(os.sep))  # noqa: PTH206
