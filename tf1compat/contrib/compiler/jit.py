"""`tf.contrib.compiler.jit`."""

from tf1compat.xla.experimental import jit_scope

experimental_jit_scope = jit_scope
