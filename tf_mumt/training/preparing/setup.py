"""The chief's work before the first update: check the corpora, then prepare a run or pick one up."""

import shutil
from typing import Any

from tf_mumt.config.loading import dump_config, load_config
from tf_mumt.config.settings import Config
from tf_mumt.data.inspection import Inspection, inspect_corpora
from tf_mumt.errors import ConfigError, CorpusError, ModelError
from tf_mumt.files.atomic import PARTIAL, write_json, write_text
from tf_mumt.runs.checkpoints import (
    DamagedCheckpoint,
    best_checkpoint,
    chosen_checkpoint,
    newest_first,
    read_checkpoint,
)
from tf_mumt.runs.folder import RUN_FORMAT, RunFolder
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import is_whole, manifest_path
from tf_mumt.training.preparing.inheritance import Parent, with_model_of
from tf_mumt.training.preparing.pipeline import fingerprints, prepare
from tf_mumt.training.preparing.sizing import (
    FIXED_FOR_A_RUN,
    as_launched,
    differences,
    refuse_differences,
    trained_config,
)
from tf_mumt.training.reporting.journal import Journal

NEW_RUN = "Start a new run with another --run; train.start_from lets it begin from this one's weights."


def has_trained(run: RunFolder) -> bool:
    return any(run.checkpoints.glob("*.npz"))


def accept(run: RunFolder, config: Config) -> tuple[Config, Inspection]:
    """Refuses whatever does not fit, and changes nothing in the run."""
    resuming = has_trained(run)
    if resuming:
        stored = trained_config(run)
        config = as_launched(with_model_of(config, stored) if config.train.start_from else config, stored)
        refuse_differences(
            differences(config, stored, FIXED_FOR_A_RUN), f"{run.path} as it was started", NEW_RUN
        )
    elif config.train.start_from:
        config = Parent(RunFolder.open(config.train.start_from)).fitted(config)
    inspection = inspect_corpora(config, run.format if resuming else RUN_FORMAT)
    _refuse_stages_with_no_data(config, inspection)
    if resuming:
        _refuse_changed_corpora(run, inspection)
    return config, inspection


def set_up(run: RunFolder, config: Config, inspection: Inspection, journal: Journal) -> None:
    for leftover in [*run.path.glob(f".*{PARTIAL}"), *run.path.glob(f"*/.*{PARTIAL}")]:
        leftover.unlink(missing_ok=True)
    journal.show(inspection.describe())
    for warning in inspection.warnings:
        journal.log("warning", warning)
    write_json(run.report, inspection.to_json())
    write_json(
        run.validation, {":".join(languages): rows for languages, rows in inspection.validation.items()}
    )
    if has_trained(run):
        _set_damaged_checkpoints_aside(run, journal)
        if not is_whole(run):
            _encode_again(run, config, inspection, journal)
    elif not _is_prepared_for(run, config, inspection):
        shutil.rmtree(
            run.encoded, ignore_errors=True
        )  # first, so that no new config ever describes old arrays
        for outdated in (run.phrases, run.engines, run.held_out, run.lexicon):
            outdated.unlink(missing_ok=True)
        run.mark_current_format()
        save_config(run, config)
        parent = Parent(RunFolder.open(config.train.start_from)) if config.train.start_from else None
        if config.train.start_from and RunFolder(config.train.start_from).phrases.exists():
            journal.warn(
                "train.start_from passes on the network alone. The phrases are learnt from this config's text, so "
                "keep the earlier corpora in it."
            )
        prepare(run, config, inspection, journal, parent.vocabulary_for(config) if parent else None)


def save_config(run: RunFolder, config: Config) -> None:
    write_text(run.config, dump_config(config))


def _encode_again(run: RunFolder, config: Config, inspection: Inspection, journal: Journal) -> None:
    vocabulary, mask = Vocabulary.load(run.vocabulary), chosen_checkpoint(run).arrays["writable"]
    journal.warn(
        f"{run.encoded} is missing or damaged, so it is made again, which takes as long as preparing did. "
        "The weights, the vocabulary and the phrase tables stay as they are."
    )
    shutil.rmtree(run.encoded, ignore_errors=True)
    prepare(run, config, inspection, journal, vocabulary, mask)


def _is_prepared_for(run: RunFolder, config: Config, inspection: Inspection) -> bool:
    if not is_whole(run) or run.format != RUN_FORMAT:
        return False
    stored = load_config(run.config)
    same_text = run.read_json(manifest_path(run))["fingerprints"] == fingerprints(inspection)
    fixed = (
        *FIXED_FOR_A_RUN,
        "directions",
        "train.start_from",
        "train.aligned_embeddings",
        "train.mining_rounds",
        "train.phrase_words",
    )
    return same_text and not differences(as_launched(config, stored), stored, fixed)


def _refuse_stages_with_no_data(config: Config, inspection: Inspection) -> None:
    lacking = set() if inspection.parallel else {"supervised", "cross_translation"}
    if inspection.synthetic:
        lacking.discard("supervised")
    if not (inspection.monolingual or inspection.parallel):
        lacking |= {"back_translation", "mass"}
    if len(config.languages) < 3:
        lacking.add("cross_translation")
    for stage in config.train.stages:
        if all(name in lacking for name, weight in stage.objectives.items() if weight):
            raise ConfigError(
                f"Stage {stage.name!r} of train.stages has nothing to learn from: supervised needs "
                "data.parallel, cross_translation needs real pairs and a third language, and the rest need real text.",
                "train.stages",
            )


def _refuse_changed_corpora(run: RunFolder, inspection: Inspection) -> None:
    try:
        old, new = run.read_json(manifest_path(run))["fingerprints"], fingerprints(inspection)
    except ModelError:  # the last launch's report knows the corpora too, though not the word lists
        old, new = map(_reported_fingerprints, (run.read_json(run.report), inspection.to_json()))
    files = {corpus.name: ", ".join(map(str, corpus.files[:4])) for corpus in inspection.corpora}
    changes = [
        f"{name} is gone from the config"
        if name not in new
        else f"{name} ({files.get(name, 'data.dictionaries')}) had "
        f"{old.get(name, {'lines': 0})['lines']:,} usable lines and now has "
        + (
            "other ones"
            if old.get(name, {}).get("lines") == new[name]["lines"]
            else f"{new[name]['lines']:,}"
        )
        for name in sorted(old.keys() | new.keys())
        if old.get(name) != new.get(name)
    ]
    if changes:
        raise CorpusError(
            f"The text has changed since {run.path} was started: {'; '.join(changes)}. {NEW_RUN}"
        )


def _reported_fingerprints(report: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        name: {"hash": corpus["fingerprint"], "lines": corpus["kept"]}
        for kind in ("monolingual", "parallel", "synthetic")
        for name, corpus in report.get(kind, {}).items()
    }


def _set_damaged_checkpoints_aside(run: RunFolder, journal: Journal) -> None:
    damaged = {}
    for path in newest_first(run):
        try:
            read_checkpoint(path)
            break
        except DamagedCheckpoint as error:
            damaged[path] = f"{error} Going back to the checkpoint before it."
    else:
        if damaged:
            raise ModelError(
                f"Every checkpoint in {run.checkpoints} is damaged, so it cannot resume. {NEW_RUN}"
            )
    if best_checkpoint(run).exists():
        try:
            read_checkpoint(best_checkpoint(run))
        except DamagedCheckpoint as error:
            damaged[best_checkpoint(run)] = f"{error} The next evaluation will replace it."
    for path, warning in damaged.items():
        journal.warn(warning)
        path.replace(path.with_suffix(".damaged"))
