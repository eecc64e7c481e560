"""An optimizer built from TF's private modules, as research code writes them."""
import tensorflow as tf
from tensorflow.python.ops import state_ops
from tensorflow.python.training import moving_averages, optimizer, slot_creator, training_ops


class SmoothedMomentum(optimizer.Optimizer):
    def _create_slots(self, var_list):
        self.count = self._create_non_slot_variable(0.0, "count", var_list[0])
        for var in var_list:
            self._zeros_slot(var, "velocity", self._name)

    def _prepare(self):
        self.rate = 0.1 / (1 + self.count)

    def _apply_dense(self, grad, var):
        return training_ops.apply_momentum(var, self.get_slot(var, "velocity"), self.rate, grad, 0.5).op

    def _finish(self, update_ops, name_scope):
        with tf.control_dependencies(update_ops):
            return tf.group(state_ops.assign_add(self.count, 1), name=name_scope)


w = tf.Variable([1.0, -2.0], name="w")
train = SmoothedMomentum(False, "Smoothed").minimize(tf.reduce_sum(w * w))
smooth = moving_averages.assign_moving_average(slot_creator.create_zeros_slot(w, "smooth"), w, 0.9)
print(train.name, [v.op.name for v in tf.global_variables()])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for _ in range(3):
        sess.run(train)
        print(sess.run(w).tolist(), sess.run(smooth).tolist())
