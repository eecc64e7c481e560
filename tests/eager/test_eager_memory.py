import gc
import weakref

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.eager.state import get_eager_state


def make_training_step():
    table, kernel = tf.Variable(tf.ones([50, 8])), tf.Variable(tf.ones([8, 3]))
    optimizer = tf.train.AdamOptimizer(tf.train.exponential_decay(0.1, tf.Variable(0), 10, 0.5))

    def step():
        with tf.GradientTape() as tape:
            logits = tf.matmul(tf.nn.dropout(tf.gather(table, [1, 2]), rate=0.1), kernel)
            loss = tf.losses.sparse_softmax_cross_entropy([0, 1], logits)
        optimizer.apply_gradients(zip(tape.gradient(loss, [table, kernel]), [table, kernel]))

    return step


def make_seeded_draws():
    tf.set_random_seed(1)
    return lambda: tf.random_normal([4])


def make_dataset_epochs():
    scale = tf.Variable(2.0)
    return lambda: list(tf.data.Dataset.range(3).map(lambda _: scale * tf.random_uniform([])).batch(2))


def make_temporary_functions():
    scale = tf.Variable(2.0)
    return lambda: tf.function(lambda x: x * scale + tf.random_uniform([]), autograph=False)(tf.constant(1.0))


def make_temporary_resources():
    def step():
        tf.Variable(np.zeros(100))
        tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1]), 0).lookup(tf.constant("a"))

    return step


@pytest.mark.parametrize(
    "make_step",
    [make_training_step, make_seeded_draws, make_dataset_epochs, make_temporary_functions, make_temporary_resources],
)
def test_steps_retain_no_memory(make_step):
    step, step_count = make_step(), 10

    def count_retained_objects():
        for _ in range(step_count):
            step()
        while gc.collect():  # Finalizers release more cycles.
            pass
        return len(gc.get_objects()) + len(get_eager_state().variables.arrays)

    gc.freeze()  # Leaves the objects of other tests out of the count, and out of each collection.
    try:
        before, after = count_retained_objects(), count_retained_objects()
    finally:
        gc.unfreeze()
    assert after - before < step_count


def test_intermediate_results_are_freed_without_the_cycle_collector():
    gc.disable()
    try:
        source = tf.ones([3])
        with tf.GradientTape() as tape:
            tape.watch(source)
            intermediate = source * 2
            result = tf.reduce_sum(intermediate[1:] * 3)
        reference = weakref.ref(intermediate)
        del intermediate
        tape.gradient(result, source)
        assert reference() is None
    finally:
        gc.enable()


def test_a_function_keeps_its_variables_alive_until_it_is_collected():
    variable = tf.Variable(3.0)
    node, function = variable.op, tf.function(variable.read_value).get_concrete_function()
    del variable
    assert function().numpy() == 3
    del function
    gc.collect()
    gc.collect()
    assert node not in get_eager_state().variables.arrays
