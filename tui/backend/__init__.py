"""The app's one door to tf_mumt. Nothing behind it imports TensorFlow."""

from importlib.util import find_spec
from pathlib import Path

from tf_mumt.config.data import FILE_OPTIONS, TEXT_PARTS
from tf_mumt.config.loading import recipe_names
from tf_mumt.config.train import DEFAULT_MINUTES, IMPROVING_MINUTES, OBJECTIVES
from tf_mumt.data.guessing.entries import data_settings, entries, guesses_of
from tf_mumt.data.guessing.folders import MOST_FILES, Guess, guess_file, guess_folder
from tf_mumt.data.readers.formats import TITLES as FORMAT_TITLES
from tf_mumt.documents.opening import FORMATS
from tf_mumt.documents.verses import parse_reference
from tf_mumt.errors import ConfigError, MumtError
from tf_mumt.export.kinds import FORMAT_NAMES, KERAS, LITE, SAVED_MODEL, format_of
from tf_mumt.export.saved_model.versions import DEFAULT_EXPORTS
from tf_mumt.files.atomic import write_text
from tf_mumt.files.outputs import Outputs, file_mode_from
from tf_mumt.languages import canonical, is_tag
from tf_mumt.printable import printable, printable_lines
from tf_mumt.results import ENGINES
from tf_mumt.review.sheets.reading import read_sheet
from tf_mumt.review.sheets.sheet import Row
from tf_mumt.review.sheets.writing import sheet_bytes, write_sheet
from tf_mumt.runs.answers import WORKER, Progress, as_mumt_error, refusal, request_for, result_of, silent_end
from tf_mumt.runs.deleting import check_deletable, delete_run
from tf_mumt.runs.events import (
    LARGEST,
    DirectionScores,
    EvaluationEvent,
    Event,
    EventReader,
    LogEvent,
    ProgressEvent,
    SampleEvent,
)
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.keras_file import is_keras_file
from tf_mumt.runs.launch import Launch, launch_demo, launch_detached, launch_improvement
from tf_mumt.runs.listing import RunListing, RunSummary, duration, summarize
from tf_mumt.runs.rankings import Ranking
from tf_mumt.runs.stopping import request_stop
from tf_mumt.translation.limits import DEFAULT_BEAM
from tf_mumt.translation.model_folder import LITE_SUFFIX, find_model
from tui.backend.models import (
    LexiconEntry,
    best_step,
    cause_of_end,
    config_of,
    config_text,
    exports,
    is_run,
    lexicon_of,
    rankings_of,
    samples_of,
)
from tui.backend.settings import (
    Settings,
    budget_of,
    config_yaml,
    default_setting,
    file_options,
    options_text,
    recipe_settings,
    settings_of,
)


def error_text(error: MumtError | OSError) -> str:
    return str(as_mumt_error(error))


def can_train() -> bool:
    """Not in the lite install."""
    return find_spec("tensorflow") is not None


def is_document(path: Path) -> bool:
    return path.suffix.lower() in FORMATS
