"""`mumt stop`: save a checkpoint and stop a run."""

import argparse
import shlex
from pathlib import Path

from tf_mumt.cli.terminal import show, tell
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status
from tf_mumt.runs.stopping import request_stop, stop_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="the run's folder")


def run(arguments: argparse.Namespace) -> None:
    folder = RunFolder.open(arguments.run)
    name = folder.path
    if not request_stop(folder):
        show(f"{name} is not being trained: it is {read_status(folder).state}.")
        return
    tell(f"Waiting for {name} to save…")
    stop_run(folder)
    status = read_status(folder)
    show(f"{name} is {status.state} at step {status.step:,}.")
    if status.state == "stopped" and folder.config.exists():
        resume = shlex.join(["mumt", "train", str(folder.config), "--run", str(folder.path)])
        show(f"Resume it with: {resume}")
