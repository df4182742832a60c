"""What the screens show of a run's folder, and the exports to be found."""

import os
import shlex
from pathlib import Path

from tf_mumt.errors import MumtError
from tf_mumt.export.saved_model.versions import DEFAULT_EXPORTS
from tf_mumt.printable import printable
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.launch import last_output
from tf_mumt.runs.listing import RunSummary, summarize
from tf_mumt.runs.rankings import Ranking, read_rankings
from tf_mumt.translation.model_folder import CARD, LITE_SUFFIX

LONGEST_CONFIG_SHOWN = 50_000  # bytes
LexiconEntry = tuple[str, str, str, str, float]  # two languages, two words, a score


def is_run(path: Path | str) -> bool:
    return bool(path) and os.path.isdir(path) and RunFolder(Path(path)).exists()  # noqa: PTH112 (never raises)


def best_step(model: Path) -> int | None:
    """0 while a run has only its phrase-based translator. None before that, and for an export."""
    if not is_run(model):
        return None
    return summarize(model).status.best_step or (0 if RunFolder(model).phrases.exists() else None)


def cause_of_end(run: RunSummary) -> str:
    if run.state != "dead":
        return run.damage or run.status.reason or ""
    try:
        last_line = last_output(RunFolder(run.path)).rpartition("\n")[2]
    except OSError:
        last_line = ""
    return "Its trainer vanished without saving. Resume it to go on." + (
        last_line and f" Last words: {last_line}"
    )


def config_of(run: RunSummary) -> Path:
    """A trainer saves its config only once it has checked the text."""
    config = RunFolder(run.path).config
    if config.exists():
        return config
    if run.state == "running":
        raise MumtError(f"{run.name} is still checking its text. Try again when it has saved its config.")
    raise MumtError(
        f"{run.name} ended before it saved its config. Start it again with "
        f"`mumt train CONFIG --run {shlex.quote(str(run.path))} --detach`. "
        f"The form saves each CONFIG in {run.path.parent}, under its run's name."
    )


def config_text(run: RunFolder) -> str:
    try:
        with run.config.open("rb") as file:
            text = file.read(LONGEST_CONFIG_SHOWN).decode(errors="replace")
    except OSError as error:
        return f"# {run.config.name}: {error.strerror}."
    return "\n".join(map(printable, text.splitlines()))


def lexicon_of(run: RunFolder) -> list[LexiconEntry]:
    """Without its header, and any row that is damaged."""
    try:
        lines = run.lexicon.read_bytes().decode(errors="replace").split("\n")
    except OSError:
        return []
    entries = []
    for line in lines:
        try:
            source_language, target_language, source, target, score = line.split("\t")
            entries.append((source_language, target_language, source, target, float(score)))
        except ValueError:
            continue
    return entries


def rankings_of(run: RunFolder) -> list[Ranking]:
    try:
        return read_rankings(run)
    except (MumtError, OSError):
        return []


def samples_of(model: Path, language: str) -> list[str]:
    """Sentences of a run's own text. An export has none."""
    run = RunFolder(model)
    try:
        samples = run.read_json(run.samples).get(language)
    except (MumtError, OSError):
        return []
    return [text for text in samples if isinstance(text, str)] if isinstance(samples, list) else []


def exports() -> list[Path]:
    """Lite files are also sought in the working folder, where one that was handed over is likely to be."""
    lite = [path for folder in (DEFAULT_EXPORTS, Path()) for path in folder.glob(f"*{LITE_SUFFIX}")]
    return sorted({*lite, *(card.parents[2] for card in DEFAULT_EXPORTS.glob(f"*/[0-9]*/{CARD}"))})
