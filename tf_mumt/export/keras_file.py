"""A run's network as a `.keras` file, and such a file as a run that the other formats can export."""

import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tf_mumt.export.contents import Contents
from tf_mumt.export.result import Export
from tf_mumt.files.outputs import Outputs, file_mode_from, restrict
from tf_mumt.model.em import EMModel
from tf_mumt.model.loading import assign_weights, load_keras_file
from tf_mumt.results import NETWORK
from tf_mumt.runs.checkpoints import AVERAGE, VOCABULARY_MASK, Checkpoint, best_checkpoint, write_checkpoint
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.keras_file import KERAS_SUFFIX
from tf_mumt.runs.own_files import own_files
from tf_mumt.runs.settings import write_config


def export_keras(run: RunFolder, out: Path, source: Path) -> Export:
    """With the averaged weights, and no optimizer."""
    contents = Contents.of_run(run, NETWORK)
    assert contents.model
    model = EMModel(contents.config, contents.vocabulary.proto, contents.model.vocabulary_mask)
    assign_weights(model, contents.model.named_arrays())
    out.parent.mkdir(parents=True, exist_ok=True)
    backups: list[str] = []
    with (
        tempfile.TemporaryDirectory() as folder,  # Keras writes only to a path
        Outputs([source, *own_files(run)], backups.append).open(out, file_mode_from([run.path])) as file,
    ):
        model.save(saved := Path(folder) / f"model{KERAS_SUFFIX}")
        with saved.open("rb") as written:
            shutil.copyfileobj(written, file)
        checks = [
            f"It has {file.tell() / 1e6:,.1f} MB, and holds the network alone.",
            *contents.disclosures(),
        ]
    path = shlex.quote(str(out))
    commands = [f"mumt translate {path} --to {contents.targets[-1]}", f"mumt serve {path}"]
    return Export(out, checks, backups, commands, NETWORK)


@contextmanager
def as_run(path: Path) -> Iterator[RunFolder]:
    """It has the file's name, and is no more readable."""
    model, vocabulary, config, step = load_keras_file(path)
    with tempfile.TemporaryDirectory() as folder:
        run = RunFolder.create(Path(folder) / path.stem)
        restrict(run.path, [path])
        write_config(run, config)
        run.vocabulary.write_bytes(vocabulary.proto)
        arrays = {AVERAGE + name: array for name, array in model.named_arrays().items()}
        write_checkpoint(
            best_checkpoint(run),
            Checkpoint(arrays | {VOCABULARY_MASK: model.vocabulary_mask}, {"step": step}),
        )
        del model, arrays
        yield run
