"""A folder's files: those to translate, those to copy so that a site still works, and those to leave out."""

import os
import re
from collections import Counter
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from tf_mumt.documents.opening import (
    UNSUPPORTED,
    book_of,
    is_for_readers,
    is_in_other_language,
    starts_as_data,
)
from tf_mumt.errors import MumtError
from tf_mumt.languages import canonical
from tf_mumt.printable import listed

# Programs read these, though they are named as text is.
FOR_PROGRAMS = (
    "*/robots.txt",
    "*/vref.txt",
    "*/ads.txt",
    "*/app-ads.txt",
    "*/security.txt",
    "*/runtime.txt",
    "*/cmakelists.txt",
    "*/cmakecache.txt",
    "*/conanfile.txt",
    "*/.*",
)
# A list of Python packages is told by its lines too: system-requirements.txt may be prose.
_PACKAGE_LIST = re.compile(r"(requirements|constraints).*\.txt$")
_PACKAGE_LINE = re.compile(rb"\s*([#-].*|\S*\s*([=<>!~@;#\\].*)?)")
PUBLISHED = ".well-known"  # the one hidden folder that belongs to a site, and not to a tool


class InputFolder(NamedTuple):
    """Paths are relative to the folder."""

    translated: list[Path]
    copied: list[Path]
    left_out: list[Path]
    books: dict[Path, Path]  # the output's own name for a book of Scripture that it has already

    @property
    def members(self) -> list[Path]:
        return [*self.translated, *self.copied]

    @classmethod
    def read(
        cls, path: Path, output: Path, languages: Collection[str], to: str, as_lines: bool
    ) -> "InputFolder":
        """Plain text ends in .txt, or in one of the source `languages`, as book.en does."""
        if output.exists() and not output.is_dir():
            raise MumtError(
                f"{path} is a folder, but {output} is a file. Name a folder for the translations."
            )
        if path.resolve().is_relative_to(output.resolve()):
            raise MumtError(
                f"Translations in {output} could replace the files of {path}. Name another folder."
            )
        found = cls([], [], [], {})
        for parent, folders, names in os.walk(path, onerror=_refuse):
            within = [Path(parent, name) for name in folders]
            within = [each for each in within if each.resolve() != output.resolve()]
            folders[:] = [each.name for each in within if _is_entered(each)]
            found.left_out.extend(each.relative_to(path) for each in within if not _is_entered(each))
            for file in (Path(parent, name) for name in names):
                relative = file.relative_to(path)
                if not file.is_file() or file.name.startswith(("~$", ".~lock.")):  # an open document's lock
                    found.left_out.append(relative)
                elif _is_text(file, languages, to, as_lines) and not _is_for_programs(file, relative):
                    found.translated.append(relative)
                else:
                    found.copied.append(relative)
        if not found.translated:
            raise MumtError(
                f"{path} holds no document and no .txt file. `--format text` reads every file as lines."
            )
        for paths in found[:3]:
            paths.sort()
        return found._beside_books(path, output)

    def _beside_books(self, path: Path, output: Path) -> "InputFolder":
        """A project names its books after itself, as 42MRKXNR.SFM, and has settings of its own, which stay."""
        theirs = {book: file for file in sorted(output.glob("*"), reverse=True) if (book := book_of(file))}
        ours = {
            each: book for each in self.translated if not each.parent.name and (book := book_of(path / each))
        }
        if not (ours and theirs):
            return self
        counts = Counter(ours.values())
        alone = (each for each, book in ours.items() if counts[book] == 1 and not (output / each).exists())
        books = {each: Path(theirs[ours[each]].name) for each in alone if ours[each] in theirs}
        return self._replace(
            copied=[each for each in self.copied if not (output / each).exists()], books=books
        )

    def notices(self) -> list[str]:
        """Of the copies, those that a user may have expected to be translated come first."""
        like_text = (".txt", ".json", ".po", ".xlf", ".xliff", *UNSUPPORTED)
        copied = sorted(self.copied, key=lambda file: file.suffix.lower() not in like_text)
        kinds = {
            "copied without translation": copied,
            "left out, as hidden folders, links or locks": self.left_out,
        }
        return [f"{what}: {listed(files)}" for what, files in kinds.items() if files]


def _is_text(file: Path, languages: Collection[str], to: str, as_lines: bool) -> bool:
    if as_lines or is_for_readers(file, languages):
        return as_lines or not is_in_other_language(file, to)
    return canonical(file.suffix[1:]) in ("txt", *languages) and not starts_as_data(file)


def _is_for_programs(file: Path, relative: Path) -> bool:
    name = f"/{relative.as_posix().lower()}"
    if any(fnmatch(name, pattern) for pattern in FOR_PROGRAMS):
        return True
    if not _PACKAGE_LIST.search(name):
        return False
    with file.open("rb") as opened:
        return all(map(_PACKAGE_LINE.fullmatch, opened.read(2000).splitlines()))


def _is_entered(folder: Path) -> bool:
    return not folder.is_symlink() and (folder.name == PUBLISHED or not folder.name.startswith("."))


def _refuse(error: OSError) -> None:
    raise error
