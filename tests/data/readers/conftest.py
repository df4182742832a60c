import re

import pytest

from tf_mumt.errors import CorpusError


@pytest.fixture
def refused(inspect, tmp_path):
    """The message that one parallel file gets. The error's fields must give the same place."""

    def refused(name, content, **options):
        with pytest.raises(CorpusError) as refusal:
            inspect({name: content}, parallel={"path": name, **options})
        error, message = refusal.value, str(refusal.value)
        line = re.search(r"line (\d+)", message)
        assert message.startswith(str(tmp_path / name))
        assert (error.setting, error.file) == ("data.parallel.0", tmp_path / name)
        assert error.line == (line and int(line[1]))
        return message

    return refused
