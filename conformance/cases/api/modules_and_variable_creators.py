"""tf.Module finds its variables; creator scopes see every new variable, innermost first."""
import tensorflow as tf


class TinyBlock(tf.Module):
    def __init__(self, inner=None, name=None):
        super().__init__(name)
        self.inner = inner
        with self.name_scope:
            self.z = [tf.Variable(1.0, name="z")]
            self.a = {"k": tf.Variable(2.0, name="a", trainable=False)}

    @tf.Module.with_name_scope
    def __call__(self, x):
        return tf.multiply(x, self.z[0], name="out")


block = TinyBlock(TinyBlock(), "top")
print([v.name for v in block.variables], [v.name for v in block.trainable_variables])
print([m.name for m in block.submodules], block(1.0).name)


def freeze(create, **options):
    print("freeze", options["name"])
    options["trainable"] = False
    return create(**options)


def rename(create, **options):
    print("rename", options["name"])
    options["name"] += "_x"
    return create(**options)


with tf.variable_creator_scope(freeze), tf.variable_creator_scope(rename):
    made = [tf.Variable(1.0, name="v"), tf.get_variable("g", [2])]
print([(v.name, v.trainable) for v in made], tf.Variable(0, name="after").trainable)
print(tf.nest.flatten({"b": 1, "a": (2, 3)}), tf.version.VERSION, isinstance(made[0], tf.RaggedTensor))
