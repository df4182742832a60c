"""How a child process answers its parent: a line of JSON, {"result": ...} or {"error": {an error's fields}}.

A long job may send lines of {"progress": [done, total]} before it.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

from tf_mumt.errors import (
    ConfigError,
    CorpusError,
    ModelError,
    MumtError,
    OutOfMemory,
    TrainingError,
    is_out_of_memory,
)

Answer = dict[str, Any]
Progress = Callable[[int, int], None]  # takes what is done, and the total
_ERRORS = {
    kind.__name__: kind
    for kind in (ConfigError, CorpusError, ModelError, TrainingError, OutOfMemory, MumtError)
}
# -P keeps the user's files in the working folder from shadowing modules.
WORKER = (sys.executable, "-P", "-m", "tf_mumt.worker")
NO_MEMORY = (
    "Memory ran out. Close other programs, or raise this one's limit. "
    "A translation needs less with a lower --batch-size or --beam."
)
# What the lite install leaves out.
TRAINING_LIBRARIES = (
    "tensorflow",
    "tensorflow_text",
    "keras",
    "tensorboard",
    "numba",
    "scipy",
    "onnx",
    "tf2onnx",
    "pooch",
    "threadpoolctl",
)


def request_for(job: str, **arguments: Any) -> str:
    """For one of `tf_mumt.worker`'s jobs. Paths become text."""
    return json.dumps({"job": job, **arguments}, default=os.fspath)


def take_stdout() -> TextIO:
    """Answers get a descriptor of their own, so nothing that a library prints can fall among them."""
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    return answers


def as_mumt_error(error: MumtError | OSError) -> MumtError:
    if isinstance(error, MumtError):
        return error
    file = os.fsdecode(error.filename) if isinstance(error.filename, str | bytes | os.PathLike) else None
    return MumtError(f"{f'{file}: ' if file else ''}{error.strerror or error}.", file=file)


def explained(error: Exception) -> MumtError | None:
    """None for a bug, whose traceback should be seen."""
    if is_out_of_memory(error) and not isinstance(error, TrainingError):
        return OutOfMemory(NO_MEMORY)
    if isinstance(error, ModuleNotFoundError) and error.name in TRAINING_LIBRARIES:
        return MumtError(
            f"This needs the full install, with TensorFlow ({error.name} is missing). The lite install "
            "works with .mumt files. To train, export or use another model's network, run `pip install .`."
        )
    return as_mumt_error(error) if isinstance(error, MumtError | OSError) else None


def refusal(error: MumtError) -> Answer:
    fields = {
        "kind": next(name for name, kind in _ERRORS.items() if isinstance(error, kind)),
        "message": str(error),
        "setting": error.setting,
        "file": error.file and str(error.file),
        "line": error.line,
    }
    return {"error": fields}


def answer_once(job: Callable[[], Any]) -> int:
    """The whole life of a child that has one job. Gives its exit code."""
    answers = take_stdout()
    try:
        answer, exit_code = {"result": job()}, 0
    except Exception as caught:
        if (error := explained(caught)) is None:
            raise
        with suppress(OSError):  # for a detached trainer's log, whose disk may be full
            print(f"mumt: {error}", file=sys.stderr)
        answer, exit_code = refusal(error), error.exit_code
    with suppress(BrokenPipeError), answers:  # a trainer outlives its parent
        print(json.dumps(answer), file=answers)
    return exit_code


def result_of(answer: Answer) -> Any:
    """Raises the child's error, if it gave one."""
    if error := answer.get("error"):
        kind = _ERRORS[error["kind"]]
        raise kind(error["message"], setting=error["setting"], file=error["file"], line=error["line"])
    return answer["result"]


def silent_end(exit_code: int, printed: str) -> str:
    """What can be said of a child that ended with no answer."""
    how = f"was killed by signal {-exit_code}" if exit_code < 0 else f"ended with code {exit_code}"
    if exit_code == -9:
        how += ", as happens when memory runs out"
    last_line = printed.strip().rpartition("\n")[2]
    return f"The process {how}. {last_line}".strip()
