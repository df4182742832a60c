import pytest

from tf_mumt.runs.folder import RunFolder
from tf_mumt.training.reporting.summaries import Summaries


def test_a_folder_that_cannot_be_written_is_an_ordinary_error(tmp_path):
    run = RunFolder(tmp_path)
    run.tensorboard.write_text("")
    with pytest.raises(OSError) as caught:
        Summaries(run).write(1, {"loss": 1.0})
    assert caught.value.filename == str(run.tensorboard)
