"""The formats of an export, by name and by a file's ending."""

import os
from pathlib import Path

from tf_mumt.runs.keras_file import KERAS_SUFFIX
from tf_mumt.translation.model_folder import LITE_SUFFIX

SAVED_MODEL, LITE, KERAS = FORMATS = ("saved-model", "lite", "keras")
FORMAT_NAMES = {SAVED_MODEL: "SavedModel", LITE: "lite file", KERAS: "Keras file"}
SUFFIXES = {LITE: LITE_SUFFIX, KERAS: KERAS_SUFFIX}


def format_of(out: Path | None) -> str:
    suffix = out.suffix.lower() if out and not os.path.isdir(out) else ""  # noqa: PTH112 (never raises)
    return next((kind for kind, own in SUFFIXES.items() if own == suffix), SAVED_MODEL)
