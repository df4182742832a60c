import runpy
import sys
from pathlib import Path

import pytest

from tf_mumt.errors import MumtError
from tf_mumt.translation.backends.lite.runtime import onnx_runtime

SCRIPT = Path(__file__).parents[1] / "scripts" / "install_lite.py"


@pytest.mark.parametrize("minor", [10, 15])
def test_a_python_without_wheels_is_refused_before_anything_is_made(tmp_path, monkeypatch, minor):
    main = runpy.run_path(str(SCRIPT))["main"]
    monkeypatch.setattr(sys, "argv", [str(SCRIPT), str(tmp_path / "env")])
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="3.11 to 3.14"):
        patch.setattr(sys, "version_info", (3, minor, 0))
        main()
    assert not (tmp_path / "env").exists()


def test_a_missing_windows_library_is_named(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed while importing it')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    with pytest.raises(MumtError, match=r"Visual C\+\+ Redistributable"):
        onnx_runtime.__wrapped__()
