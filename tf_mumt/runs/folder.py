"""Where a run keeps what. Nothing inside names the folder itself, so it can be moved."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tf_mumt.errors import ModelError, refuse_later_format
from tf_mumt.files.atomic import PARTIAL, write_json

RUN_FORMAT = 3
DEFAULT_RUNS = Path("runs")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def open(cls, path: Path | str) -> "RunFolder":
        run = cls(Path(path))
        if not run.exists():
            reason = "it has no run.json" if run.path.exists() else "there is no such folder"
            raise ModelError(f"{run.path} is not a run: {reason}.", file=run.path)
        version = run.read_json(run.marker).get("format")
        if not isinstance(version, int):
            raise ModelError(f"{run.marker} is damaged: it gives no format version.", file=run.marker)
        refuse_later_format(run.path, version, RUN_FORMAT)
        return run

    @classmethod
    def create(cls, path: Path | str) -> "RunFolder":
        """Open the run at `path`, or start one there if the folder is new or empty."""
        run = cls(Path(path))
        if not run.exists():
            run.path.mkdir(parents=True, exist_ok=True)
            if any(not entry.name.endswith(PARTIAL) for entry in run.path.iterdir()) and not run.exists():
                raise ModelError(
                    f"{run.path} holds other files and is not a run. Choose another --run.", file=run.path
                )
            write_json(run.marker, {"format": RUN_FORMAT, "created": time.time()})
        return cls.open(path)

    def exists(self) -> bool:
        return self.marker.is_file()

    def read_json(self, file: Path) -> dict[str, Any]:
        try:
            value = json.loads(file.read_bytes())
        except FileNotFoundError:
            raise ModelError(
                f"{file} is missing: the run is damaged, or has not got that far.", file=file
            ) from None
        except (ValueError, RecursionError) as error:
            raise ModelError(f"{file} is damaged: {error}.", file=file) from None
        if not isinstance(value, dict):
            raise ModelError(f"{file} is damaged: it holds no JSON object.", file=file)
        return value

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def marker(self) -> Path:
        return self.path / "run.json"

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def status(self) -> Path:
        return self.path / "status.json"

    @property
    def events(self) -> Path:
        return self.path / "events.jsonl"

    @property
    def output(self) -> Path:
        """What a detached trainer printed."""
        return self.path / "output.log"

    @property
    def lock(self) -> Path:
        return self.path / "lock"

    @property
    def stop_request(self) -> Path:
        return self.path / "stop"

    @property
    def vocabulary(self) -> Path:
        return self.path / "vocabulary.model"

    @property
    def phrases(self) -> Path:
        """The phrase-based translator. The run translates once this exists."""
        return self.path / "phrases.npz"

    @property
    def engines(self) -> Path:
        """Each direction's best engine, and the weights of rescoring."""
        return self.path / "engines.json"

    @property
    def rankings(self) -> Path:
        """Each target's sources, by their scores on the same held-out lines."""
        return self.path / "rankings.json"

    @property
    def translation_memory(self) -> Path:
        """Corrected sentences, if there are any."""
        return self.path / "translation_memory.json"

    @property
    def uncorrected_phrases(self) -> Path:
        """In an improved run, the phrases as they were before any correction. Each improvement starts from them."""
        return self.path / "uncorrected_phrases.npz"

    @property
    def improvement(self) -> Path:
        """Only in a run that `mumt improve` made."""
        return self.path / "improvement.json"

    @property
    def lexicon(self) -> Path:
        """TSV with a header: source_language, target_language, source, target, score."""
        return self.path / "lexicon.tsv"

    @property
    def unused_entries(self) -> Path:
        """Text for people: the entries of word lists that no phrase table has, by reason."""
        return self.path / "unused_entries.txt"

    @property
    def shortlist(self) -> Path:
        """Without it, the network's softmax covers the whole target vocabulary."""
        return self.path / "shortlist.npz"

    @property
    def report(self) -> Path:
        """What `mumt check --json` said of the corpora."""
        return self.path / "corpora.json"

    @property
    def digests(self) -> Path:
        """The size and SHA-256 of each file that the text came from."""
        return self.path / "digests.json"

    @property
    def samples(self) -> Path:
        """{language: [sentence, ...]}, from the monolingual text."""
        return self.path / "samples.json"

    @property
    def held_out(self) -> Path:
        """Pairs kept from the network with their phrase-based translations, and the doubtful directions."""
        return self.path / "held_out.json"

    @property
    def validation(self) -> Path:
        """{"de:en": [[German, English], ...]}, languages in alphabetical order; {} without validation data."""
        return self.path / "validation.json"

    @property
    def encoded(self) -> Path:
        return self.path / "encoded"

    @property
    def phrase_text(self) -> Path:
        """What the phrases were learnt from. Without it, `mumt improve` can only adapt them."""
        return self.encoded / "phrase_text.jsonl.gz"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def tensorboard(self) -> Path:
        return self.path / "tensorboard"
