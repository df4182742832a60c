"""A review sheet that is being corrected. Unsaved corrections are mirrored in a hidden file, to outlast a crash."""

from contextlib import suppress
from pathlib import Path

from tui.backend import MumtError, Outputs, Row, file_mode_from, read_sheet, sheet_bytes, write_sheet


class OpenSheet:
    def __init__(self, path: Path) -> None:
        self.path, self._stamp = path, _stamp(path)
        self._saved = read_sheet(path)
        if not self._saved.rows:
            raise MumtError(f"{path} has no lines to review.", file=path)
        self.source_language, self.target_language = self._saved[:2]
        self.rows = list(self._saved.rows)
        self.unsaved: set[int] = set()  # indices of rows
        self._mirrored: list[Row] = []
        self._recover()

    @property
    def changed_elsewhere(self) -> bool:
        return _stamp(self.path) != self._stamp

    def correct(self, index: int, text: str) -> None:
        self.rows[index] = row = self.rows[index]._replace(correction=text.strip())
        (self.unsaved.discard if row == self._saved.rows[index] else self.unsaved.add)(index)

    def save(self, path: Path) -> str:
        """A file with more than the review's own columns, such as notes, is kept as a backup. Gives that notice."""
        sheet, notices = self._saved._replace(rows=list(self.rows)), list[str]()
        is_plain = path.is_file() and path.read_bytes() == sheet_bytes(path, self._saved)
        outputs = Outputs(notify=notices.append)
        with outputs.open(path, file_mode_from([self.path]), in_place=is_plain) as file:
            file.write(sheet_bytes(path, sheet))
        self.forget_unsaved()
        self.path, self._stamp, self._saved = path, _stamp(path), sheet
        return " ".join(notices)

    def forget_unsaved(self) -> None:
        self.unsaved.clear()
        self.mirror()

    def mirror(self) -> None:
        rows = [self.rows[index] for index in sorted(self.unsaved)]
        if rows != self._mirrored:
            with suppress(OSError):  # saving will say what is wrong with the folder
                if rows:
                    write_sheet(
                        self._mirror_path, self._saved._replace(rows=rows), file_mode_from([self.path])
                    )
                else:
                    self._mirror_path.unlink(missing_ok=True)
                self._mirrored = rows

    @property
    def _mirror_path(self) -> Path:
        return self.path.with_name(f".{self.path.name}.unsaved.csv")

    def _recover(self) -> None:
        with suppress(MumtError, OSError):
            mirrored = read_sheet(self._mirror_path)
            if mirrored.target_language == self.target_language:
                self._mirrored = mirrored.rows
        corrections = {(row.line, row.source): row.correction for row in self._mirrored}
        for index, row in enumerate(self.rows):
            if (text := corrections.get((row.line, row.source))) is not None:
                self.correct(index, text)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
