"""What a version must pass before it is published."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tf_mumt.export.result import FailedCheck
from tf_mumt.export.saved_model.commands import SERVING_RELEASE
from tf_mumt.export.saved_model.ops import linked_ops, used_ops
from tf_mumt.export.saved_model.warmup import WARMUP, Request, write_requests
from tf_mumt.translation.limits import DEFAULT_BEAM
from tf_mumt.translation.translator import Translator


def check_ops(version: Path) -> str:
    used = used_ops(version)
    if missing := sorted(used - linked_ops()):
        raise FailedCheck(f"TF Serving {SERVING_RELEASE} does not link {', '.join(missing)}")
    return f"All {len(used)} kinds of op are among those that TF Serving {SERVING_RELEASE} links."


def check_answers(
    version: Path, translator: Translator, warmup: Sequence[Request], trials: Sequence[Request]
) -> list[str]:
    """The version's own warm-up file, then `trials`, must get the answers that `translator` gives."""
    requests = [*warmup, *trials]
    with tempfile.TemporaryDirectory() as scratch:
        trials_file, answers_file, log = (Path(scratch, name) for name in ("trials", "answers", "log"))
        write_requests(trials_file, trials)
        script = Path(__file__).with_name("replay.py")
        command: list[str | Path] = [
            sys.executable,
            "-P",
            script,
            version,
            answers_file,
            version / WARMUP,
            trials_file,
        ]
        with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as child:
            try:
                expected = [_expected(translator, request) for request in requests]
                child.wait()
            finally:
                child.kill()  # if the export was cancelled
        if child.returncode:
            last_words = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise FailedCheck(f"a fresh process could not load and run it ({last_words or child.returncode})")
        answers = json.loads(answers_file.read_bytes())

    for request, wanted, answer in zip(requests, expected, answers, strict=True):
        _compare(request, wanted, answer)
    rows = sum(len(request.inputs["text"]) for request in requests)
    return [
        f"A process without tf_mumt loaded it in a session and replayed {len(warmup)} warm-up requests.",
        f"It gave the console's text and scores on all {rows:,} rows, through every signature.",
    ]


def _expected(translator: Translator, request: Request) -> list[tuple[str | None, float]]:
    """Each row's translation, if the signature gives one, and score."""
    answers: dict[int, tuple[str | None, float]] = {}
    for to in translator.targets:
        rows = [row for row, tag in enumerate(request.inputs["target_language"]) if tag == to]
        texts = [request.inputs["text"][row] for row in rows]
        if request.signature == "score":
            scores = translator.score(texts, [request.inputs["translation"][row] for row in rows], to)
            answers.update((row, (None, score)) for row, score in zip(rows, scores, strict=True))
        else:
            found = translator.alternatives(
                texts, to, 1, 1 if request.signature == "greedy" else DEFAULT_BEAM
            )
            answers.update((row, best) for row, (best,) in zip(rows, found, strict=True))
    return [answers[row] for row in range(len(answers))]


def _compare(request: Request, wanted: list[tuple[str | None, float]], answer: dict[str, Any]) -> None:
    texts, scores = zip(*wanted, strict=True)
    agrees = np.isclose(answer["score"], scores, atol=1e-3)
    if request.signature != "score":
        agrees &= [ours == its for ours, its in zip(texts, answer["translation"], strict=True)]
    if not agrees.all():
        text = request.inputs["text"][agrees.argmin()]
        raise FailedCheck(f"{request.signature} differs from the console on {text[:80]!r}")
