import importlib
import sys

import pytest


@pytest.mark.parametrize("is_writable", [True, False])
def test_compiled_code_runs_anywhere_and_is_cached_where_it_can_be(tmp_path, monkeypatch, is_writable):
    (module := tmp_path / "doubling.py").write_text(
        "from tf_mumt.smt.monolingual.key_index import compiled\ndouble = compiled(lambda x: 2 * x)\n"
    )
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    if not is_writable:  # a file in each folder's place stops root too
        (tmp_path / "__pycache__").touch()
        for name in ("HOME", "XDG_CACHE_HOME"):
            monkeypatch.setenv(name, str(module))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "doubling", raising=False)
    assert importlib.import_module("doubling").double(2) == 4
    assert any(tmp_path.rglob("*.nbc")) == is_writable
