"""Child processes: `python -m tf_mumt.training.worker JOB ...`.

The jobs are `check CONFIG`, `train CONFIG RUN [KEY=VALUE ...]` and `improve RUN SHEET NEW MINUTES`.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tf_mumt.config.loading import load_config
from tf_mumt.data.inspection import inspect_corpora
from tf_mumt.runs.answers import answer_once


def check(config: str) -> dict[str, Any]:
    return inspect_corpora(load_config(config)).to_json()


def train(config: str, run: str, *overrides: str) -> str:
    started, settings = time.monotonic(), load_config(config, overrides)
    from tf_mumt.training import session  # a check need not wait for these imports

    return session.train(settings, Path(run), started).state


def improve(old: str, sheet: str, run: str, minutes: str) -> str:
    started = time.monotonic()
    from tf_mumt.training import session

    return session.improve(Path(old), Path(sheet), Path(run), float(minutes), started).state


if __name__ == "__main__":
    job, *words = sys.argv[1:]
    jobs: dict[str, Callable[..., Any]] = {"check": check, "train": train, "improve": improve}
    raise SystemExit(answer_once(lambda: jobs[job](*words)))
