import io
import os
import sys
from pathlib import Path

import pytest

from tf_mumt.cli import translate as command
from tf_mumt.cli.main import main
from tf_mumt.errors import ModelError

RELEASED = Path(__file__).parents[1] / "released" / "9060eaf"


@pytest.mark.parametrize(
    ("file", "given", "expected"),
    [("-", None, "0"), ("-", "1", "1"), (RELEASED / "corpus" / "val.en", None, None)],
    ids=["pipe", "the user's choice", "file"],
)
def test_a_pipe_turns_off_the_cache_that_grows_before_the_model_loads(
    monkeypatch, capsys, file, given, expected
):
    def load(_):
        raise ModelError(f"oneDNN: {os.environ.get('TF_ENABLE_ONEDNN_OPTS')}")

    monkeypatch.setattr(os, "environ", {"TF_ENABLE_ONEDNN_OPTS": given} if given else {})
    monkeypatch.delitem(sys.modules, "tensorflow", raising=False)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"A dog.\n")))
    monkeypatch.setattr(command, "load_translator", load)
    main(["translate", str(RELEASED / "run"), str(file), "--to=de"])
    assert capsys.readouterr().err == f"mumt: oneDNN: {expected}\n"
