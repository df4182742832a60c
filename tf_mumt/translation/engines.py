"""The engines that a run has. Each is loaded when it is first needed, so phrases need no TensorFlow."""

import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tf_mumt.errors import ModelError
from tf_mumt.results import BOTH, NETWORK, PHRASES
from tf_mumt.runs.checkpoints import best_checkpoint, newest_first
from tf_mumt.runs.engines import EngineChoice, read_engines
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.smt.translator import PhraseTranslator
from tf_mumt.translation.backends.protocol import Network

if TYPE_CHECKING:
    from tf_mumt.config.settings import Config
    from tf_mumt.model.encoder_decoder import EncoderDecoder
    from tf_mumt.text.vocabulary import Vocabulary
    from tf_mumt.translation.backends.lite.file import LiteFile

Loaded = TypeVar("Loaded")

NO_PHRASES = (
    "This model has no phrase-based translator. A run has one, in phrases.npz, once it has prepared its data "
    "with the lexicon objective. Use the network engine, or train a new run."
)


class Engines(NamedTuple):
    load_network: Callable[[], Network] | None = None
    load_phrases: Callable[[], PhraseTranslator] | None = None
    choice: EngineChoice = EngineChoice()
    refusal: str | None = None  # for an engine that is missing, where a run's reasons do not hold

    @classmethod
    def of_run(cls, run: RunFolder, start_tensorflow: Callable[[], None]) -> "Engines":
        """For a run that has phrases."""
        choice = read_engines(run)
        run = RunFolder(run.path.absolute())  # the working folder may change before an engine loads

        def network() -> Network:
            start_tensorflow()
            from tf_mumt.model.loading import load_model

            return keras_network(*load_model(run)[:3])

        phrases = _once(lambda: load_phrases(run.phrases))
        return cls(_once(network), phrases, choice) if has_checkpoint(run) else cls(None, phrases)

    @classmethod
    def of_lite_file(cls, lite: "LiteFile") -> "Engines":
        network = _once(lite.network) if lite.has_network else None
        phrases = _once(lite.phrases) if lite.has_phrases else None
        if network and phrases:
            return cls(network, phrases, read_engines(lite.run))
        only = NETWORK if network else PHRASES
        refusal = f"{lite.path} has only the {only} engine. Use that, or export a run that has both."
        return cls(network, phrases, refusal=refusal)

    @property
    def names(self) -> tuple[str, ...]:
        loaders = {PHRASES: self.load_phrases, NETWORK: self.load_network}
        loaders[BOTH] = self.load_phrases and self.load_network
        return tuple(name for name, load in loaders.items() if load)

    def network(self) -> Network:
        if self.load_network is None:
            raise ModelError(
                self.refusal
                or "The network is not ready: the run has no checkpoint yet, or is of `recipe: phrases`. "
                "Let it train for longer, or without that recipe; meanwhile it translates with phrases."
            )
        return self.load_network()

    def phrases(self) -> PhraseTranslator:
        if self.load_phrases is None:
            raise ModelError(self.refusal or NO_PHRASES)
        return self.load_phrases()


def has_checkpoint(run: RunFolder) -> bool:
    return best_checkpoint(run).exists() or bool(newest_first(run))


def keras_network(model: "EncoderDecoder", vocabulary: "Vocabulary", config: "Config") -> Network:
    from tf_mumt.translation.backends.network.backend import KerasNetwork

    return KerasNetwork(model, vocabulary, config.model.max_length)


def _once(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """`cache` alone would let two threads load at the same time."""
    lock, cached = threading.Lock(), cache(load)

    def loaded() -> Loaded:
        with lock:
            return cached()

    return loaded
