"""`tf_mumt.prepare`: a run's model and batches, for `compile` and `fit`."""

from collections.abc import Iterator
from pathlib import Path

import tensorflow as tf

from tf_mumt.config.loading import load_config
from tf_mumt.errors import MumtError
from tf_mumt.model.batch import STEP_SPEC, StepInput
from tf_mumt.model.em import EMModel
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.lock import trainer_lock
from tf_mumt.runs.status import PREPARING, Status, write_status
from tf_mumt.training.batches.drawing import Batches
from tf_mumt.training.batches.prepared import open_prepared
from tf_mumt.training.distribute.cluster import find_cluster
from tf_mumt.training.initial_model import initial_model
from tf_mumt.training.loop import sized_for_devices
from tf_mumt.training.preparing.setup import accept, set_up
from tf_mumt.training.reporting.journal import Journal
from tf_mumt.training.state import State, stored_state


def prepare(config: str | Path, folder: str | Path) -> tuple[EMModel, tf.data.Dataset]:
    """The model that `mumt train CONFIG --run FOLDER` would start from, and its batches.

    The folder gets the vocabulary and the encoded text, unless it has them. The batches never end, and each
    pass over them goes on where the one before stopped. They are the same under any strategy. They follow the
    stages in a `fit` that follows the schedule, and are otherwise those of the last stage.
    """
    settings, text = accept(RunFolder(Path(folder)), load_config(config))
    if not settings.train.stages:
        raise MumtError(f"{config} asks for no network, so there is no model to give. Leave out its recipe.")
    run = RunFolder.create(folder)
    with trainer_lock(run):
        set_up(run, settings, text, Journal(None, Status()))
        if not run.status.exists():
            write_status(run, Status(state="stopped", stage=PREPARING, languages=settings.languages))
        data = open_prepared(run)
        model, checkpoint = initial_model(run, sized_for_devices(settings, data, find_cluster()), data)
    state = stored_state(checkpoint, model.run_config)
    model.progress = state.progress
    return model, _dataset(Batches(data, model.run_config), model, state)


def _dataset(batches: Batches, model: EMModel, state: State) -> tf.data.Dataset:
    def steps() -> Iterator[StepInput]:
        budget, drawn = None, 0
        while True:
            if model.budget is not budget:  # another call of `fit`
                budget, drawn = model.budget, 0
            if budget:  # replicas draw ahead of the model's progress, and validation starts behind it
                stage = model.schedule.stage(max(budget.progress(drawn, 0), model.progress))
            else:
                stage = model.schedule.stages[-1].model_copy(update={"hand_over": False})
            data, _ = batches.step_input(state.step, stage, state.positions, state.earned)
            drawn += 1
            state.step += 1
            yield data

    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False  # batches drawn ahead would be lost
    return tf.data.Dataset.from_generator(steps, output_signature=STEP_SPEC).repeat().with_options(options)
