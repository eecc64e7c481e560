"""Kernels give the same values, gradients and errors on NumPy and compiled, on extreme inputs and inside loops.

`TF1COMPAT_TIER_EXAMPLES=3000 pytest tests/kernels/test_tier_agreement.py` draws from all of the rows of `tests/rows`.
"""

import itertools
import os

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import tf1compat as tf
import tf1compat.kernels
from tests.rows import evaluate
from tf1compat.graph.registry import OpKind, all_kernels
from tf1compat.graph.signatures import get_op_signature
from tf1compat.kernels.shape_rules import broadcast_shape, merged_shape, same_shape
from tf1compat.runtime.policy import forced_tier

EXAMPLE_COUNT = int(os.environ.get("TF1COMPAT_TIER_EXAMPLES", "6"))
FINITE_VALUES = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 30.0, -30.0]
EXTREME_VALUES = {
    np.float32: [*FINITE_VALUES, 100.0, -100.0, 1e-30, 1e30, -1e30, np.inf, -np.inf, np.nan],
    np.int32: [0, 1, -1, 2, -3, 31, 32, 100, 2**31 - 1, -(2**31)],
}
# These agree on finite arguments of moderate size. Their limits are listed in docs/differences.md.
SERIES_TYPES = {"Igamma", "Igammac", "IgammaGradA", "Polygamma", "Zeta"}
# TF's signatures allow integers, but it has no such kernels.
FLOAT_ONLY_TYPES = {"Acos", "Asin", "Inv", "Reciprocal", "Tan"}
KERNEL_TABLES = (
    "arrays assertions clipping control elementwise images matrices nn_activations nn_windows reductions sparse"
)


def run_in_both_tiers(fetches, feeds, initializer=()):
    """Return each tier's results, or the class of its error."""
    outcomes = []
    for tier in ("numpy", "compiled"):
        with tf.Session() as session:
            session.run(initializer, feeds)
            try:
                with forced_tier(tier):
                    outcomes.append(session.run(fetches, feeds))
            except tf.errors.OpError as error:
                outcomes.append(type(error))
    return outcomes


def assert_arrays_agree(interpreted, compiled, label):
    interpreted = np.asarray(interpreted)
    if interpreted.dtype.kind not in "fc":
        np.testing.assert_array_equal(interpreted, compiled, label)
        return
    tolerance = 2e-2 if interpreted.dtype.itemsize == 2 else 1e-3
    scale = np.abs(interpreted[np.abs(interpreted) < 1e4]).max(initial=1)
    np.testing.assert_allclose(interpreted, compiled, tolerance, tolerance * scale / 100, err_msg=label)


def build_elementwise_ops(x, y):
    """Return the result of each elementwise kernel that accepts the dtype of `x` and `y`, by op type."""
    results = {}
    for op_type, kernel in all_kernels().items():
        signature = get_op_signature(op_type)
        is_elementwise = kernel.infer_shape in (same_shape, broadcast_shape, merged_shape) and kernel.pure
        if not (signature and is_elementwise and kernel.kind is OpKind.COMPUTE and len(signature.inputs) <= 2):
            continue
        if (
            kernel.host_only
            or kernel.static_inputs
            or op_type in SERIES_TYPES | (FLOAT_ONLY_TYPES if x.dtype.is_integer else set())
        ):
            continue
        if op_type.startswith("DataFormat"):  # These take descriptions of layouts.
            continue
        is_restricted = x.dtype.is_integer and any(word in op_type for word in ("Div", "Mod", "Pow"))
        operands = x, tf.maximum(y, 1) if is_restricted else y
        try:
            result = getattr(tf.raw_ops, op_type)(**{arg.name: value for arg, value in zip(signature.inputs, operands)})
        except TypeError, ValueError:
            continue
        if result.dtype.is_floating or result.dtype.is_integer or result.dtype.is_bool:
            results[op_type] = result
    return results


