"""What a command writes loses nothing, and shows nobody more than its source did."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.translation.capitals import capitals
from tf_mumt import MumtError, Translator
from tf_mumt.cli import translate as command
from tf_mumt.cli.main import main
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.sheet import Row, Sheet
from tf_mumt.review.sheets.writing import write_sheet
from tf_mumt.runs.answers import explained
from tf_mumt.translation.model_folder import ModelFolder

RELEASED = Path(__file__).parents[1] / "released" / "629816c"


@pytest.fixture
def mumt(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(command, "find_model", lambda path: ModelFolder(path, ("en", "de")))
    monkeypatch.setattr(command, "load_translator", lambda path: capitals())
    monkeypatch.chdir(tmp_path)
    Path("model.mumt").write_text("weights")
    Path("book.en").write_text("a cat\n")
    Path("site").mkdir()
    Path("site/page.md").write_text("a cat\n")
    umask = os.umask(0o022)
    yield lambda *words: (main(["translate", "model.mumt", "--to=de", *words]), capsys.readouterr().err)
    os.umask(umask)


def everything():
    return {str(file): file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def mode(name):
    return Path(name).stat().st_mode & 0o777


@pytest.mark.parametrize(
    "words",
    [
        "book.en -o book.en",
        "book.en -o linked",
        "book.en -o hard",
        "book.en -o model.mumt",
        "book.en --terms terms.csv -o terms.csv",
        "book.en --terms terms.csv --review terms.csv",
        "book.en --corrections sheet.csv -o sheet.csv",
        "book.en --corrections sheet.csv --review sheet.csv",
        "book.en --score terms.csv -o book.en",
        "site/page.md --format text -o site/page.md",
        "site -o out",
    ],
)
def test_nothing_is_written_over_what_the_command_reads(mumt, words):
    Path("terms.csv").write_text("cat,Mieze\n")
    Path("sheet.csv").write_text("source (en),correction (de)\na cat,\n")
    Path("linked").symlink_to("book.en")
    Path("hard").hardlink_to("book.en")
    Path("out").mkdir()
    Path("out/page.md").symlink_to("../site/page.md")
    before = everything()
    code, error = mumt(*words.split())
    assert (code, "is an input too" in error, everything()) == (2, True, before)


def test_a_file_that_stdin_reads_is_an_input_too(tmp_path):
    (book := tmp_path / "book").write_text("a cat\n")
    words = [sys.executable, "-m", "tf_mumt", "translate", RELEASED / "lite.mumt", "--to=de", "-o", book]
    with book.open() as stdin:
        assert b"is an input too" in subprocess.run(words, stdin=stdin, capture_output=True).stderr


@pytest.mark.parametrize(("model", "part"), [("run", "vocabulary.model"), ("lite.mumt", "")])
def test_python_does_not_write_over_its_model(tmp_path, model, part):
    (tmp_path / "book").write_text("a cat\n")
    copy = shutil.copytree(RELEASED, tmp_path / "copy") / model
    translator = Translator.load(copy)
    with pytest.raises(MumtError, match="is an input too"):
        translator.translate_file(tmp_path / "book", copy / part, "de", engine="phrases")


@pytest.mark.parametrize(
    ("source", "output", "draft"), [("book.en", "book.de", "book.de"), ("site", "de", "de/page.md")]
)
def test_an_edited_draft_is_kept_as_a_numbered_backup(mumt, source, output, draft):
    assert mumt(source, "-o", output) == (0, "")
    first = everything()
    assert mumt(source, "-o", output) == (0, "") and everything() == first
    for number in (1, 2):
        Path(draft).write_text(f"edit {number}")
        backup = Path(draft).with_suffix(f".backup-{number}{Path(draft).suffix}")
        code, error = mumt(source, "-o", output)
        assert (code, backup.name in error, backup.read_text()) == (0, True, f"edit {number}")
    assert Path(draft).read_text() == "A CAT\n" and len(everything()) == len(first) + 2


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_a_sheet_replaces_no_other_file(mumt, name):
    Path(name).write_text("my words")
    assert "sheet.backup-1" in mumt("book.en", "--review", name)[1]
    assert Path(name.replace(".", ".backup-1.")).read_text() == "my words"
    assert mumt("book.en", "--review", name) == (0, "")


def test_a_catalogue_that_is_there_keeps_its_translations(mumt):
    Path("app.pot").write_text('msgid "a cat"\nmsgstr ""\n\nmsgid "a hen"\nmsgstr ""\n')
    Path("de.po").write_text('msgid "a cat"\nmsgstr "eine Katze"\n')
    assert mumt("app.pot", "-o", "de.po")[0] == 0
    assert '"eine Katze"' in Path("de.po").read_text() and '"A HEN"' in Path("de.po").read_text()
    Path("sheet.csv").write_text("source (en),correction (de)\na hen,ein Huhn\na cat,ein Kater\n")
    assert mumt("app.pot", "-o", "de.po", "--corrections=sheet.csv")[0] == 0
    assert '"eine Katze"' in Path("de.po").read_text() and '"ein Huhn"' in Path("de.po").read_text()


def test_an_output_is_no_more_readable_than_its_source(mumt):
    assert mumt("book.en", "-o", "open")[0] == 0
    Path("book.en").chmod(0o400)
    Path("site").chmod(0o700)
    Path("site/run.sh").touch(0o750)
    assert (
        mumt("book.en", "-o", "private", "--review=a.csv")[0]
        == mumt("site", "-o", "de", "--review=b.csv")[0]
        == 0
    )
    names = "open", "private", "a.csv", "de", "de/run.sh", "b.csv"
    assert list(map(mode, names)) == [0o644, 0o600, 0o600, 0o700, 0o700, 0o600]


def test_a_private_source_closes_an_output_that_was_open(mumt):
    Path("old").write_text("an earlier draft")
    Path("de").mkdir()
    Path("book.en").chmod(0o600)
    Path("site").chmod(0o700)
    assert mumt("book.en", "-o", "old")[0] == mumt("site", "-o", "de")[0] == 0
    assert {mode(file) for file in [Path("old"), *Path("de").rglob("*")] if file.is_file()} == {0o600}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_process_that_is_ended_leaves_no_part_of_its_output(tmp_path, number):
    opened = "outputs.Outputs().open" if number == signal.SIGKILL else "atomic.atomic_file"
    code = (
        "import pathlib, signal; from tf_mumt.files import atomic, outputs\n"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        f"with {opened}(pathlib.Path({str(tmp_path / 'out')!r})) as file:\n"
        f"    file.write(b'half'); file.flush(); signal.raise_signal({number})"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == -number
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_old_file_and_is_named(mumt, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    Path("out").write_text("old")
    before = everything()
    monkeypatch.setattr("shutil.copyfileobj", full)
    assert (*mumt("book.en", "-o", "out"), everything()) == (
        2,
        "mumt: out: No space left on device.\n",
        before,
    )


def test_tensorflows_full_disk_is_no_lack_of_memory():
    class ResourceExhaustedError(Exception):
        pass

    error = MumtError("out could not be written")
    error.__context__ = ResourceExhaustedError("out/1/variables; No space left on device")
    assert explained(error) is error
    assert "Memory ran out" in str(explained(ResourceExhaustedError("OOM when allocating tensor")))


def test_no_notice_commands_the_terminal(mumt):
    Path("site/\x1b[2J.png").touch()
    Path("site/\x1b[2J.md").write_text("a cat\n")
    Path("de").mkdir()
    Path("de/\x1b[2J.md").write_text("mine")
    with pytest.raises(SystemExit):
        main(["runs", "\x1b[2J"])
    said = mumt("site", "-o", "de")[1] + mumt("\x1b[2J.en")[1]
    assert "\x1b" not in said and said.count("␛[2J") == 5
    assert not any("\x1b" in notice for notice in capitals().translate_file("site", "new", "de"))


@pytest.mark.parametrize("name", ["yes.en", "yes.md"])
@pytest.mark.parametrize("before", ["", "a new start\n\n"])
def test_each_correction_of_a_repeated_text_belongs_to_its_own_line(mumt, name, before):
    Path(name).write_text("Yes\n\nNo\n\nYes\n\nYes\n")
    assert mumt(name, "--review=sheet.csv")[0] == 0
    sheet, corrections = read_sheet("sheet.csv"), ["Ja", "", "Doch", "Jawohl"]
    rows = [row._replace(correction=text) for row, text in zip(sheet.rows, corrections, strict=True)]
    write_sheet("sheet.csv", sheet._replace(rows=rows[::-1]))
    Path(name).write_text(before + Path(name).read_text())
    expected = f"{before.upper()}Ja\n\nNÖ\n\nDoch\n\nJawohl\n"
    assert mumt(name, "-o", "a", "--corrections=sheet.csv", "--review=next.csv")[0] == 0
    capitals().with_corrections("sheet.csv").translate_file(name, "b", "de")
    assert Path("a").read_text() == Path("b").read_text() == expected
    assert [row.correction for row in read_sheet("next.csv").rows][-4:] == corrections


def test_a_correction_finds_its_line_when_other_rows_are_deleted(mumt):
    Path("yes.en").write_text("Yes\nYes\nYes\n")
    write_sheet("sheet.csv", Sheet("en", "de", [Row(2, "Yes", "", "Doch"), Row(3, "Yes", "", "Ja")]))
    assert mumt("yes.en", "-o", "out", "--corrections=sheet.csv")[0] == 0
    assert Path("out").read_text().split()[1:] == ["Doch", "Ja"]
