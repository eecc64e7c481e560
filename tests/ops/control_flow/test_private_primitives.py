"""The private control flow and gradient functions that libraries import."""

from tf1compat.python.ops import control_flow_ops, custom_gradient, functional_ops, gen_control_flow_ops, gradients_impl

import tf1compat as tf


def test_functional_ops_branch_and_iterate():
    x = tf.constant(3.0)
    fetches = [
        functional_ops.If(x > 5, [x], lambda a: a + 1, lambda a: a * 2),
        functional_ops.While([x, [1.0]], lambda n, _: n > 0, lambda n, items: (n - 1, tf.concat([items, [n]], 0)))[1],
        functional_ops.For(5, 0, -2, [0], lambda i, digits: 10 * digits + i),
    ]
    with tf.Session() as session:
        branch, items, digits = session.run(fetches)
    assert (branch, items.tolist(), digits) == ([6], [1, 3, 2, 1], [531])


def test_a_loop_can_be_assembled_from_primitives():
    first = control_flow_ops._Enter(0, "frame")
    step, limit = (gen_control_flow_ops.enter(value, "frame", True) for value in (3, 10))
    current, _ = control_flow_ops.merge([first, first])
    last, running = control_flow_ops.switch(current, control_flow_ops.loop_cond(current < limit))
    current.op._update_input(1, control_flow_ops.next_iteration(running + step))
    with tf.Session() as session:
        assert session.run(control_flow_ops.exit(last)) == 12


def test_hessian_vector_product():
    x = tf.constant([1.0, 2.0])
    (product,) = gradients_impl._hessian_vector_product(x[0] ** 2 * x[1], [x], [tf.constant([1.0, 10.0])])
    with tf.Session() as session:
        assert session.run(product).tolist() == [24, 2]


def test_dependent_variables_exclude_those_behind_the_inputs():
    hidden, used = tf.Variable(1.0), tf.Variable(2.0)
    inputs = hidden * 2
    assert custom_gradient.get_dependent_variables([inputs], [inputs * used]) == [used]