@pytest.mark.parametrize("dtype", EXTREME_VALUES)
def test_every_elementwise_kernel_agrees_on_all_pairs_of_extreme_values(dtype):
    pairs = np.array(list(itertools.product(EXTREME_VALUES[dtype], repeat=2)), dtype)
    x, y = tf.placeholder(dtype, [len(pairs)]), tf.placeholder(dtype, [len(pairs)])
    fetches = build_elementwise_ops(x, y)
    assert len(fetches) > 30
    fetches["masked"] = x * tf.cast(y > 0, dtype)
    for op_type, result in list(fetches.items()):
        if result.dtype.is_floating and result.op.kernel.pullback and op_type != "Digamma":
            gradients = zip("xy", tf.gradients(result, [x, y]))
            fetches |= {f"{op_type} by {name}": gradient for name, gradient in gradients if gradient is not None}
    interpreted, compiled = run_in_both_tiers(fetches, {x: pairs[:, 0], y: pairs[:, 1]})
    for label in fetches:
        np.testing.assert_allclose(interpreted[label], compiled[label], 1e-4, 1e-5, err_msg=label)


def list_rows():
    rows = [(name, row) for name in KERNEL_TABLES.split() for row in evaluate.read_rows(name)]
    return [(name, row) for name, row in rows if "no-values" not in row and "grad2" not in row]


def replace_some_entries(value, dtype, random):
    """Return a fed value with a third of its entries at kinks, poles or invalid indices."""
    value = np.asarray(value, dtype.as_numpy_dtype)
    if not (dtype.is_floating or dtype.is_integer):
        return value
    special = np.array(FINITE_VALUES if dtype.is_floating else [0, -1, 1, 2, 7]).astype(value.dtype)
    return np.where(random.random(value.shape) < 1 / 3, random.choice(special, value.shape), value)


@settings(max_examples=EXAMPLE_COUNT)
@given(st.sampled_from(list_rows()), st.integers(0, 3))
def test_rows_agree_on_special_values_and_fail_alike(table_and_row, seed):
    with tf.Graph().as_default():
        try:
            _, fetches, feeds = evaluate.build(tf, *table_and_row)
        except TypeError, ValueError, IndexError, LookupError, NotImplementedError, tf.errors.OpError:
            feeds = {}
        assume(feeds)
        random = np.random.default_rng(seed)
        feeds = {tensor: replace_some_entries(value, tensor.dtype, random) for tensor, value in feeds.items()}
        tensors = [tensor for group in fetches.values() for tensor in group if isinstance(tensor, tf.Tensor)]
        interpreted, compiled = run_in_both_tiers(tensors, feeds, [tf.global_variables_initializer()])
    if isinstance(interpreted, type) or isinstance(compiled, type):
        assert interpreted is compiled
        return
    for tensor, first, second in zip(tensors, interpreted, compiled):
        assert_arrays_agree(first, second, tensor.name)


FALLIBLE_STEPS = [
    lambda index: tf.gather(tf.constant([0.0, 1.0, 2.0]), index),
    lambda index: tf.constant([0.0, 1.0, 2.0])[index],
    lambda index: tf.cast(6 // (3 - index), tf.float32),
    lambda index: tf.check_numerics(tf.sqrt(2 - tf.cast(index, tf.float32)), "root"),
    lambda index: tf.cholesky([[3 - tf.cast(index, tf.float32)]])[0, 0],
    lambda index: tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[index], logits=[[1.0, 2.0, 3.0]])[0],
    lambda index: tf.reduce_sum(tf.scatter_nd([[index]], [1.0], [3])),
    lambda index: tf.TensorArray(tf.float32, 3).unstack(tf.constant([0.0, 1.0, 2.0])).read(index),
]


@settings(max_examples=EXAMPLE_COUNT)
@given(st.sampled_from(FALLIBLE_STEPS), st.booleans(), st.booleans())
def test_a_loop_stops_at_its_first_error_and_keeps_earlier_updates(step, is_conditional, use_resource):
    """Each step is valid for the indices below 3. A branch that is not taken must not fail."""
    with tf.Graph().as_default():
        count, total = tf.placeholder(tf.int32, []), tf.Variable(0.0, use_resource=use_resource)

        def body(index):
            is_skipped = tf.equal(index, 3) & is_conditional
            with tf.control_dependencies([total.assign_add(tf.cond(is_skipped, lambda: 9.0, lambda: step(index)))]):
                return index + 1

        loop, outcomes = tf.while_loop(lambda index: index < count, body, [0]), []
        for tier in ("numpy", "compiled"):
            with tf.Session() as session:
                session.run(total.initializer)
                with forced_tier(tier):
                    session.run(loop, {count: 3})
                    if is_conditional:
                        session.run(loop, {count: 4})
                    else:
                        with pytest.raises(tf.errors.InvalidArgumentError):
                            session.run(loop, {count: 4})
                outcomes.append(session.run(total))
        np.testing.assert_allclose(*outcomes, rtol=1e-5)
