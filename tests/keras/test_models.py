"""What Keras's models and layers do that recorded rows can't show."""

import copy

import tf1compat as tf

layers = tf.keras.layers


def test_a_frozen_layer_trains_nothing_and_moves_no_average():
    model = tf.keras.Sequential([layers.Dense(2), layers.BatchNormalization()])
    model(tf.zeros([4, 3]), training=True)
    assert (len(model.trainable_variables), len(model.updates)) == (4, 2)
    model.layers[1].trainable = False
    assert (len(model.trainable_variables), len(model.non_trainable_variables), model.updates) == (2, 4, [])


def test_an_output_shape_is_found_without_building_the_layer():
    layer = layers.Conv2D(5, 3, strides=2)
    assert layer.compute_output_shape((None, 9, 9, 1)).as_list() == [None, 4, 4, 5]
    assert (layer.weights, tf.get_default_graph().get_operations()) == ([], [])


def test_copies_of_a_layer_have_variables_of_their_own():
    layer = layers.Dense(2, "relu")
    twins = [layer, copy.deepcopy(layer), layers.Dense.from_config(layer.get_config())]
    assert {twin(tf.zeros([1, 3])).op.type for twin in twins} == {"Relu"}
    assert len({twin.kernel for twin in twins}) == 3


def test_a_model_thousands_of_layers_deep_can_be_called_again():
    x = start = tf.keras.Input((1,))
    for _ in range(2000):
        x = layers.Lambda(tf.negative)(x)
    with tf.Session() as session:
        assert session.run(tf.keras.Model(start, x)(tf.constant([[3.0]]))).item() == 3


def test_recurrent_dropout_keeps_its_mask_across_steps():
    layer = layers.SimpleRNN(1, None, False, "ones", "zeros", dropout=0.5, return_sequences=True)
    outputs = layer(tf.ones([16, 3, 8]), training=True)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        steps = session.run(outputs)[..., 0]
    assert (steps == steps[:, :1]).all()
    assert len(set(steps[:, 0])) > 1


def test_skipgrams_pair_each_word_with_its_neighbours():
    pairs, labels = tf.keras.preprocessing.sequence.skipgrams([1, 2, 0, 3], 9, window_size=1)
    assert sorted(pair for pair, label in zip(pairs, labels) if label) == [[1, 2], [2, 1]]
    assert labels.count(0) == 2


def test_a_progress_bar_ends_with_means_weighted_by_steps(capsys):
    bar = tf.keras.utils.Progbar(4, verbose=2)
    bar.add(1, [("loss", 4.0)])
    bar.add(3, [("loss", 0.0)])
    assert capsys.readouterr().out.endswith(" - loss: 1.0000\n")


def test_a_serialized_regularizer_comes_back_the_same():
    regularizers = tf.keras.regularizers
    twin = regularizers.deserialize(regularizers.serialize(regularizers.l2(0.5)))
    assert (twin.l1, twin.l2) == (0, 0.5)
    assert tf.keras.activations.deserialize("mine", {"mine": abs}) is abs
