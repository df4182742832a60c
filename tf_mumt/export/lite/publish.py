"""From a run to a checked lite file."""

import json
import shlex
import zipfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from tf_mumt.export.card import card_markdown, card_warnings, model_card
from tf_mumt.export.contents import Contents
from tf_mumt.export.lite.network import in_int8
from tf_mumt.export.result import Export, FailedCheck
from tf_mumt.files.archive import write_arrays
from tf_mumt.files.outputs import Outputs, file_mode_from
from tf_mumt.languages import Direction
from tf_mumt.results import AUTO
from tf_mumt.runs.engines import engines_record
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.own_files import own_files
from tf_mumt.runs.phrases import write_phrases
from tf_mumt.smt.pruning import pruned
from tf_mumt.text.spans import protect_row
from tf_mumt.translation.backends.lite.file import LITE_FORMAT, NETWORK, PHRASES, RECORD, RUN, LiteFile
from tf_mumt.translation.backends.protocol import Guide, Network
from tf_mumt.translation.engines import keras_network
from tf_mumt.translation.limits import DEFAULT_BEAM

CALIBRATION_LINES = 128  # over all languages
TRIAL_LINES = 32
# Of the mean change that int8 makes to a translation's log-probability a piece.
NOTABLE_CHANGE, INTOLERABLE_CHANGE = 0.05, 0.5


def export_lite(
    run: RunFolder,
    out: Path,
    engine: str = AUTO,
    with_corrections: bool = False,
    directions: Sequence[Direction] = (),
) -> Export:
    contents = Contents.of_run(run, engine, with_corrections, directions, scoring=False)
    lines = _sample_lines(run)
    card = model_card(run, contents) | {"format": LITE_FORMAT}
    card["made_with"] = {package: version(package) for package in ("tf-mumt", "onnxruntime")}
    files = {run.vocabulary.name: run.vocabulary.read_bytes()}
    if not contents.phrases and run.lexicon.is_file():  # for warnings, in the tables' place
        files[run.lexicon.name] = run.lexicon.read_bytes()
    files[run.engines.name] = json.dumps(engines_record(contents.choice)).encode()
    if contents.memory:
        files[run.translation_memory.name] = contents.memory.as_text().encode()
    record = {
        "format": LITE_FORMAT,
        "config": contents.config.model_dump(mode="json", include={"languages", "model"}),
        "directions": contents.directions,
        "files": list(files),
        "network": contents.model is not None,
        "phrases": contents.phrases is not None,
    }

    out.parent.mkdir(parents=True, exist_ok=True)
    backups: list[str] = []
    with Outputs(own_files(run), backups.append).open(out, file_mode_from([run.path])) as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(RECORD, json.dumps(record))
            archive.writestr("model_card.json", json.dumps(card, indent=1))
            archive.writestr("model_card.md", card_markdown(card, None))
            for name, content in files.items():
                archive.writestr(RUN + name, content, zipfile.ZIP_DEFLATED)
            if contents.model:
                arrays = in_int8(contents.model, contents.vocabulary, lines)
                write_arrays(archive, {NETWORK + name: array for name, array in arrays.items()})
            if contents.phrases:
                write_phrases(pruned(contents.phrases), archive, PHRASES)
        file.flush()
        checks, warnings = [f"It has {file.tell() / 1e6:,.1f} MB."], card_warnings(card)
        checks += contents.disclosures()
        if contents.model and lines:
            change = _change_in_scores(LiteFile(Path(f"/dev/fd/{file.fileno()}")), contents, lines)
            report = f"int8 changes the network's log-probability of a piece by {change:.3f}"
            if not change <= INTOLERABLE_CHANGE:
                raise FailedCheck(report)
            checks.append(f"On the run's sample sentences, {report}.")
            if change > NOTABLE_CHANGE:
                warnings.append(
                    "int8 fits this network poorly. Compare the file and the run with `mumt evaluate`."
                )
    path = shlex.quote(str(out))
    commands = [f"mumt translate {path} --to {contents.targets[-1]}", f"mumt serve {path}"]
    return Export(out, checks, warnings + backups, commands, contents.engine)


def _sample_lines(run: RunFolder) -> list[str]:
    """Real sentences, the languages in turn. They are not stored in the file."""
    samples: dict[str, Any] = run.read_json(run.samples) if run.samples.exists() else {}
    ranked = sorted((rank, text) for texts in samples.values() for rank, text in enumerate(texts))
    return [protect_row((text,))[0] for _, text in ranked[:CALIBRATION_LINES]]


def _change_in_scores(lite: LiteFile, contents: Contents, lines: list[str]) -> float:
    """The file translates into every target, and both networks score what it wrote."""
    assert contents.model is not None
    networks = lite.network(), keras_network(contents.model, contents.vocabulary, contents.config)
    room, changes = contents.config.model.max_length // 2, []
    lines = contents.vocabulary.decode(
        [ids[:room] for ids in contents.vocabulary.encode(lines[:TRIAL_LINES])]
    )
    for language in map(contents.config.languages.index, contents.targets):
        written = [found[0].text for found in networks[0].search(lines, language, 1, 1, TRIAL_LINES)]
        ours, theirs = (each.score(lines, written, language, TRIAL_LINES) for each in networks)
        changes.append(np.subtract(ours, theirs))
        _try_beams(networks[0], lines[0], written[0], language, bool(contents.config.model.lexicon_bias))
    return float(np.abs(changes).mean())


def _try_beams(network: Network, line: str, written: str, language: int, is_guided: bool) -> None:
    found = network.search([line], language, 1, DEFAULT_BEAM, 1)
    if is_guided:
        found += network.guided([line], [Guide([written], [1.0], [0.1] * 4)], language, DEFAULT_BEAM, 1)
    if not all(row and np.isfinite(row[0].log_score) for row in found):
        raise FailedCheck(f"its beam search finds no translation of {line[:80]!r}")
