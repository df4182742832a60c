from pathlib import Path

import pytest

from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import is_locked
from tf_mumt.runs.status import read_status
from tf_mumt.runs.stopping import stop_run
from tui.app import MumtApp

PATIENCE = 300  # seconds
SMALL = (
    "model.width=16 model.heads=2 model.encoder_layers=1 model.decoder_layers=1 model.max_length=32 "
    "model.attention=full model.lexicon_bias=false distribute.replicas=1 train.batch_tokens=64"
)


@pytest.mark.slow
def test_keys_alone_lead_from_text_files_to_an_export(workplace, demo_corpus, drive):
    for language in ("en", "de"):
        lines = (demo_corpus / f"mono.{language}").read_bytes().splitlines(keepends=True)
        Path(f"text.{language}").write_bytes(b"".join(lines[:100]))
    run = RunFolder(Path("runs/en-de"))

    async def start(user):
        await user.sees("Try the demo")
        await user.press("n", *"text.e", "tab", "enter")
        await user.sees("text.en · plain text")
        await user.press("up", *"text.d", "tab", "enter")
        await user.sees("text.de · plain text")
        await user.press(*["down"] * 6, *"100000", *["tab"] * 10)
        await user.paste(SMALL)
        await user.press("ctrl+s")
        await user.sees("back-translated", PATIENCE)
        await user.press("enter")
        await user.sees("● running", PATIENCE)
        await user.press("q")

    async def come_back(user):
        await user.sees("● running")
        await user.until(lambda: read_status(run).step > 0, PATIENCE)
        await user.press("s")
        await user.sees("■ stopped", PATIENCE)
        stopped_at = read_status(run).step
        await user.press("r")
        await user.until(lambda: read_status(run).step > stopped_at, PATIENCE)
        await user.sees("s Stop")
        await user.press("s")
        await user.sees("■ stopped", PATIENCE)

        await user.press("t")
        await user.sees("● ready", PATIENCE)
        await user.press(*"Hi 7114")
        await user.until(lambda: user.screen.count("7114") >= 4, PATIENCE)  # text, both ways, an alternative
        await user.press("escape", "e", "enter")
        await user.sees("Exported saved_models/en-de/1", PATIENCE)
        assert "docker run" in user.screen
        await user.press("t")
        await user.sees("● ready", PATIENCE)
        await user.press(*"Hi 7115")
        await user.until(lambda: user.screen.count("7115") >= 4, PATIENCE)

    try:
        drive(MumtApp(Path("runs")), start)
        assert is_locked(run)
        drive(MumtApp(Path("runs")), come_back)
    finally:
        stop_run(run)
    assert "steps: 100000" in Path("runs/en-de.yaml").read_text()
    assert Path("saved_models/en-de/1/saved_model.pb").is_file()
