"""Whether a run that has trained can go on with a config. It goes on with its own encoded text."""

from typing import NamedTuple

from tf_mumt.config.settings import Config
from tf_mumt.data.inspection import Inspection, inspect_corpora
from tf_mumt.errors import CorpusError
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.migrate.corpora import certain_changes, reads_the_same
from tf_mumt.runs.settings import read_config
from tf_mumt.training.batches.prepared import is_whole
from tf_mumt.training.preparing.digests import Digests, changed_files, digest_corpora, read_digests
from tf_mumt.training.preparing.inheritance import with_model_of
from tf_mumt.training.preparing.sizing import FIXED_FOR_A_RUN, differences, refuse_differences, with_sizes_of

NEW_RUN = "Start a new run with another --run; train.start_from lets it begin from this one's weights."
OWN_TEXT = "The run goes on with the training and validation text that it has stored."
VALIDATION = "data.validation."


class CheckedText(NamedTuple):
    digests: Digests
    inspection: Inspection | None = None  # only where the run lacks something that the files give
    warning: str | None = None


def check_resuming(run: RunFolder, config: Config) -> tuple[Config, CheckedText]:
    stored = read_config(run)
    config = with_sizes_of(with_model_of(config, stored), stored)
    refuse_differences(differences(config, stored, FIXED_FOR_A_RUN), f"{run.path} as it was started", NEW_RUN)
    then, now = read_digests(run), digest_corpora(config)
    if then is None:
        return config, _checked_by_report(run, config, now)
    changes = list(changed_files(then, now))
    _refuse(run, [change for setting, change in changes if not setting.startswith(VALIDATION)])
    if changes or differences(config, stored, (VALIDATION,)):
        return config, CheckedText(now, _with_other_validation(run, config))
    if not is_whole(run):
        return config, CheckedText(now, _for_encoding_again(run, config))
    gone = [setting.removesuffix(".path") for setting in then if setting not in now]
    return config, CheckedText(
        now, None, f"No file is found for {', '.join(gone)}. {OWN_TEXT}" if gone else None
    )


def _checked_by_report(run: RunFolder, config: Config, digests: Digests) -> CheckedText:
    """For a run with no digests. It gets them if the files still give the text that it was started with."""
    doubt = "The run has no digests of its corpora, and"
    try:
        inspection = _for_encoding_again(run, config) if not is_whole(run) else inspect_corpora(config)
    except CorpusError as error:
        if not is_whole(run):
            raise
        return CheckedText(digests, None, f"{doubt} they cannot be read to compare them: {error} {OWN_TEXT}")
    then, now = run.read_json(run.report) if run.report.exists() else {}, inspection.to_json()
    if reads_the_same(then, now):
        return CheckedText(digests, inspection)
    _refuse(run, certain_changes(then, now, config.data))
    doubt += (
        " they give other text than at its start: they were edited, or this version reads them otherwise."
    )
    if is_whole(run):
        return CheckedText(digests, None, f"{doubt} {OWN_TEXT}")
    return CheckedText(digests, inspection, doubt)


def _for_encoding_again(run: RunFolder, config: Config) -> Inspection:
    try:
        return inspect_corpora(config)
    except CorpusError as error:
        error.args = (f"{run.encoded} is missing or damaged, and only the corpora can restore it. {error}",)
        raise


def _with_other_validation(run: RunFolder, config: Config) -> Inspection:
    inspection = inspect_corpora(config)
    overlap = any("validation_overlap" in corpus.dropped for corpus in inspection.corpora)
    if overlap and not reads_the_same(run.read_json(run.report), inspection.to_json()):
        raise CorpusError(
            f"The new validation text has lines of the text that {run.path} has trained on, so its scores would "
            f"flatter it. `mumt check` shows where they are. Take them out, or else: {NEW_RUN}",
            setting="data.validation",
        )
    return inspection


def _refuse(run: RunFolder, changes: list[str]) -> None:
    if changes:
        more = f"; and {len(changes) - 4:,} more" if len(changes) > 4 else ""
        raise CorpusError(
            f"The text has changed since {run.path} was started: {'; '.join(changes[:4])}{more}. {NEW_RUN}"
        )
