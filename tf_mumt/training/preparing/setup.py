"""The chief's work before the first update: check the corpora, then prepare a run or pick one up."""

import shutil
from dataclasses import replace
from pathlib import Path

from tf_mumt.config.settings import Config
from tf_mumt.data.inspection import Inspection, inspect_corpora
from tf_mumt.errors import ConfigError, ModelError
from tf_mumt.files.atomic import PARTIAL, write_json
from tf_mumt.files.outputs import restrict
from tf_mumt.runs.checkpoints import (
    VOCABULARY_MASK,
    DamagedCheckpoint,
    best_checkpoint,
    chosen_checkpoint,
    newest_first,
    read_checkpoint,
)
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.keras_file import is_keras_file
from tf_mumt.runs.settings import read_config, write_config
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.training.batches.prepared import is_whole
from tf_mumt.training.preparing.digests import (
    Digests,
    changed_files,
    digest_corpora,
    read_digests,
    write_digests,
)
from tf_mumt.training.preparing.held_out import Seen
from tf_mumt.training.preparing.inheritance import Parent
from tf_mumt.training.preparing.pipeline import prepare
from tf_mumt.training.preparing.resuming import NEW_RUN, CheckedText, check_resuming
from tf_mumt.training.preparing.seen import seen_before
from tf_mumt.training.preparing.sizing import (
    FIXED_FOR_A_RUN,
    counts_every_language,
    differences,
    with_parts,
    with_sizes_of,
)
from tf_mumt.training.reporting.journal import Journal


def has_trained(run: RunFolder) -> bool:
    return any(run.checkpoints.glob("*.npz"))


def has_only_phrases(run: RunFolder) -> bool:
    """Whether it has finished, with no network."""
    return run.phrases.exists() and is_whole(run) and not read_config(run).train.stages


def accept(run: RunFolder, config: Config) -> tuple[Config, CheckedText]:
    """Refuses whatever does not fit, and changes nothing in the run."""
    if has_trained(run):
        return check_resuming(run, config)
    if has_only_phrases(run) and not config.train.stages:  # with stages, it is prepared again for a network
        return config, CheckedText(check_resuming(run, config)[1].digests)
    if config.train.start_from and not config.train.stages:
        raise ConfigError(
            "train.start_from passes on a network, and this run has none. Leave it out.", "train.start_from"
        )
    if config.train.start_from:
        config = Parent(config.train.start_from).fitted(config)
    config, digests = with_parts(config), digest_corpora(config)
    if _is_prepared_for(run, config, digests):
        return config, CheckedText(digests)
    inspection = inspect_corpora(config)
    _refuse_stages_with_no_data(config, inspection)
    return config, CheckedText(digests, inspection)


def set_up(run: RunFolder, config: Config, text: CheckedText, journal: Journal) -> None:
    for leftover in [*run.path.glob(f".*{PARTIAL}"), *run.path.glob(f"*/.*{PARTIAL}")]:
        leftover.unlink(missing_ok=True)
    if text.warning:
        journal.warn(text.warning)
    _set_damaged_checkpoints_aside(run, journal)
    if (inspection := text.inspection) is None:
        return
    if not has_trained(run):  # first, so that no new config ever describes old arrays
        shutil.rmtree(run.encoded, ignore_errors=True)
    restrict(run.path, [Path(each.file) for files in text.digests.values() for each in files])
    journal.show(inspection.describe())
    for warning in inspection.warnings:
        journal.log("warning", warning)
    write_json(run.report, inspection.to_json())
    seen = seen_before(config)
    inspection = _without_seen_validation(inspection, seen, journal)
    write_json(
        run.validation, {":".join(languages): rows for languages, rows in inspection.validation.items()}
    )
    write_digests(run, text.digests)
    write_config(run, config)
    if not has_trained(run):
        _prepare_afresh(run, config, inspection, seen, journal)
    elif not is_whole(run):
        _encode_again(run, config, inspection, seen, journal)


def _without_seen_validation(inspection: Inspection, seen: Seen, journal: Journal) -> Inspection:
    validation = {}
    for direction, rows in inspection.validation.items():
        if fresh := [row for row in rows if not all(map(seen, direction, row))]:
            validation[direction] = fresh
        if len(fresh) < len(rows):
            journal.warn(
                f"{len(rows) - len(fresh):,} of the {len(rows):,} validation pairs of {':'.join(direction)} are "
                "left out, since the run in train.start_from has trained on them."
            )
    return replace(inspection, validation=validation)


def _prepare_afresh(
    run: RunFolder, config: Config, inspection: Inspection, seen: Seen, journal: Journal
) -> None:
    for outdated in (run.phrases, run.engines, run.held_out, run.lexicon, run.rankings):
        outdated.unlink(missing_ok=True)
    parent = Parent(config.train.start_from) if config.train.start_from else None
    if config.train.start_from and RunFolder(config.train.start_from).phrases.exists():
        journal.warn(
            "train.start_from passes on the network alone. The phrases are learnt from this config's text, so "
            "keep the earlier corpora in it."
        )
    if config.train.start_from and is_keras_file(config.train.start_from):
        journal.warn(
            "A .keras file does not say what it has trained on. If that was this text, the held-out scores flatter "
            "the network, so give data.validation that it has not seen."
        )
    if config.model.lexicon_bias and not counts_every_language(config):
        journal.warn(
            "With model.lexicon_bias, the network writes little but what its lexicon offers, and these stages count "
            "that from real pairs alone. If a language has none, give a stage the `lexicon` objective."
        )
    prepare(run, config, inspection, seen, journal, parent.vocabulary_for(config) if parent else None)


def _encode_again(
    run: RunFolder, config: Config, inspection: Inspection, seen: Seen, journal: Journal
) -> None:
    vocabulary, mask = Vocabulary.load(run.vocabulary), chosen_checkpoint(run).arrays[VOCABULARY_MASK]
    journal.warn(
        f"{run.encoded} is missing or damaged, so it is made again, which takes as long as preparing did. "
        "The weights, the vocabulary and the phrase tables stay as they are."
    )
    shutil.rmtree(run.encoded, ignore_errors=True)
    prepare(run, config, inspection, seen, journal, vocabulary, mask)


def _is_prepared_for(run: RunFolder, config: Config, digests: Digests) -> bool:
    then = read_digests(run)
    if (
        then is None
        or then.keys() != digests.keys()
        or any(changed_files(then, digests))
        or not is_whole(run)
    ):
        return False
    stored = read_config(run)
    fixed = (
        *FIXED_FOR_A_RUN,
        "data.",
        "directions",
        "train.start_from",
        "train.aligned_embeddings",
        "train.mining_rounds",
        "train.phrase_words",
    )
    return not differences(with_sizes_of(config, stored), stored, fixed)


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
