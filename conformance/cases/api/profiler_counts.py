"""tf.profiler's counts of parameters and floating-point operations."""
import os
import sys

import tensorflow as tf

# TF writes its progress straight to the descriptor.
sys.stdout = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)

x = tf.placeholder(tf.float32, [2, 8, 8, 3])
h = tf.layers.max_pooling2d(tf.layers.conv2d(x, 4, 3, activation=tf.nn.relu), 2, 2)
h = tf.layers.conv2d_transpose(tf.layers.separable_conv2d(h, 5, 2), 2, 3, 2)
logits = tf.layers.dense(tf.reshape(h, [2, 50]), 10)
tf.reduce_mean(tf.nn.softmax(logits)) + tf.nn.l2_loss(logits) * tf.reduce_sum(tf.rsqrt(logits))
tf.square(tf.placeholder(tf.float32, [None, 3]))
tf.train.get_or_create_global_step()

Builder = tf.profiler.ProfileOptionBuilder
parameters = tf.profiler.profile(options=Builder(Builder.trainable_variables_parameter()).with_empty_output().build())
print(parameters.total_parameters, [(child.name, child.total_parameters) for child in parameters.children])
quiet = Builder(Builder.float_operation()).with_empty_output()
print(tf.profiler.profile(tf.get_default_graph(), cmd="op", options=quiet.build()).total_float_ops)
print([(child.name, child.total_float_ops) for child in tf.profiler.profile(options=quiet.build()).children[:5]])
print(tf.profiler.profile(options=quiet.with_node_names(hide_name_regexes=[".*Initializer.*"]).build()).total_float_ops)
