import asyncio

import pytest

from tests.translation.loading import load_once
from tf_mumt.errors import ModelError, MumtError
from tf_mumt.review.sheets.reading import read_sheet
from tui.children import Child, run_child

TEXTS = ["The dog sees a cat.", "", "a [/ b \u2028 犬"]


def test_the_process_agrees_with_python_and_outlasts_errors_cancelling_and_its_own_death(
    trained_run, tmp_path
):
    expected = load_once(trained_run).translate(TEXTS, to="de")

    async def script():
        process = Child()
        try:
            killed = asyncio.create_task(process.call("load", model=trained_run))
            while process._process is None:
                await asyncio.sleep(0.01)
            process._process.kill()
            with pytest.raises(MumtError, match="killed by signal 9"):
                await killed
            with pytest.raises(ModelError, match="is not a model"):
                await process.call("load", model=tmp_path)
            with pytest.raises(MumtError, match="Unknown language 'xx'"):
                await process.call("translate", model=trained_run, texts=TEXTS, to="xx", beam=4)
            stale = asyncio.create_task(
                process.call("translate", model=trained_run, texts=["A"], to="fr", beam=4)
            )
            await asyncio.sleep(0.001)
            stale.cancel()
            assert (
                await process.call("translate", model=trained_run, texts=TEXTS, to="de", beam=4) == expected
            )
            links = await process.call(
                "alignment", model=trained_run, text=TEXTS[0], translation=expected[0], to="de"
            )
            assert len(links["weights"]) == len(expected[0].split())
            assert await process.call("identify", model=trained_run, text=expected[0]) == "de"
            draft = await process.call("draft", model=trained_run, text=TEXTS[0], to="de", source="en")
            (own,) = load_once(trained_run).drafts(TEXTS[:1], "de", source="en")
            assert draft == {
                "text": own.text,
                "confidence": own.confidence,
                "warnings": [*map(str, own.warnings)],
            }
        finally:
            await process.close()

    asyncio.run(script())


def test_a_documents_process_agrees_with_python_and_reports_its_progress(trained_run, tmp_path):
    page, terms, steps = tmp_path / "page.md", tmp_path / "terms.csv", []
    page.write_text("# The dog sees a cat.\n\nA **cat** sees the dog.\n")
    terms.write_text("en,de\ndog,Wauwau\n")
    options = {"to": "de", "beam": 4, "engine": "auto", "source": "en", "terms": str(terms)}
    files = {"model": trained_run, "path": page, "output": tmp_path / "app.md", "sheet": tmp_path / "app.csv"}
    job = options | files | {"as_lines": False, "corrections": None}
    result = asyncio.run(run_child("translate_file", lambda *step: steps.append(step), **job))
    load_once(trained_run).translate_file(page, tmp_path / "python.md", **options)
    assert files["output"].read_bytes() == (tmp_path / "python.md").read_bytes()
    assert steps == [(0, 2), (2, 2)] and result["rows"] == 2
    assert all("Wauwau" in row.draft for row in read_sheet(files["sheet"]).rows)


def test_a_cancelled_document_is_interrupted_and_leaves_nothing(trained_run, tmp_path):
    (tmp_path / "in").write_text("".join(f"The dog sees {number} cats.\n" for number in range(100_000)))
    job = {"model": trained_run, "path": tmp_path / "in", "output": tmp_path / "out", "to": "de"}

    async def script():
        def progress(done, total):
            if done and not task.cancelling():
                task.cancel()

        task = asyncio.create_task(run_child("translate_file", progress, engine="phrases", **job))
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(script())
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
