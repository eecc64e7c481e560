import pytest

import tf1compat as tf
from tf1compat.eager.context import eager_mode

tfe = tf.contrib.eager


def test_metrics_accumulate_and_reset():
    with eager_mode():
        mean, accuracy = tfe.metrics.Mean(), tfe.metrics.SparseAccuracy()
        mean([1, 3])
        mean(10, weights=2)
        accuracy([0, 0], [[0.9, 0.1], [0.2, 0.8]])
        assert (mean.value(), accuracy.value()) == (6, 0.5)
        mean.init_variables()
        mean(2)
        assert mean.value() == 2


def test_a_metric_accumulates_in_a_graph():
    with tf.Graph().as_default(), tf.Session() as session:
        mean, value = tfe.metrics.Mean(), tf.placeholder(tf.float32)
        accumulate = mean(value)
        session.run(mean.init_variables())
        for number in (1, 4):
            session.run(accumulate, {value: number})
        assert session.run(mean.result()) == 2.5


def test_gradient_functions_select_parameters_by_name_and_nest():
    with eager_mode():
        slope = tfe.gradients_function(lambda scale, x: scale * x**3, ["x"])
        curvature = tfe.gradients_function(lambda x: slope(2.0, x)[0])
        assert (float(slope(2.0, 2.0)[0]), float(curvature(3.0)[0])) == pytest.approx((24, 36))


def test_a_network_restores_variables_that_it_creates_later(tmp_path):
    def create_network():
        return tfe.Sequential([tf.layers.Dense(2, name="hidden"), tf.tanh])

    with tf.Graph().as_default(), eager_mode():
        original, restored, inputs = create_network(), create_network(), tf.ones([1, 3])
        expected = original(inputs).numpy().tolist()
        tfe.restore_network_checkpoint(restored, tfe.save_network_checkpoint(original, tmp_path / "network"))
        assert restored(inputs).numpy().tolist() == expected
