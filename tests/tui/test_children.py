import asyncio

import pytest

from tests.inference.loading import load_once
from tf_mumt.errors import ModelError, MumtError
from tui.children import TranslationProcess

TEXTS = ["The dog sees a cat.", "", "a [/ b \u2028 犬"]


def test_the_process_agrees_with_python_and_outlasts_errors_cancelling_and_its_own_death(
    trained_run, tmp_path
):
    expected = load_once(trained_run).translate(TEXTS, to="de")

    async def script():
        process = TranslationProcess()
        try:
            killed = asyncio.create_task(process.call("load", trained_run))
            while process._child is None:
                await asyncio.sleep(0.01)
            process._child.kill()
            with pytest.raises(MumtError, match="killed by signal 9"):
                await killed
            with pytest.raises(ModelError, match="is not a model"):
                await process.call("load", tmp_path)
            with pytest.raises(MumtError, match="Unknown language 'xx'"):
                await process.call("translate", trained_run, texts=TEXTS, to="xx", beam=4)
            stale = asyncio.create_task(process.call("translate", trained_run, texts=["A"], to="fr", beam=4))
            await asyncio.sleep(0.001)
            stale.cancel()
            assert await process.call("translate", trained_run, texts=TEXTS, to="de", beam=4) == expected
            links = await process.call(
                "alignment", trained_run, source=TEXTS[0], translation=expected[0], to="de"
            )
            assert len(links["weights"]) == len(expected[0].split())
        finally:
            await process.close()

    asyncio.run(script())
