"""What an export is made from. It is read once, since the run may go on training meanwhile."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from tf_mumt.config.settings import Config
from tf_mumt.errors import ModelError
from tf_mumt.export.withholding import exported_phrases, withhold_from_lexicon
from tf_mumt.languages import Direction, sides_of
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.model.loading import load_model
from tf_mumt.results import AUTO, BOTH, NETWORK, PHRASES
from tf_mumt.runs.engines import EngineChoice, read_engines
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.runs.settings import read_config
from tf_mumt.runs.translation_memory import Correction, TranslationMemory
from tf_mumt.smt.restriction import restricted
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.text.vocabulary import Vocabulary
from tf_mumt.translation.engines import NO_PHRASES, Engines, has_checkpoint, keras_network
from tf_mumt.translation.translator import Translator


class Contents(NamedTuple):
    model: EncoderDecoder | None  # beside phrases too, for scoring and sampling
    vocabulary: Vocabulary
    config: Config
    step: int = 0
    phrases: PhraseTranslator | None = None
    choice: EngineChoice = EngineChoice()
    memory: TranslationMemory = TranslationMemory()
    corrections_left_out: int = 0
    is_sifted: bool = False  # whether `phrases` lacks some that the run has
    wanted: Sequence[Direction] = ()  # none for all
    corrections_unserved: int = 0  # of other directions

    @classmethod
    def of_run(
        cls,
        run: RunFolder,
        engine: str = AUTO,
        with_corrections: bool = False,
        directions: Sequence[Direction] = (),
        scoring: bool = True,
    ) -> "Contents":
        """With `scoring`, the phrases engine has the network beside it."""
        contents = cls._of_engines(run, engine, scoring)._replace(wanted=directions)
        memory = TranslationMemory.read(run.translation_memory)
        served = [each for each in memory.corrections if contents._serves(each)]
        shown = served if with_corrections else []
        if contents.phrases:
            hidden = [each for each in memory.corrections if not (shown and contents._serves(each))]
            phrases = exported_phrases(run, contents.phrases, hidden, shown)
            contents = contents._replace(
                phrases=restricted(phrases, contents.directions), is_sifted=phrases is not contents.phrases
            )
        if contents.model:
            withhold_from_lexicon(run, contents.model, memory)
        return contents._replace(
            memory=TranslationMemory(shown),
            corrections_left_out=len(served) - len(shown),
            corrections_unserved=len(memory.corrections) - len(served),
        )

    @classmethod
    def _of_engines(cls, run: RunFolder, engine: str, scoring: bool) -> "Contents":
        if engine == NETWORK or (engine == AUTO and not run.phrases.exists()):
            return cls(*load_model(run))
        if not run.phrases.exists():
            raise ModelError(NO_PHRASES)
        phrases = load_phrases(run.phrases)
        if (engine == PHRASES and not scoring) or (engine != BOTH and not has_checkpoint(run)):
            return cls(None, Vocabulary.load(run.vocabulary), read_config(run), 0, phrases)
        network = load_model(run)
        return cls(*network, phrases, read_engines(run).fixed(engine, network.config.languages))

    def _serves(self, correction: Correction) -> bool:
        return any(
            correction.target_language == target and correction.source_language in ("", source)
            for source, target in self.directions
        )

    @property
    def directions(self) -> Sequence[Direction]:
        return self.wanted or list(permutations(self.config.languages, 2))

    @property
    def targets(self) -> tuple[str, ...]:
        return sides_of(self.directions, self.config.languages)[1]

    @property
    def engine(self) -> str:
        """AUTO if the source language decides."""
        if self.phrases is None:
            return NETWORK
        used = {self.choice.engine(direction) for direction in self.directions}
        return used.pop() if used in ({PHRASES}, {BOTH}) else AUTO

    def engine_of(self, source: str, target: str) -> str:
        return NETWORK if self.phrases is None else self.choice.engine((source, target))

    def disclosures(self) -> Iterator[str]:
        """What it holds of the run's corrections, and where it differs from the run."""
        if len(self.directions) < math.perm(len(self.config.languages), 2):
            yield f"It translates only {', '.join(map('→'.join, self.directions))}."
        if self.memory:
            yield f"It holds the run's {len(self.memory.corrections):,} corrected texts."
        if self.corrections_left_out:
            yield (
                f"It leaves out the run's {self.corrections_left_out:,} corrected texts, which anyone who has it "
                "could read. --with-corrections puts them in."
            )
        if self.corrections_unserved:
            yield f"It leaves out the {self.corrections_unserved:,} corrected texts of other directions."
        if self.is_sifted:
            yield (
                "It leaves out the longer phrases by which sentences could be read back, so it may translate a "
                "little differently from the run."
            )

    def translator(self) -> Translator:
        """What the console makes of these same parts."""
        network = None if self.model is None else keras_network(self.model, self.vocabulary, self.config)
        phrases = self.phrases
        engines = Engines(
            None if network is None else lambda: network,
            None if phrases is None else lambda: phrases,
            self.choice,
        )
        translator = Translator.from_engines(engines, self.vocabulary, self.config)
        translator.memory = self.memory
        translator.sources, translator.targets = sides_of(self.directions, self.config.languages)
        return translator
