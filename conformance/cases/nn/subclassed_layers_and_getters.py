# A user's own tf.layers.Layer, a custom getter, and arg_scope on a user's function.
import numpy as np
import tensorflow as tf

slim = tf.contrib.slim
tf.set_random_seed(3)


class Gated(tf.layers.Layer):
    def __init__(self, units, **kwargs):
        super().__init__(**kwargs)
        self.inner = tf.layers.Dense(units, name="inner")

    def build(self, shape):
        self.gate = self.add_variable("gate", [shape[-1]], regularizer=tf.nn.l2_loss)
        self.calls = self.add_weight("calls", [], tf.int32, trainable=False)

    def call(self, x):
        self.add_update(tf.assign_add(self.calls, 1))
        return self.inner(x * tf.sigmoid(self.gate)) + tf.get_variable("shift", [])


def doubled(getter, name, *args, **kwargs):
    print("getting", name, kwargs["trainable"])
    return 2 * getter(name, *args, **kwargs)


@slim.add_arg_scope
def block(x, width=1, scope=None):
    return slim.fully_connected(x, width, scope=scope)


x = tf.constant(np.arange(6.0).reshape(2, 3), tf.float32)
layer = Gated(2)
outputs = [layer(x), layer(x + 1)]
with tf.variable_scope("twice", custom_getter=doubled):
    outputs.append(tf.layers.dense(x, 1))
with slim.arg_scope([block], width=3) as saved:
    with slim.arg_scope([slim.fully_connected], activation_fn=tf.tanh):
        outputs.append(block(x))
with slim.arg_scope(saved):
    outputs += [block(x, scope="again"), block(x, width=2)]

print([v.name for v in layer.trainable_variables], [v.name for v in layer.non_trainable_variables])
print([v.name for v in tf.global_variables()])
print(len(tf.get_collection(tf.GraphKeys.UPDATE_OPS)), len(tf.losses.get_regularization_losses()))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for output in outputs:
        print(output.name, session.run(output).ravel().tolist())
    session.run(layer.updates[0])
    print(session.run(layer.calls))
