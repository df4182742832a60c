"""How a child process answers its parent: a line of JSON, {"result": ...} or {"error": {an error's fields}}."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

from tf_mumt.errors import ConfigError, CorpusError, ModelError, MumtError, TrainingError

Answer = dict[str, Any]
_ERRORS = {kind.__name__: kind for kind in (ConfigError, CorpusError, ModelError, TrainingError, MumtError)}


def module_command(module: str) -> tuple[str, ...]:
    # -P keeps the user's files in the working folder from shadowing modules.
    return (sys.executable, "-P", "-m", module)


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
    except (MumtError, OSError) as caught:
        error = as_mumt_error(caught)
        print(f"mumt: {error}", file=sys.stderr)  # for a detached trainer's log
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
    last_line = printed.strip().rpartition("\n")[2]
    return f"The process {how}. {last_line}".strip()
