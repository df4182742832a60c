"""What makes a run an improved one: the corrections that it was started with, and the steps that are done."""

import hashlib
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from tf_mumt.errors import ModelError
from tf_mumt.files.atomic import write_text
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.translation_memory import Correction

IMPROVEMENT_FORMAT = 1


class Record(BaseModel):
    format: int = IMPROVEMENT_FORMAT
    fingerprint: str
    has_phrases: bool = False  # adapted
    phrase_losses: list[tuple[str, str, float]] = []  # a direction, and its BLEU on the old text
    finished: bool = False

    @classmethod
    def of(cls, old: RunFolder, corrections: Sequence[Correction]) -> "Record":
        created = old.read_json(old.marker).get("created")
        return cls(fingerprint=hashlib.sha256(ascii((created, corrections)).encode()).hexdigest()[:32])

    @classmethod
    def read(cls, run: RunFolder) -> "Record":
        path, stored = run.improvement, run.read_json(run.improvement)
        if isinstance(version := stored.get("format"), int) and version > IMPROVEMENT_FORMAT:
            raise ModelError(
                f"{path} has format {version}, from a later tf-mumt. Upgrade to open it.", file=path
            )
        try:
            return cls.model_validate(stored)
        except ValidationError:
            raise ModelError(f"{path} is damaged. Improve again, with another --run.", file=path) from None

    def write(self, run: RunFolder) -> None:
        write_text(run.improvement, self.model_dump_json(indent=1) + "\n")
