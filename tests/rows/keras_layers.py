"""Short names for the rows of keras_layers.txt."""

# ruff: noqa: F821


def seeded(seed=1):
    return tf.random_uniform_initializer(-1, 1, seed=seed)


def recurrent(layer_class, **options):
    """A recurrent layer of two units whose start depends on no count of nodes."""
    return layer_class(
        2, kernel_initializer=seeded(1), recurrent_initializer=seeded(2), bias_initializer=seeded(3), **options
    )


def names(variables):
    return " ".join(variable.name for variable in variables)


class Scaled(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.stages = [K.Dense(3, "tanh"), K.BatchNormalization(), K.Dropout(0.5)]
        self.gain = tf.Variable(2.0, name="gain")

    def call(self, inputs, training=None):
        for stage in self.stages:
            inputs = stage(inputs)
        return inputs * self.gain


tf.set_random_seed(1)
keras, K, B = tf.keras, tf.keras.layers, tf.keras.backend
