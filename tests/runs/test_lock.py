import fcntl

import pytest

from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import is_locked, trainer_lock


def test_a_released_trainer_and_todays_see_each_others_lock(tmp_path):
    run = RunFolder.create(tmp_path)
    with run.lock.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert is_locked(run)
    assert not is_locked(run)
    with trainer_lock(run), run.lock.open() as file, pytest.raises(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
