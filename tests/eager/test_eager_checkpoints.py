import pytest

import tf1compat as tf


class LazyModel(tf.Module):
    def __call__(self):
        if not hasattr(self, "weight"):
            self.weight = tf.Variable(1.0)
        return self.weight * self.weight


def test_variables_and_slots_created_after_restore_get_their_values(tmp_path):
    original = tf.train.Checkpoint(model=LazyModel(), optimizer=tf.train.AdamOptimizer(0.1))
    original.optimizer.minimize(original.model)
    path = original.save(tmp_path / "model")
    original.optimizer.minimize(original.model)
    model, optimizer = LazyModel(), tf.train.AdamOptimizer(0.1)
    tf.train.Checkpoint(model=model, optimizer=optimizer).restore(path)
    optimizer.minimize(model)
    assert model.weight.numpy() == original.model.weight.numpy()


def test_a_variable_created_in_a_function_is_restored_before_the_function_runs(tmp_path):
    path = tf.train.Checkpoint(model=tf.train.Checkpoint(weight=tf.Variable(3.0))).save(tmp_path / "model")
    checkpoint = tf.train.Checkpoint(model=LazyModel())
    checkpoint.restore(path)
    assert tf.function(checkpoint.model)().numpy() == 9


def test_keras_predicts_with_weights_that_it_creates_after_restore(tmp_path):
    original, restored = (tf.keras.Sequential([tf.keras.layers.Dense(2)]) for _ in range(2))
    inputs = tf.ones([1, 3])
    expected = original(inputs).numpy()
    tf.train.Checkpoint(model=restored).restore(tf.train.Checkpoint(model=original).save(tmp_path / "model"))
    assert restored.predict(inputs.numpy()) == pytest.approx(expected)


def test_a_shape_mismatch_changes_no_variable(tmp_path):
    path = tf.train.Checkpoint(first=tf.Variable(1.0), second=tf.Variable([1.0])).save(tmp_path / "model")
    checkpoint = tf.train.Checkpoint(first=tf.Variable(5.0), second=tf.Variable([5.0, 5.0]))
    with pytest.raises(ValueError, match="second"):
        checkpoint.restore(path)
    assert checkpoint.first.numpy() == 5


def test_an_iterator_resumes_and_a_manager_deletes_old_checkpoints(tmp_path):
    checkpoint = tf.train.Checkpoint(iterator=iter(tf.data.Dataset.range(9)))
    manager = tf.train.CheckpointManager(checkpoint, tmp_path, max_to_keep=1)
    for _ in range(2):
        next(checkpoint.iterator)
        manager.save()
    next(checkpoint.iterator)
    checkpoint.restore(manager.latest_checkpoint).assert_consumed()
    assert (next(checkpoint.iterator).numpy(), manager.checkpoints) == (2, [str(tmp_path / "ckpt-2")])


def test_a_name_based_saver_needs_no_session(tmp_path):
    variable = tf.Variable(1.0, name="weight")
    saver = tf.contrib.eager.Saver([variable])
    path = saver.save(tmp_path / "model", global_step=tf.Variable(4))
    variable.assign(2.0)
    saver.restore(path)
    assert (variable.numpy(), path) == (1, str(tmp_path / "model-4"))
    with tf.contrib.eager.restore_variables_on_create(path):
        assert tf.Variable(0.0, name="weight").numpy() == 1


@pytest.mark.parametrize("decorate", [lambda function: function, tf.function])
def test_v2_summaries_reach_the_event_file(tmp_path, decorate):
    summary = tf.compat.v2.summary
    writer = summary.create_file_writer(tmp_path)

    def write_summaries():
        summary.scalar("loss", 0.5, step=3)
        summary.histogram("weights", [0.0, 1.0, 1.0], step=3, buckets=2)
        summary.image("digit", tf.zeros([1, 2, 4, 1]), step=3)

    with writer.as_default():
        decorate(write_summaries)()
    writer.close()
    events = tf.train.summary_iterator(str(next(tmp_path.iterdir())))
    values = {value.tag: tf.make_ndarray(value.tensor).tolist() for event in events for value in event.summary.value}
    assert (values["loss"], values["weights"], values["digit"][:2]) == (0.5, [[0, 0.5, 1], [0.5, 1, 2]], [b"4", b"2"])
