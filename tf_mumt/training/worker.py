"""Child processes: `python -m tf_mumt.training.worker check CONFIG`, or `train CONFIG RUN [KEY=VALUE ...]`."""

import sys
import time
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


if __name__ == "__main__":
    job, *words = sys.argv[1:]
    raise SystemExit(answer_once(lambda: check(*words) if job == "check" else train(*words)))
