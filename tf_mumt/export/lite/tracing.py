"""The functions that become a lite file's graphs. `backends.lite.model` says what each takes and gives."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import tensorflow as tf

from tf_mumt.decoding.beam import advance_beam, start_beam
from tf_mumt.decoding.constants import IDLE_SHARE
from tf_mumt.decoding.greedy import advance_greedy, start_greedy
from tf_mumt.decoding.guiding import Guide
from tf_mumt.decoding.limits import output_limits, placeholder_counts
from tf_mumt.decoding.sampling import draw
from tf_mumt.decoding.search import Advance, Finished, SearchState
from tf_mumt.decoding.stepper import INDEX, Nest, Stepper
from tf_mumt.model.encoder_decoder import EncoderDecoder
from tf_mumt.translation.backends.lite.model import CACHE

Tensors = dict[str, tf.Tensor]
Specs = dict[str, tf.TensorSpec]

_IDS, _COUNT = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([], tf.int32)
_SCORES = tf.TensorSpec([None, None, None])
_POSITION: Specs = {"position": tf.TensorSpec([], INDEX)}
_SOURCE: Specs = {"source": _IDS, "language": _COUNT}
_LIMITS: Specs = {"source": _IDS, "max_length": _COUNT, "width": _COUNT}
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

    def outputs(self) -> Tensors:
        return tf.function(self.call, autograph=False).get_concrete_function(self.inputs).structured_outputs


def search_functions() -> dict[str, Function]:
    """They are the same for every network."""

    def sample(given: Tensors) -> Advance:
        return partial(
            advance_greedy, choose=lambda scores, *_: draw(scores, given["uniform"], given["temperature"])
        )

    def rules(given: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        return output_limits(given["source"], given["max_length"]), placeholder_counts(given["source"])

    def greedy(given: Tensors) -> SearchState:
        return start_greedy(*rules(given))

    def beam(given: Tensors) -> SearchState:
        return start_beam(*rules(given), given["width"])

    noise = {"uniform": _SCORES, "temperature": tf.TensorSpec([])}
    return (
        _search("greedy", greedy, lambda given: advance_greedy, 1)
        | _search("sample", greedy, sample, 1, **noise)
        | _search("beam", beam, lambda given: advance_beam, None)
        | _search("guided", beam, lambda given: partial(advance_beam, normalised=False), None)
    )


def network_functions(model: EncoderDecoder, search: dict[str, Function]) -> dict[str, Function]:
    """Each takes the target language too."""

    def score(given: Tensors) -> Tensors:
        scores, attention = model.score(given["source"], given["target"], given["language"])
        return {"scores": scores, "attention": attention}

    def both_starts(given: Tensors) -> Tensors:
        return start.call(given) | search["greedy/start"].call(given)

    start, greedy, beam = _decoder(model, shortlisted=True)
    whole = _decoder(model, shortlisted=False) if model.shortlist else (start, greedy)
    guided = {}
    if model.settings.lexicon_bias:
        guided["guided/encode"], _, guided["guided/decode"] = _decoder(model, shortlisted=True, guide=_GUIDE)
    return guided | {
        "score": Function(score, _SOURCE | {"target": _IDS}),
        "greedy/encode": start,
        "greedy/steps": _greedy_step(greedy, search["greedy/advance"], lone=False),
        "sample/encode": whole[0],
        "sample/decode": whole[1],
        "beam/encode": start,
        "beam/decode": beam,
        "lone/start": _for_one(Function(both_starts, _SOURCE | _LIMITS)),
        "lone": _for_one(_greedy_step(greedy, search["greedy/advance"], lone=True)),
    }


def _search(
    name: str,
    first: Callable[[Tensors], SearchState],
    advancing: Callable[[Tensors], Advance],
    width: int | None,
    **more: tf.TensorSpec,
) -> dict[str, Function]:
    def named(state: SearchState) -> Tensors:
        parents = {} if width else {"parents": state.parents}
        return {
            "tokens": state.tokens,
            "done": state.done,
            **parents,
            **state.finished._asdict(),
        } | _numbered("search", state.own)

    def advance(given: Tensors) -> Tensors:
        own = _nested("search", first(given).own, given)
        state = SearchState((), (), given["done"], Finished(given["ids"], given["totals"]), own)
        return named(advancing(given)(given["logits"], given["position"], None, state))

    start = Function(lambda given: named(first(given)), _LIMITS)
    state = {key: _spec(tensor, width) for key, tensor in start.outputs().items()}
    inputs = _LIMITS | _POSITION | state | more | {"logits": tf.TensorSpec([None, width, None])}
    return {f"{name}/start": start, f"{name}/advance": Function(advance, inputs)}


def _decoder(
    model: EncoderDecoder, shortlisted: bool, guide: Specs | None = None
) -> tuple[Function, Function, Function]:
    """Its start, its step for one hypothesis a sentence, and that for any number."""

    inputs = _SOURCE | (guide or {})

    def stepper_of(given: Tensors) -> Stepper:
        own = Guide(*map(given.get, guide)) if guide else None
        return model.stepper(given["source"], given["language"], shortlisted, own)

    def encode(given: Tensors) -> Tensors:
        stepper = stepper_of(given)
        return (
            {"pieces": stepper.pieces}
            | _numbered("context", stepper.context)
            | _numbered(CACHE, stepper.cache)
        )

    def decode(given: Tensors) -> Tensors:
        stepper = stepper_of(given)  # its nests give only their form
        context, cache = _nested("context", stepper.context, given), _nested(CACHE, stepper.cache, given)
        logits, cache = stepper.step(given["tokens"], given["position"], context, cache)
        return {"logits": logits} | _numbered(CACHE, cache)

    def step(width: int | None) -> Function:
        held = {
            key: _spec(each, width if key.startswith(CACHE) else each.shape[1]) for key, each in state.items()
        }
        return Function(decode, inputs | _POSITION | held | {"tokens": tf.TensorSpec([None, width], INDEX)})

    start = Function(encode, inputs)
    state = {key: tensor for key, tensor in start.outputs().items() if key != "pieces"}
    return start, step(1), step(None)


def _greedy_step(decode: Function, advance: Function, lone: bool) -> Function:
    """Both halves of a step, and whether to go on with the same sentences. A `lone` one needs fewer operators."""

    def step(given: Tensors) -> Tensors:
        known = {"done": None} if lone else {"position": tf.shape(given["ids"], INDEX)[2]}
        decoded = decode.call(given | known)
        state = advance.call(given | known | {"logits": decoded.pop("logits")})
        idle = state.pop("done") if lone else tf.reduce_mean(tf.cast(state["done"], tf.float32)) > IDLE_SHARE
        return decoded | state | {"going": tf.reshape(~idle, [])}

    return Function(step, advance.inputs | decode.inputs)


def _for_one(function: Function) -> Function:
    """With a batch of one sentence, much that concerns shapes is worked out ahead."""
    by_sentence = {key: spec for key, spec in function.inputs.items() if spec.shape.rank}
    single = {key: tf.TensorSpec([1, *spec.shape[1:]], spec.dtype) for key, spec in by_sentence.items()}
    return Function(function.call, function.inputs | single)


def _spec(first: tf.Tensor, width: int | None) -> tf.TensorSpec:
    """Of a tensor [batch, width, ...] at any step. A dimension that starts at 0 is a length."""
    return tf.TensorSpec([None, width, *(size or None for size in first.shape[2:])], first.dtype)


def _numbered(prefix: str, nest: Nest) -> Tensors:
    return {f"{prefix}_{index}": tensor for index, tensor in enumerate(tf.nest.flatten(nest))}


def _nested(prefix: str, like: Nest, given: Tensors) -> Any:
    return tf.nest.pack_sequence_as(like, [given[key] for key in _numbered(prefix, like)])
