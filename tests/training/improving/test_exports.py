import json
import subprocess
import sys
from pathlib import Path

import pytest
from libretranslatepy import LibreTranslateAPI

from tf_mumt.cli.main import main
from tf_mumt.review.sheets.reading import read_sheet

PAGE = Path(__file__).parents[2] / "documents" / "samples" / "page.md"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "engines"), [("model.mumt", []), ("model", ["--engine=phrases"])])
def test_an_improved_runs_export_does_a_translators_daily_work(
    trained_run, tmp_path, monkeypatch, capsys, name, engines
):
    monkeypatch.chdir(tmp_path)
    Path("pairs.tsv").write_text("en\tde\nA child runs.\tDa rennt ein Knirps!\n")
    Path("terms.tsv").write_text("en\tde\nwoman\tDame\n")
    assert main(["improve", str(trained_run), "pairs.tsv", "--run=new"]) == 0
    assert main(["export", "new", "--out", name, "--json", "--with-corrections", *engines]) == 0
    assert "2 corrected texts" in str(json.loads(capsys.readouterr().out.partition("\n")[2])["checks"])

    options = ["--to=de", "--terms=terms.tsv", "--review=sheet.xlsx", str(PAGE), "-o", "page.md"]
    assert main(["translate", name, *options]) == 0
    page = Path("page.md").read_text("utf-8")
    assert "1. Da rennt ein Knirps!" in page and "Dame" in page and "`come_here()`" in page
    assert "Da rennt ein Knirps!" in [row.draft for row in read_sheet("sheet.xlsx").rows]

    command = [sys.executable, "-m", "tf_mumt", "serve", name, "--port=0", "--terms=terms.tsv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            client = LibreTranslateAPI(server.stdout.readline().split()[-1])
            answer = client.translate("A child runs. A woman sleeps.", "auto", "de")
        finally:
            server.terminate()
    assert answer.startswith("Da rennt ein Knirps! ") and "Dame" in answer
