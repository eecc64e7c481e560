"""contrib.quantize folds batch normalizations and tracks ranges under TensorFlow's variable names."""
import numpy as np
import tensorflow as tf

slim = tf.contrib.slim
images = np.random.RandomState(0).uniform(-2, 2, (2, 4, 4, 2)).astype("float32")


def fill_pattern(shape, dtype=None, partition_info=None):
    return tf.constant(np.sin(np.arange(1.0, np.prod(shape) + 1)).reshape(shape), tf.float32)


def build_network(is_training, fused):
    normalization = {"is_training": is_training, "fused": fused, "scale": True, "decay": 0.5}
    with slim.arg_scope([slim.conv2d, slim.separable_conv2d], normalizer_fn=slim.batch_norm,
                        normalizer_params=normalization, weights_initializer=fill_pattern):
        net = slim.conv2d(tf.constant(images), 3, 3, activation_fn=tf.nn.relu6)
        with tf.variable_scope("block"):
            net = tf.nn.relu(tf.raw_ops.AddV2(x=net, y=slim.separable_conv2d(net, None, 3, activation_fn=None)))
    net = slim.flatten(net * tf.nn.relu6(net + 3))
    return tf.identity(slim.fully_connected(net, 2, None, weights_initializer=fill_pattern))


for is_training, fused, options in [
    (True, True, {}),
    (True, False, {"quant_delay": 2, "freeze_bn_delay": 2}),
    (False, True, {"symmetric": True, "weight_bits": 4}),
]:
    with tf.Graph().as_default(), tf.Session() as session:
        output = build_network(is_training, fused)
        if is_training:
            tf.contrib.quantize.experimental_create_training_graph(**options)
        else:
            tf.contrib.quantize.experimental_create_eval_graph(**options)
        print([variable.op.name for variable in tf.global_variables() if variable.op.name.endswith("/max")])
        session.run(tf.global_variables_initializer())
        for _ in range(2):
            print(["%.3f" % value for value in session.run(output).ravel()])
