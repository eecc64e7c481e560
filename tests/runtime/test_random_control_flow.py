"""Random nests of cond and while_loop, and their gradients, against plain Python on dual numbers."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier

programs = st.recursive(
    st.sampled_from([("sin",), ("scale",), ("shift",)]),
    lambda inner: st.one_of(
        st.tuples(st.just("then"), inner, inner),
        st.tuples(st.just("if"), st.sampled_from([-0.3, 0.1, 0.6]), inner, inner),
        st.tuples(st.just("repeat"), st.integers(0, 3), inner),
        st.tuples(st.just("until"), st.sampled_from([0.2, 0.7]), inner),
        st.tuples(st.just("collect"), st.integers(1, 3), inner),
    ),
    max_leaves=5,
)


def python(program, v, w):
    """`v` holds a value and its derivatives by x and by w."""
    match program:
        case ("sin",):
            return np.array([math.sin(v[0]), *(math.cos(v[0]) * v[1:])])
        case ("scale",):
            return v * w + [0, 0, v[0]]
        case ("shift",):
            return v + np.array([0.25 * w, 0, 0.25])
        case ("then", first, second):
            return python(second, python(first, v, w), w)
        case ("if", threshold, above, below):
            return python(above if v[0] > threshold else below, v, w)
        case ("repeat", times, body):
            for _ in range(times):
                v = python(body, v, w)
            return v
        case ("until", threshold, body):
            for _ in range(4):
                if v[0] < threshold:
                    v = python(body, v, w)
            return v
        case ("collect", times, body):
            return sum(v := python(body, v, w) for _ in range(times))


def graph(program, v, w):
    match program:
        case ("sin",):
            return tf.sin(v)
        case ("scale",):
            return v * w
        case ("shift",):
            return v + 0.25 * w
        case ("then", first, second):
            return graph(second, graph(first, v, w), w)
        case ("if", threshold, above, below):
            return tf.cond(v > threshold, lambda: graph(above, v, w), lambda: graph(below, v, w))
        case ("repeat", times, body):
            return tf.while_loop(lambda i, _: i < times, lambda i, u: (i + 1, graph(body, u, w)), (0, v))[1]
        case ("until", threshold, body):
            return tf.while_loop(lambda u: u < threshold, lambda u: graph(body, u, w), [v], maximum_iterations=4)
        case ("collect", times, body):

            def step(i, u, seen):
                u = graph(body, u, w)
                return i + 1, u, seen.write(i, u)

            start = (0, v, tf.TensorArray(tf.float64, times))
            return tf.reduce_sum(tf.while_loop(lambda i, *_: i < times, step, start)[2].stack())


@pytest.mark.parametrize(("tier", "examples"), [("numpy", 150), ("compiled", 25)])
def test_nested_control_flow_and_its_gradients_match_python(tier, examples):
    @settings(max_examples=examples)
    @given(programs, st.booleans())
    def check(program, resource):
        with tf.Graph().as_default(), tf.Session() as session:
            x = tf.placeholder(tf.float64, [])
            w = tf.Variable(np.float64(0.9), use_resource=resource)
            y = graph(program, x, w)
            fetches = [y, *tf.gradients(y, [x, w], unconnected_gradients="zero")]
            session.run(w.initializer)
            for start in (-0.8, 0.05, 1.1):
                with forced_tier(tier):
                    found = session.run(fetches, {x: start})
                np.testing.assert_allclose(found, python(program, np.array([start, 1, 0]), 0.9), rtol=1e-9, atol=1e-12)

    check()
