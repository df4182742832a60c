"""Translating with the averaged weights while a run trains, by the same path as the console."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from tf_mumt.config.settings import Config
from tf_mumt.evaluation.engines import EngineComparison, pooled, stride
from tf_mumt.evaluation.health import Examiner
from tf_mumt.evaluation.scores import score
from tf_mumt.evaluation.selection import DirectionResult, Evaluation
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.model.loading import assign_weights
from tf_mumt.runs.checkpoints import AVERAGE
from tf_mumt.runs.events import SampleEvent
from tf_mumt.runs.folder import RunFolder
from tf_mumt.runs.phrases import load_phrases
from tf_mumt.training.batches.prepared import PreparedData
from tf_mumt.translation.engines import Engines, keras_network
from tf_mumt.translation.translator import Translator

# Characters translated in one evaluation, over all directions, so that it stays a small part of a run.
PROBE_CHARACTERS = 40_000
VALIDATION_CHARACTERS = 100_000


class Monitor:
    def __init__(self, run: RunFolder, config: Config, data: PreparedData) -> None:
        self._model = EncoderDecoder(config.model, data.vocabulary_mask)
        self._model.shortlist = data.shortlist
        self._network = keras_network(self._model, data.vocabulary, config)
        self._translator = Translator.from_engines(Engines(lambda: self._network), data.vocabulary, config)
        self._directions = list(permutations(config.languages, 2))
        self._samples = run.read_json(run.samples)
        self._examiner = Examiner(self._samples, lambda lines: sum(map(len, data.vocabulary.encode(lines))))
        self.fingerprint = hashlib.sha256(run.validation.read_bytes()).hexdigest()[:32]
        self._validation: dict[tuple[str, ...], tuple[list[str], list[str]]] = {}
        validation = {key: rows for key, rows in run.read_json(run.validation).items() if rows}
        for key, rows in validation.items():
            every = stride([row[0] for row in rows], VALIDATION_CHARACTERS // (2 * len(validation)))
            first, second = map(list, zip(*rows[::every], strict=True))
            languages = tuple(key.split(":"))
            self._validation |= {languages: (first, second), languages[::-1]: (second, first)}

        self._engines = None
        if run.phrases.exists():
            self._engines = EngineComparison(run, config, data.vocabulary, load_phrases(run.phrases))

    def use(self, averages: Mapping[str, np.ndarray]) -> None:
        assign_weights(self._model, averages, AVERAGE)

    def evaluate(self, thorough: bool = False) -> Evaluation:
        directions = [self._examine(source, target) for source, target in self._directions]
        if self._engines:
            directions = [
                self._engines.compared(each, self._translate, self._network, thorough) for each in directions
            ]
        return Evaluation(pooled(directions))

    def sample(self, step: int) -> SampleEvent:
        """The E-step's view of one sentence."""
        rng = np.random.default_rng(step)
        language, via = self._directions[rng.integers(len(self._directions))]
        text = self._samples[language][rng.integers(len(self._samples[language]))]
        (latent,) = self._translate([text], via)
        (reconstruction,) = self._translate([latent], language)
        return SampleEvent(
            step=step, language=language, via=via, text=text, latent=latent, reconstruction=reconstruction
        )

    def _examine(self, source: str, target: str) -> DirectionResult:
        lines, references = self._validation.get((source, target), (self._samples[source], None))
        probes = slice(None, None, stride(lines, PROBE_CHARACTERS // len(self._directions)))
        outputs = self._translate(lines if references else lines[probes], target)
        probed = outputs[probes] if references else outputs
        health = self._examiner.examine(lines[probes], probed, self._translate(probed, source), target)
        if not references:
            return DirectionResult(source, target, health)
        scores = score(outputs, references, target)
        return DirectionResult(source, target, health, scores.bleu, scores.chrf)

    def _translate(self, lines: Sequence[str], target: str) -> list[str]:
        return self._translator.translate(lines, to=target, beam=1)
