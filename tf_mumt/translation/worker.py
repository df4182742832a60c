"""The app's lasting translation process: `python -m tf_mumt.translation.worker`.

Each line of stdin is a JSON request, {"call": NAME, ...arguments}, for a method of `Session`. Each gets one
line on stdout, in order: an answer, as `runs.answers` defines it. The process ends with its stdin.
"""

import json
import sys
from typing import Any

from tf_mumt.errors import MumtError
from tf_mumt.results import AUTO
from tf_mumt.runs.answers import explained, refusal, take_stdout
from tf_mumt.translation.translator import Translator

CALLS = ("load", "identify", "translate", "draft", "alternatives", "alignment")


class Session:
    def __init__(self) -> None:
        self._model: str | None = None
        self._loaded: Translator | None = None

    def load(self, model: str) -> list[str]:
        """Read the model afresh, since a run may have moved on, and give its languages."""
        self._model = None
        return list(self._translator(model).languages)

    def identify(self, model: str, text: str) -> str | None:
        """None where the model cannot tell."""
        translator = self._translator(model)
        try:
            (found,) = translator.identify([text])
        except MumtError:
            return None
        return found.language if found else None

    def translate(self, model: str, texts: list[str], to: str, **options: Any) -> list[str]:
        return self._translator(model).translate(texts, to, **options)

    def draft(self, model: str, text: str, to: str, **options: Any) -> dict[str, Any]:
        (draft,) = self._translator(model).drafts([text], to, **options)
        return {
            "text": draft.text,
            "confidence": draft.confidence,
            "warnings": list(map(str, draft.warnings)),
        }

    def alternatives(self, model: str, text: str, to: str, **options: Any) -> list[tuple[str, float]]:
        (found,) = self._translator(model).alternatives([text], to, **options)
        return [(hypothesis.text, float(hypothesis.score)) for hypothesis in found]

    def alignment(
        self, model: str, text: str, translation: str, to: str, engine: str = AUTO, source: str | None = None
    ) -> dict[str, Any] | None:
        found = self._translator(model).alignment(
            text, translation, to, engine=engine, source_language=source
        )
        if found is None:
            return None
        return {
            "source_words": list(found.source_words),
            "target_words": list(found.target_words),
            "weights": [[float(weight) for weight in row] for row in found.weights],
        }

    def _translator(self, model: str) -> Translator:
        if self._loaded is None or model != self._model:
            self._loaded = None  # frees the old weights first
            self._loaded, self._model = Translator.load(model, keep_ops_whole=True), model
        return self._loaded


def answer(session: Session, line: bytes) -> dict[str, Any]:
    try:
        arguments = json.loads(line)
        call = arguments.pop("call")
        if call not in CALLS:
            raise MumtError(f"Unknown call {call!r}. The calls are: {', '.join(CALLS)}.")
        return {"result": getattr(session, call)(**arguments)}
    except Exception as error:  # one bad request must not cost the loaded model
        return refusal(explained(error) or MumtError(f"{type(error).__name__}: {error}"))


def main() -> None:
    answers = take_stdout()
    session = Session()
    for line in sys.stdin.buffer:
        print(json.dumps(answer(session, line)), file=answers, flush=True)


if __name__ == "__main__":
    main()
