import warnings

import numpy as np
import pytest

from tf_mumt.errors import ModelError, MumtWarning
from tf_mumt.runs.checkpoints import (
    AVERAGE,
    Checkpoint,
    best_checkpoint,
    checkpoint_at,
    chosen_checkpoint,
    write_checkpoint,
)
from tf_mumt.runs.folder import RunFolder


@pytest.fixture
def run(tmp_path):
    run = RunFolder.create(tmp_path)
    for step, path in enumerate([best_checkpoint(run), checkpoint_at(run, 1), checkpoint_at(run, 2)]):
        write_checkpoint(path, Checkpoint({AVERAGE + "w": np.full(2000, step, np.float32)}, {"step": step}))
    return run


def test_a_damaged_best_gives_way_to_the_newest_whole_checkpoint(run):
    for path, step in ((best_checkpoint(run), 2), (checkpoint_at(run, 2), 1)):
        path.write_bytes(path.read_bytes()[:3000])
        with pytest.warns(MumtWarning, match=f"best.npz is damaged.*{step}.npz is used"):
            assert chosen_checkpoint(run).state == {"step": step}
    checkpoint_at(run, 1).write_bytes(b"")
    with pytest.raises(ModelError, match="best.npz is damaged.*no whole checkpoint"):
        chosen_checkpoint(run)


def test_a_changed_byte_in_an_arrays_header_is_damage_too(run):
    whole = best_checkpoint(run).read_bytes()
    for place in range(whole.rindex(b"NUMPY"), whole.rindex(b"NUMPY") + 80):
        best_checkpoint(run).write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with warnings.catch_warnings(action="ignore"):
            assert chosen_checkpoint(run).state == {"step": 2}
