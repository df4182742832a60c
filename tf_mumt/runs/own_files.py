"""Which files of a run's folder are the run's. Its user may keep others there."""

from pathlib import Path

from tf_mumt.demo.sample import demo_files
from tf_mumt.files.atomic import PARTIAL
from tf_mumt.runs.folder import RunFolder


def own_files(run: RunFolder) -> list[Path]:
    """Those that exist. A linked folder is not entered: another run may use it."""
    named = [getattr(run, name) for name, member in vars(RunFolder).items() if isinstance(member, property)]
    patterns = {
        run.path: [],
        run.encoded: ["*.ids", "*.ends", "manifest.json", "embeddings.npy", "lexicon.npz"],
        run.checkpoints: [
            f"{stem}.{end}" for stem in ("best", f"step-{'[0-9]' * 10}") for end in ("npz", "damaged")
        ],
        run.tensorboard: ["events.out.tfevents.*"],
    }
    matching = [
        file
        for folder, own in patterns.items()
        if folder == run.path or not folder.is_symlink()
        for pattern in (*own, f".*{PARTIAL}")
        for file in folder.glob(pattern)
    ]
    files = [*named, *matching, *demo_files(run.path / "corpus")]
    return [file for file in files if isinstance(file, Path) and file.is_file()]
