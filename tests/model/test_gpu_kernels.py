"""A CUDA build of TensorFlow registers its GPU kernels even where there is no GPU, so graphs can be checked."""

from functools import cache

import pytest
import tensorflow as tf
from tensorflow.python.framework import kernels

from tf_mumt.config.model import PARTS
from tf_mumt.decoding.beam import beam_search
from tf_mumt.decoding.greedy import greedy, scored_greedy
from tf_mumt.decoding.limits import output_limits, placeholder_counts
from tf_mumt.model.batch import STEP_SPEC

pytestmark = pytest.mark.skipif(not tf.test.is_built_with_cuda(), reason="this build has no GPU kernels")

SMALL = {"encoder_layers": 1, "decoder_layers": 1, "dropout": 0.1}
LEXICON = dict.fromkeys(PARTS, True) | {"train": {"optimizer": "muon"}}
EVERY_OPTION = {
    "linformer": {"k": 4, "places": ["encoder", "cross", "decoder"]},
    "language_projections": True,
    "train": {"accumulation": 2},
}


@cache
def registered(op_type):
    every = kernels.get_registered_kernels_for_op(op_type).kernel
    return [kernel for kernel in every if kernel.device_type in ("GPU", "DEFAULT")]


def gpu_kernel(op):
    def allows(constraint):
        types = constraint.allowed_values.list.type
        return not types or op.get_attr(constraint.name).as_datatype_enum in types

    return next((kernel for kernel in registered(op.type) if all(map(allows, kernel.constraint))), None)


def operations(graph):
    """With those of its loops and branches."""
    for op in graph.get_operations():
        yield op
        for name in ("_cond_graph", "_body_graph", "_true_graph", "_false_graph"):
            if inner := getattr(op, name, None):
                yield from operations(inner)


def without_a_kernel(graph):
    # Strings are the messages of assertions.
    numeric = (op for op in operations(graph) if all(each.dtype != tf.string for each in op.outputs))
    return {(op.type, *(each.dtype.name for each in op.inputs)) for op in numeric if not gpu_kernel(op)}


def test_a_missing_kernel_is_found_even_in_a_loop():
    @tf.function(input_signature=[tf.TensorSpec([4], tf.bfloat16)], autograph=False)
    def scatter(x):
        return tf.while_loop(
            lambda x: x[0] > 0, lambda x: [tf.tensor_scatter_nd_update(x, [[0]], x[1:2])], [x]
        )

    found = without_a_kernel(scatter.get_concrete_function().graph)
    assert found == {("TensorScatterUpdate", "bfloat16", "int32", "bfloat16")}


@pytest.mark.parametrize(
    ("dtype", "settings"),
    [
        ("mixed_bfloat16", LEXICON),
        pytest.param("float32", LEXICON, marks=pytest.mark.slow),
        pytest.param("mixed_bfloat16", EVERY_OPTION, marks=pytest.mark.slow),
        pytest.param("float32", EVERY_OPTION, marks=pytest.mark.slow),
        pytest.param("mixed_bfloat16", {"linformer": {"projection": "pooled"}}, marks=pytest.mark.slow),
        pytest.param("mixed_float16", EVERY_OPTION, marks=pytest.mark.slow),
        pytest.param("mixed_float16", {}, marks=pytest.mark.slow),
    ],
)
def test_every_op_of_the_training_step_has_a_gpu_kernel(make_model, monkeypatch, dtype, settings):
    model = make_model(dtype=dtype, **SMALL, **settings)
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: ["a GPU"])
    step = tf.function(model.train_step, input_signature=[STEP_SPEC], autograph=False)
    assert without_a_kernel(step.get_concrete_function().graph) == set()


def test_searches_keep_their_rows_on_the_gpu(make_model):
    """Counters and shapes belong on the host. What has a row for each sentence does not."""
    model = make_model(**SMALL)

    @tf.function(input_signature=[tf.TensorSpec([None, None], tf.int32)], autograph=False)
    def searches(source):
        given = model.stepper(source, tf.constant(0)), output_limits(source, 24), placeholder_counts(source)
        return greedy(*given), scored_greedy(*given), beam_search(*given, tf.constant(4))

    loops = [
        op._body_graph for op in operations(searches.get_concrete_function().graph) if "While" in op.type
    ]
    assert len(loops) == 3
    for loop in loops:
        assert without_a_kernel(loop) == set()
        on_the_host = [
            op.name
            for op in operations(loop)
            if op.outputs
            and not op.outputs[0].shape.is_fully_defined()
            and op.op_def.output_arg[0].name in gpu_kernel(op).host_memory_arg
        ]
        assert on_the_host == []
