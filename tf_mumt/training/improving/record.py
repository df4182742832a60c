"""What makes a run an improved one: the corrections that it was started with, and whether it has learnt them."""

import hashlib
from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from tf_mumt.errors import ModelError, refuse_later_format
from tf_mumt.files.atomic import write_text
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.migrate.improvement import upgraded_improvement
from tf_mumt.runs.translation_memory import Correction

IMPROVEMENT_FORMAT = 2


class Record(BaseModel):
    format: int = IMPROVEMENT_FORMAT
    fingerprint: str
    finished: bool = False

    @classmethod
    def of(cls, old: RunFolder, corrections: Sequence[Correction]) -> "Record":
        created = old.read_json(old.marker).get("created")
        return cls(fingerprint=hashlib.sha256(ascii((created, corrections)).encode()).hexdigest()[:32])

    @classmethod
    def read(cls, run: RunFolder) -> "Record":
        path, stored = run.improvement, run.read_json(run.improvement)
        try:
            refuse_later_format(path, stored["format"], IMPROVEMENT_FORMAT)
            return cls.model_validate(upgraded_improvement(stored) | {"format": IMPROVEMENT_FORMAT})
        except (KeyError, TypeError, ValidationError):
            raise ModelError(f"{path} is damaged. Improve again, with another --run.", file=path) from None

    def write(self, run: RunFolder) -> None:
        write_text(run.improvement, self.model_dump_json(indent=1) + "\n")
