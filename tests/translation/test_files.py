"""Documents and folders, from Python and from the console."""

from types import SimpleNamespace

import pytest

from tests.documents.translators import shout
from tf_mumt.cli import translate as command
from tf_mumt.cli.main import main
from tf_mumt.errors import MumtError
from tf_mumt.results import Hypothesis, Result
from tf_mumt.translation.model_folder import ModelFolder
from tf_mumt.translation.translator import Translator

PAGE = "# A dog\n\nIt *runs* to `home`.\n"
SHOUTED = "# A DOG\n\nIT *RUNS* TO `home`.\n"


def stub(translate):
    model = SimpleNamespace(
        search=lambda texts, search: [Result([Hypothesis(translate(text), 0.0)], "network") for text in texts]
    )
    return Translator(model, ["en", "de"])


@pytest.fixture
def mumt(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(command, "find_model", lambda path: ModelFolder(path, ("en", "de")))
    monkeypatch.setattr(command, "load_translator", lambda path: stub(shout))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.MD").write_text(PAGE)
    return lambda *words: (main(["translate", "model", "--to", "de", *words]), *capsys.readouterr())


def tree(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_text() for file in folder.rglob("*") if file.is_file()
    }


def test_a_document_is_known_by_its_extension_unless_told_otherwise(mumt, tmp_path):
    assert mumt("page.MD") == (0, SHOUTED, "")
    assert mumt("page.MD", "-o", "out.md") == (0, "", "") and (tmp_path / "out.md").read_text() == SHOUTED
    assert mumt("page.MD", "--format", "text") == (0, PAGE.upper(), "")


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.pdf", ".pdf files are not supported"), ("a.docx", "damaged"), ("a.srt", "not subtitles")],
)
def test_a_file_that_cannot_be_read_leaves_no_output(mumt, tmp_path, name, message):
    (tmp_path / name).write_text("A dog")
    code, _, error = mumt(name, "-o", "out")
    assert code == 2 and message in error and set(tree(tmp_path)) == {name, "page.MD"}


@pytest.mark.parametrize(
    ("output", "message"),
    [("./page.MD", "is an input too"), ("page.docx", "keeps its format"), ("page.pdf", "keeps its format")],
)
def test_an_output_that_would_lose_the_original_or_not_open_is_refused(mumt, tmp_path, output, message):
    code, _, error = mumt("page.MD", "-o", output)
    assert code == 2 and message in error
    with pytest.raises(MumtError, match=message):
        stub(shout).translate_file("page.MD", output, to="de")
    assert tree(tmp_path) == {"page.MD": PAGE}


@pytest.mark.parametrize("output", ["out.docx", "out.xlsx", "out.po", "out.json", "out.txt.gz"])
def test_lines_are_not_written_under_the_name_of_another_format(mumt, tmp_path, output):
    (tmp_path / "a.txt").write_text("A dog\n")
    assert "is plain text" in mumt("a.txt", "-o", output)[2] and not (tmp_path / output).exists()


@pytest.mark.parametrize(
    "words",
    ["a.txt -o b.md", "a.txt --json -o b.jsonl", "a.txt --n-best=2 -o b.tsv", "a.csv --format=text -o b.csv"],
)
def test_lines_are_written_under_a_name_that_fits(mumt, tmp_path, words):
    (tmp_path / words.split()[0]).write_text('["Yes," he said] {name}\n')
    assert mumt(*words.split())[0] == 0


