from pathlib import Path

import pytest

from tf_mumt.cli.main import main
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.writing import write_sheet


@pytest.fixture
def translate(trained_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("page.md").write_text("# A **small** dog\n\nA cat runs.\n")
    return lambda *words: main(["translate", str(trained_run), "page.md", "--engine=phrases", *words])


@pytest.mark.parametrize("named", ["en", None])
def test_a_sheet_corrects_its_document_and_nothing_else(translate, named):
    assert translate("--to=de", "-o", "first.md", "--review=first.xlsx") == 0
    sheet = read_sheet("first.xlsx")
    sheet.rows[0] = sheet.rows[0]._replace(correction="Ein Hund, <g1>winzig</g1>")
    write_sheet("first.xlsx", sheet._replace(source_language=named))

    assert translate("--to=de", "-o", "second.md", "--corrections=first.xlsx", "--review=second.csv") == 0
    first, second = (Path(name).read_text("utf-8").splitlines() for name in ("first.md", "second.md"))
    assert second == ["# Ein Hund, **winzig**", *first[1:]]
    assert read_sheet("second.csv").corrections == sheet.corrections


@pytest.mark.parametrize(("sheet", "message"), [("de.csv", "into de, not fr"), ("none.csv", "none.csv")])
def test_an_unfit_sheet_is_refused_and_nothing_is_written(translate, capsys, sheet, message):
    Path("de.csv").write_text("source,correction (de)\nA cat runs.,Eine Katze rennt.\n")
    assert translate("--to=fr", "-o", "out.md", "--corrections", sheet) == 2
    assert message in capsys.readouterr().err and not Path("out.md").exists()
