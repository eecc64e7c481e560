"""Defun's functions, with a gradient given as Python, as another Defun, or not at all."""
import tensorflow as tf
from tensorflow.python.framework import function


@function.Defun(python_grad_func=lambda op, g: g * 3.0 + op.inputs[0], shape_func=lambda op: [op.inputs[0].get_shape()])
def square(x):
    return x * x


@function.Defun(tf.float32, tf.float32, tf.float32)
def swapped(a, b, g):
    return g * a, g * b


@function.Defun(tf.float32, tf.float32, grad_func=swapped, noinline=True)
def product(a, b):
    return a * b


@function.Defun(tf.float32)
def both(x):
    return x + 1.0, tf.exp(x)


x, y = tf.constant([1.0, 2.0]), tf.constant([5.0, 7.0])
with tf.variable_scope("through", use_resource=True):
    rounded = tf.grad_pass_through(tf.floor)(x * 1.5)
with tf.Session() as sess:
    print(square(x).shape, sess.run([square(x), tf.gradients(square(x), x)]))
    print(sess.run([product(x, y), tf.gradients(product(x, y), [x, y])]))
    print(sess.run([both(x), tf.gradients(both(x)[1], x)]))
    print(sess.run([rounded, tf.gradients(rounded, x)]))
