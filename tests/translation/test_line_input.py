import pytest

from tf_mumt.errors import CorpusError
from tf_mumt.translation.line_input import open_lines


@pytest.mark.parametrize(("size", "named"), [(70_000, "70,000"), (5_000_000, "over 4,000,000")])
def test_a_long_line_is_refused_under_the_limit_of_translation(tmp_path, size, named):
    (tmp_path / "a").write_text("Short.\n" + "x" * size)
    with pytest.raises(CorpusError, match=f"line 2 has {named} bytes; the limit is 65,536"):
        open_lines(tmp_path / "a")