@pytest.mark.parametrize(
    "text", ['{\n "a": "dog"}', '\ufeff[{"a": 1}]', '["a", "b"]', '<?xml version="1.0"?><a/>']
)
def test_json_and_xml_are_not_read_as_lines_under_any_name(mumt, tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert "starts as JSON or XML" in mumt("a.txt")[2] and mumt("a.txt", "--format=text")[0] == 0
    assert mumt(".", "-o", "out")[0] == 0 and tree(tmp_path / "out")["a.txt"] == text


def test_a_catalogue_is_filled_in_place_and_subtitles_keep_their_kind(mumt, tmp_path):
    (tmp_path / "de.po").write_text('msgid "A dog"\nmsgstr ""\n')
    assert mumt("de.po", "-o", "de.po")[0] == 0
    assert 'msgid "A dog"\nmsgstr "A DOG"' in (tmp_path / "de.po").read_text()
    (tmp_path / "film.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nA dog\n")
    assert "keeps its format" in mumt("film.srt", "-o", "film.vtt")[2]


def test_a_sheet_with_no_correction_is_pointed_out(mumt, tmp_path):
    (tmp_path / "sheet.csv").write_text("source (en),draft (de),correction (de)\nA dog,Ein Hund,\n")
    code, text, error = mumt("page.MD", "--corrections", "sheet.csv")
    assert (code, text) == (0, SHOUTED) and "nothing in its column `correction`" in error


def test_a_folder_translates_to_a_folder(mumt, tmp_path):
    (tmp_path / "a/.git").mkdir(parents=True)
    for name in ["a/notes.txt", "a/book.en", "a/style.css", "a/.git/notes.txt"]:
        (tmp_path / name).write_text("a dog\n")
    for _ in range(2):  # the second time, the output lies within the input
        code, _, error = mumt(".", "-o", "de")
        assert code == 0 and "copied without translation" in error and "style.css" in error
        assert tree(tmp_path / "de") == {
            "page.MD": SHOUTED,
            "a/notes.txt": "A DOG\n",
            "a/book.en": "A DOG\n",
            "a/style.css": "a dog\n",
        }


def test_a_heading_that_another_file_links_to_keeps_its_anchor(mumt, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/a.md").write_text("# Use\n")
    (tmp_path / "site/b.md").write_text("[See](a.md#use)\n")
    assert mumt("site", "-o", "out")[0] == 0
    assert (tmp_path / "out/a.md").read_text() == '# <a id="use"></a>USE\n'


def test_a_folders_files_for_programs_are_copied_and_what_is_left_out_is_named(mumt, tmp_path):
    copied = [
        "requirements.txt",
        "requirements/dev.txt",
        "a/robots.txt",
        ".htaccess",
        ".well-known/a.txt",
        "a.json",
    ]
    for name in [*copied, ".git/notes.txt", "~$page.docx"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("dog >= 2\n")
    (tmp_path / "system-requirements.txt").write_text("a dog\n")
    (tmp_path / "linked").symlink_to("a")
    code, _, error = mumt(".", "-o", "de")
    assert code == 0 and "left out, as hidden folders, links or locks: .git, linked, ~$page.docx" in error
    translated = {"page.MD": SHOUTED, "system-requirements.txt": "A DOG\n"}
    assert tree(tmp_path / "de") == translated | dict.fromkeys(copied, "dog >= 2\n")


def test_a_hidden_file_is_copied_whatever_its_name_and_lines(mumt, tmp_path):
    (tmp_path / ".requirements.txt").write_text("a dog\n")
    assert mumt(".", "-o", "de")[0] == 0
    assert tree(tmp_path / "de") == {"page.MD": SHOUTED, ".requirements.txt": "a dog\n"}


def test_of_a_folders_files_by_language_only_the_sources_are_translated(mumt, tmp_path):
    (tmp_path / "locales").mkdir()
    for name in ("locales/en.json", "locales/de.json", "book.de"):
        (tmp_path / name).write_text('{"a": "a dog"}')
    assert mumt(".", "-o", "out")[0] == 0
    assert [name for name, text in tree(tmp_path / "out").items() if '"A DOG"' in text] == ["locales/en.json"]


def test_a_folder_is_checked_before_anything_is_written(mumt, tmp_path):
    for words, message in [
        ((), "Name one"),
        (("-o", "."), "could replace"),
        (("-o", "page.MD"), "is a file"),
    ]:
        assert message in mumt(".", *words)[2]
    (tmp_path / "z.po").write_text("msgid")
    assert "z.po, line 1" in mumt(".", "-o", "de")[2] and not (tmp_path / "de").exists()


def test_translate_file_reports_codes_that_were_placed_by_guess(tmp_path):
    (page := tmp_path / "page.md").write_text(PAGE)
    assert stub(shout).translate_file(str(page), out := tmp_path / "out.md", to="DE", beam=1) == []
    assert out.read_text() == SHOUTED
    out.unlink()
    (notice,) = stub(lambda _: "Er rennt schnell heim").translate_file(page, out, to="de")
    assert "1 of 2 segments" in notice and "It runs to home." in notice and "`home`" in out.read_text()


def test_a_narrower_tag_names_the_models_language_in_the_console_and_in_python(mumt, tmp_path):
    (tmp_path / "a.txt").write_text("a dog\n")
    mumt("a.txt", "--from", "en-GB", "--to", "de-CH", "-o", "b.txt")
    assert (tmp_path / "b.txt").read_text() == "A DOG\n"
    assert stub(shout).translate(["a dog"], "de-CH", source="en-GB") == ["A DOG"]


def test_a_paragraph_past_the_limit_is_named(tmp_path):
    (page := tmp_path / "page.html").write_text("A dog runs. " * 6_000)
    with pytest.raises(MumtError, match="starts 'A dog runs.*the limit is 65,536"):
        stub(shout).translate_file(page, tmp_path / "out.html", to="de")
