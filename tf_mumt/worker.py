"""The one child process, for the app, detached training and the doctor. `runs.answers` defines how it answers.

A request is JSON: {"job": NAME, ...its arguments}. `python -m tf_mumt.worker REQUEST` does that one job. With no
argument it answers each line of stdin in turn, and keeps its model loaded. A job imports only what it uses.
"""

import json
import signal
import sys
import time
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tf_mumt.errors import MumtError
from tf_mumt.runs.answers import Answer, Progress, answer_once, explained, refusal, take_stdout

if TYPE_CHECKING:
    from tf_mumt.translation.translator import Translator

STARTED = time.monotonic()  # a budget in minutes counts from here
TEXTS_A_STEP = 256  # of a progress bar


def check(config: str) -> dict[str, Any]:
    from tf_mumt.config.loading import load_config
    from tf_mumt.data.inspection import inspect_corpora

    return inspect_corpora(load_config(config)).to_json()


def train(config: str, run: str, overrides: list[str]) -> str:
    from tf_mumt.config.loading import load_config
    from tf_mumt.training import session

    return session.train(load_config(config, overrides), Path(run), STARTED).state


def improve(
    old: str, sheet: str, run: str, minutes: float, source: str | None, **languages: str | None
) -> str:
    from tf_mumt.training import session
    from tf_mumt.training.improving.corrections import Corrected

    corrected = Corrected(Path(sheet), Path(source) if source else None, **languages)
    return session.improve(Path(old), corrected, Path(run), minutes, STARTED).state


def evaluate(model: str, source: str, reference: str, to: str) -> str:
    from tf_mumt.evaluation.api import Evaluator
    from tf_mumt.evaluation.tables import report

    return report(Evaluator(model, source, reference, to).run(lambda _: _translator(model)))


def export(run: str, out: str, **options: Any) -> dict[str, Any]:
    from tf_mumt.export import formats, kinds

    path = Path(out) if out else None
    exported = formats.export(Path(run), path, kind=kinds.format_of(path), **options)
    return {**exported._asdict(), "path": str(exported.path)}


def probe() -> dict[str, Any]:
    from tf_mumt.training.distribute.probe import probe_tensorflow

    return probe_tensorflow()


def translate_file(progress: Progress, model: str, **options: Any) -> dict[str, Any]:
    """`options` are the fields of a `FileRequest`."""
    from tf_mumt.translation.drafter import FileRequest
    from tf_mumt.translation.file_job import FileJob
    from tf_mumt.translation.model_folder import find_model

    request, folder = FileRequest.of(**options), find_model(model)
    notices, unplaced, done = list[str](), list[str](), 0
    job = FileJob(request, folder.languages, folder.files(), notices.append)
    drafter = _translator(model).for_request(request, notices.append, unplaced.append).drafter(job)

    def in_steps(texts: list[str]) -> list[str]:
        nonlocal done
        translations = []
        for start in range(0, len(texts), TEXTS_A_STEP):
            translations += drafter.translate(step := texts[start : start + TEXTS_A_STEP])
            progress(done := done + len(step), job.total or 0)
        return translations

    progress(0, job.total or 0)
    rows = job.run(drafter, answer=in_steps).rows
    counts = {"texts": done, "rows": len(rows), "doubtful": sum(row.marked for row in rows)}
    return counts | {"notices": notices, "unplaced": unplaced}


@lru_cache(maxsize=1)
def _translator(model: str) -> "Translator":
    from tf_mumt.translation.translator import Translator

    return Translator.load(model, keep_ops_whole=True)


def load(model: str) -> list[Sequence[str]]:
    """Read the model afresh, since a run may have moved on, and give its sources and its targets."""
    _translator.cache_clear()
    translator = _translator(model)
    return [translator.sources, translator.targets]


def identify(model: str, text: str) -> str | None:
    """None where the model cannot tell."""
    translator = _translator(model)
    try:
        (found,) = translator.identify([text])
    except MumtError:
        return None
    return found.language if found else None


def translate(model: str, texts: list[str], to: str, **options: Any) -> list[str]:
    return _translator(model).translate(texts, to, **options)


def draft(model: str, text: str, to: str, **options: Any) -> dict[str, Any]:
    (found,) = _translator(model).drafts([text], to, **options)
    return {"text": found.text, "confidence": found.confidence, "warnings": list(map(str, found.warnings))}


def alternatives(model: str, text: str, to: str, **options: Any) -> list[tuple[str, float]]:
    (found,) = _translator(model).alternatives([text], to, **options)
    return [(hypothesis.text, float(hypothesis.score)) for hypothesis in found]


def alignment(
    model: str, text: str, translation: str, to: str, source: str | None = None, **options: Any
) -> dict[str, Any] | None:
    found = _translator(model).alignment(text, translation, to, source_language=source, **options)
    if found is None:
        return None
    return found._asdict() | {"weights": [list(map(float, row)) for row in found.weights]}


def do(request: str | bytes, progress: Progress = lambda done, total: None) -> Any:
    arguments = json.loads(request)
    own = (check, train, improve, export, probe, load, identify, translate, draft, alternatives, alignment)
    jobs: dict[str, Callable[..., Any]] = {job.__name__: job for job in (*own, evaluate)}
    jobs["translate_file"] = partial(translate_file, progress)
    return jobs[arguments.pop("job")](**arguments)


def _answer_each_line() -> None:
    answers = take_stdout()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # it cancels, and a shell's `&` has it ignored

    def send(answer: Answer) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    for line in sys.stdin.buffer:
        try:
            answer = {"result": do(line, lambda *counts: send({"progress": counts}))}
        except Exception as error:  # one bad request must not cost the loaded model
            answer = refusal(explained(error) or MumtError(f"{type(error).__name__}: {error}"))
        send(answer)


if __name__ == "__main__":
    if sys.argv[1:]:
        raise SystemExit(answer_once(partial(do, sys.argv[1])))
    _answer_each_line()
