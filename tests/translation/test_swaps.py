"""Languages that were given the wrong way round. The sample text is the demo's."""

from pathlib import Path

import pytest

from tests.translation.loading import load_once
from tf_mumt import MumtError
from tf_mumt.cli.main import main

RELEASED = Path(__file__).parents[1] / "released" / "629816c"
MODEL = RELEASED / "lite.mumt"
ENGLISH, GERMAN = (
    (RELEASED / "corpus" / f"val.{tag}").read_text("utf-8").splitlines() for tag in ("en", "de")
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sheet(source_title, sources, corrections):
    rows = "".join(f'"{x}","{y}"\n' for x, y in zip(sources, corrections, strict=True))
    Path("sheet.csv").write_text(f"{source_title},correction (de)\n{rows}", "utf-8")
    return Path("sheet.csv")


@pytest.mark.parametrize("source", ["book.txt", "."])
def test_the_console_refuses_from_and_to_swapped_before_it_writes(capsys, source):
    Path("book.txt").write_text("\n".join(ENGLISH))
    assert main(["translate", str(MODEL), source, "--from=de", "--to=en", "-o", "out"]) == 2
    assert "is in en, but was to be translated from de into en" in capsys.readouterr().err
    assert not Path("out").exists()


def test_python_refuses_them_too_but_not_a_stray_line_a_short_one_or_a_name():
    translator = load_once(MODEL)
    for texts in (ENGLISH, ENGLISH[:1]):
        with pytest.raises(MumtError, match="from de into en"):
            translator.translate(texts, "en", source="de")
    for texts in ([*GERMAN, ENGLISH[0]], ["the man"], [ENGLISH[0].title()]):
        assert len(translator.translate(texts, "en", source="de", engine="phrases")) == len(texts)


@pytest.mark.parametrize("title", ["source (en)", "source"])
def test_a_sheet_with_its_columns_swapped_is_refused(title):
    assert load_once(MODEL).with_corrections(sheet(title, ENGLISH, GERMAN)).memory.find(ENGLISH[0], "de")
    with pytest.raises(MumtError, match="what it gives as en is in de"):
        load_once(MODEL).with_corrections(sheet(title, GERMAN, ENGLISH))


def test_no_run_learns_from_swapped_corrections(capsys):
    assert (
        main(["improve", str(RELEASED / "run"), str(sheet("source (en)", GERMAN, ENGLISH)), "--run=new"]) == 2
    )
    assert "languages swapped" in capsys.readouterr().err and not Path("new").exists()
