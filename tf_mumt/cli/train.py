import argparse
import shlex
import time
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.config.loading import load_config
from tf_mumt.runs.folder import DEFAULT_RUNS, RunFolder
from tf_mumt.runs.launch import POLL_SECONDS, launch_detached


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG", help="a YAML file, or the name of a recipe")
    parser.add_argument(
        "--run",
        type=Path,
        metavar="DIR",
        help="the run's folder; the same one again resumes (default: runs/NAME)",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting, e.g. train.minutes=30",
    )
    parser.add_argument("--detach", action="store_true", help="train in the background")


def run(arguments: argparse.Namespace) -> None:
    started = time.monotonic()
    config = load_config(arguments.config, arguments.set)
    path = arguments.run or _default_folder(Path(arguments.config))
    quoted = shlex.quote(str(path))
    if arguments.detach:
        launch = launch_detached(arguments.config, path, arguments.set)
        while launch.is_checking():  # so that a refusal reaches the user, and not only a log
            time.sleep(POLL_SECONDS)
        tell(f"Training in the background. Watch it with `mumt`; end it with `mumt stop {quoted}`.")
    else:
        from tf_mumt.training.session import train

        status = train(config, path, started)
        if status.state == "finished":
            verdict = (
                "It has learnt little where the warnings say. To see" if status.shortcomings else "Try it"
            )
            tell(f"{verdict}: mumt translate {quoted} --to {config.languages[-1]}")
    show(path)


def _default_folder(config: Path) -> Path:
    if config.name != "config.yaml":
        return DEFAULT_RUNS / config.stem
    folder = RunFolder(config.parent)
    return folder.path if folder.exists() else DEFAULT_RUNS / folder.name
