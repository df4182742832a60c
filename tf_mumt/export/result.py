"""How an export of any format ends."""

from pathlib import Path
from typing import NamedTuple

from tf_mumt.errors import MumtError


class Export(NamedTuple):
    path: Path
    checks: list[str]
    warnings: list[str]  # about the model's health
    commands: list[str]
    engine: str  # auto only if the directions differ in it


class FailedCheck(MumtError):
    exit_code = 1

    def __init__(self, fault: str) -> None:
        super().__init__(f"The export failed its check, so nothing was published: {fault}.")
