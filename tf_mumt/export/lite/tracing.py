"""The functions that become a lite file's graphs: the scores, and the parts of each search's loop."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import tensorflow as tf

from tf_mumt.decoding.beam import advance_beam, start_beam
from tf_mumt.decoding.greedy import advance_greedy, start_greedy
from tf_mumt.decoding.guiding import Guide
from tf_mumt.decoding.limits import output_limits, placeholder_counts
from tf_mumt.decoding.sampling import drawn
from tf_mumt.decoding.search import Advance, Loop, has_idlers, retire, start_loop, take_step
from tf_mumt.decoding.stepper import Nest, Stepper
from tf_mumt.model.encoder_decoder import EncoderDecoder

Tensors = dict[str, tf.Tensor]
Specs = dict[str, tf.TensorSpec]

# A tensor's key is its path in a `Loop`.
RESULTS, LONE_RESULTS, _DONE = "results", "live.search.finished", "live.search.done"
_IDS, _COUNT = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([], tf.int32)
_SOURCE: Specs = {"source": _IDS, "language": _COUNT}
_NOISE: Specs = {"uniform": tf.TensorSpec([None, None]), "temperature": tf.TensorSpec([])}
_GUIDE: Specs = {
    "targets": tf.TensorSpec([None, None, None], tf.int32),
    "posteriors": tf.TensorSpec([None, None]),
    "guide_weights": tf.TensorSpec([None, 4]),
    "terms": _IDS,
    "joins": _IDS,
}


class Function(NamedTuple):
    call: Callable[[Tensors], Tensors]
    inputs: Specs


def network_functions(model: EncoderDecoder) -> dict[str, Function]:
    """Each takes the target language too."""

    def score(given: Tensors) -> Tensors:
        scores, attention = model.score(given["source"], given["target"], given["language"])
        return {"scores": scores, "attention": attention}

    single = _Search(model, is_beam=False)
    whole = _Search(model, is_beam=False, shortlisted=False) if model.shortlist else single
    searches = {
        "greedy": single.parts(lambda given: advance_greedy),
        "lone": single.lone_parts(),
        "sample": whole.parts(lambda given: partial(advance_greedy, choose=partial(_drawn, given))),
        "beam": _Search(model, is_beam=True).parts(lambda given: advance_beam),
    }
    if model.settings.lexicon_bias:
        guided = _Search(model, is_beam=True, guided=True)
        searches["guided"] = guided.parts(lambda given: partial(advance_beam, normalised=False))
    functions = {f"{name}/{part}": each for name, parts in searches.items() for part, each in parts.items()}
    return functions | {"score": Function(score, _SOURCE | {"target": _IDS})}


class _Search:
    def __init__(
        self, model: EncoderDecoder, is_beam: bool, shortlisted: bool = True, guided: bool = False
    ) -> None:
        self._model, self._is_beam, self._shortlisted = model, is_beam, shortlisted
        self._guide = _GUIDE if guided else {}
        inputs = _SOURCE | self._guide | {"max_length": _COUNT, "width": _COUNT}
        traced = tf.function(lambda given: self._begun(given)[1], autograph=False).get_concrete_function(
            inputs
        )
        self._form: Loop = traced.structured_outputs
        self._state = {key: self._spec(key, tensor) for key, tensor in _named(self._form).items()}
        self._start = Function(self._started, inputs)
        self._retire = Function(self._retired, self._state)

    def parts(self, advancing: Callable[[Tensors], Advance]) -> dict[str, Function]:
        def step(given: Tensors) -> Tensors:
            loop = take_step(self._begun(given)[0], advancing(given), self._loop(given))
            return _named(loop) | {"going": ~has_idlers(loop)}

        inputs = self._start.inputs | _NOISE | self._state
        return {"start": self._start, "step": Function(step, inputs), "retire": self._retire}

    def lone_parts(self) -> dict[str, Function]:
        """With one sentence, much that concerns shapes is worked out ahead, and nothing is done early."""

        def step(given: Tensors) -> Tensors:
            state = _named(
                take_step(self._begun(given)[0], advance_greedy, self._loop(given | {_DONE: None}))
            )
            return {"going": tf.reshape(~state.pop(_DONE), [])} | state

        by_sentence = {key: spec for key, spec in self._state.items() if spec.shape.rank}
        single = {key: tf.TensorSpec([1, *spec.shape[1:]], spec.dtype) for key, spec in by_sentence.items()}
        return {"start": self._start, "step": Function(step, self._start.inputs | self._state | single)}

    def _begun(self, given: Tensors) -> tuple[Stepper, Loop]:
        source = given["source"]
        guide = Guide(*map(given.get, self._guide)) if self._guide else None
        stepper = self._model.stepper(source, given["language"], self._shortlisted, guide)
        limits, placeholders = output_limits(source, given["max_length"]), placeholder_counts(source)
        if self._is_beam:
            return stepper, start_loop(stepper, start_beam(limits, placeholders, given["width"]), limits)
        return stepper, start_loop(stepper, start_greedy(limits, placeholders), limits)

    def _started(self, given: Tensors) -> Tensors:
        stepper, loop = self._begun(given)
        return _named(loop) | {"pieces": stepper.pieces}

    def _retired(self, given: Tensors) -> Tensors:
        loop = retire(self._loop(given))
        return _named(loop) | {"going": tf.size(loop.live.rows) > 0}

    def _loop(self, given: Tensors) -> Loop:
        return tf.nest.pack_sequence_as(self._form, [given[key] for key in self._state])

    def _spec(self, key: str, first: tf.Tensor) -> tf.TensorSpec:
        """At any step. A dimension that starts at 0 is a length."""
        varying = 2 if self._is_beam and key.startswith(("live.search", "live.cache")) else 1
        sizes = [None if axis < varying else size or None for axis, size in enumerate(first.shape)]
        return tf.TensorSpec(sizes, first.dtype)


def _named(nest: Nest, *path: str) -> Tensors:
    if tf.is_tensor(nest):
        return {".".join(path): nest}
    fields = zip(getattr(nest, "_fields", range(len(nest))), nest, strict=True)
    return {key: tensor for field, part in fields for key, tensor in _named(part, *path, str(field)).items()}


def _drawn(given: Tensors, scores: tf.Tensor, rows: tf.Tensor, position: tf.Tensor) -> tf.Tensor:
    """A lite file's sums are the same in any batch."""
    return drawn(scores, tf.gather(tf.gather(given["uniform"], position, axis=1), rows), given["temperature"])
