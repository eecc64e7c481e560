"""The private names that libraries built on TensorFlow import."""

import glob
import inspect

import tensorflow as tf
from tensorflow.python import pywrap_tensorflow, tf2
from tensorflow.python.framework import dtypes
from tensorflow.python.ops import metrics_impl, resource_variable_ops
from tensorflow.python.util import tf_decorator


def double(x):
    return 2 * x


wrapper = tf_decorator.make_decorator(double, lambda *args: double(*args) + 1)
wrappers, inner = tf_decorator.unwrap(wrapper)
print(wrapper.__name__, wrapper(1), inspect.signature(wrapper), len(wrappers), inner is double, tf2.enabled())

plain, resource = tf.Variable(1.0), tf.Variable(1.0, use_resource=True)
print([isinstance(v, resource_variable_ops.ResourceVariable) for v in (plain, resource)])
print(plain.dtype == dtypes.float32_ref, tf.contrib.memory_stats.MaxBytesInUse().shape)
print([t.shape.as_list() for t in metrics_impl._remove_squeezable_dimensions(tf.ones([2, 1]), [1, 2], [[1], [2]])])

fed = tf.placeholder(tf.int32, name="fed")
print(fed._op.type, fed._dtype.name, fed._value_index, fed.op._graph is fed.graph, len((-fed).op._inputs))

writer = pywrap_tensorflow.EventsWriter(b"progress")
writer.WriteEvent(tf.Event(step=7))
writer.Flush()
writer.Close()
print([event.step for event in tf.train.summary_iterator(glob.glob("progress.out.tfevents.*")[0])])
