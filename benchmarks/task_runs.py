"""A real task's run with default settings and no validation pairs, and what its engines write."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from commands import measured, train_words, write_config
from tasks import TASKS, Direction

from tf_mumt import Translator
from tf_mumt.evaluation.scores import score
from tf_mumt.evaluation.significance import paired_bootstrap
from tf_mumt.runs.events import EvaluationEvent, EventReader
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.status import read_status

ABLATIONS = ("no-em", "paper")  # recipes


def run_folder(out: Path, task: str, minutes: float, ablation: str = "") -> RunFolder:
    return RunFolder(out / f"{task}-{minutes:g}-{ablation}".rstrip("-"))


def cells(outputs: list[list[str]], default: list[str], wanted: list[str], language: str) -> list[str]:
    scores = [score(lines, wanted, language) for lines in outputs]
    differences = paired_bootstrap(default, outputs, wanted, language)
    return [
        f"{each.bleu:.1f}{'†' * (p['bleu_p'] < 0.05)} / {each.chrf:.1f}{'†' * (p['chrf_p'] < 0.05)}"
        for each, p in zip(scores, differences, strict=True)
    ]


def kept_point(out: Path, key: str, measure: Callable[[], float]) -> float:
    """Of a picture. It is measured once."""
    kept = out / "points" / f"{key.replace(':', ',')}.txt"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(f"{measure():.1f}")
    print(f"{key}: {kept.read_text()}", flush=True)
    return float(kept.read_text())


class TaskRun(NamedTuple):
    task: str
    data: Path
    run: RunFolder

    @classmethod
    def trained(cls, task: str, data: Path, out: Path, minutes: float, ablation: str = "") -> "TaskRun":
        """A finished one in `out` is not trained again."""
        run = run_folder(out, task, minutes, ablation)
        if not run.exists() or read_status(run).state != "finished":
            settings = TASKS[task].settings(data) | {"train": {"minutes": minutes}}
            config = write_config(out / f"{run.name}.yaml", settings)
            changes = [f"recipe={ablation}"] if ablation else []
            cost = measured(train_words(config, run.path, *changes), out / f"{run.name}.log")
            print(f"{run.name}: {cost.peak_gigabytes:.1f} GB at most")
        return cls(task, data, run)

    def outputs(self, split: str, engines: tuple[str, ...]) -> dict[Direction, dict[str, list[str]]]:
        """Of those engines that the run has, and of `auto`. They are kept beside the run, to be read."""
        kept = self.run.path.with_name(f"{self.run.name}.{read_status(self.run).step}.{split}.json")
        found = json.loads(kept.read_bytes()) if kept.exists() else {}
        translator = Translator.load(self.run.path, keep_ops_whole=True)
        references = TASKS[self.task].references(self.data, split)
        for direction, (sources, _) in references.items():
            own, chosen = (
                found.setdefault(":".join(direction), {}),
                translator.chosen_engines(sources, direction[1]),
            )
            for engine in (set(engines) & set(translator.engines) | set(chosen)) - set(own):
                own[engine] = translator.translate(sources, direction[1], engine=engine)
            own["auto"] = [own[engine][row] for row, engine in enumerate(chosen)]
        kept.write_text(json.dumps(found, ensure_ascii=False, indent=0), encoding="utf-8")
        return {direction: found[":".join(direction)] for direction in references}

    def describe(self) -> str:
        run, status = self.run, read_status(self.run)
        text = f"{run.name}: {status.seconds:.0f} s; {status.step:,} updates"
        if not run.phrases.exists():
            return text
        ready = next(event for event in EventReader(run).new_events() if isinstance(event, EvaluationEvent))
        seconds = ready.time - run.read_json(run.marker)["created"]
        return f"{text}; phrases of {run.phrases.stat().st_size / 1e6:.0f} MB ready after {seconds:.0f} s"
