"""`tf.initializers`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops import global_variables_initializer as global_variables
    from tf1compat.ops import local_variables_initializer as local_variables
    from tf1compat.ops import tables_initializer
    from tf1compat.ops import variables_initializer as variables
    from tf1compat.ops.random.initializers import Constant as constant
    from tf1compat.ops.random.initializers import GlorotNormal as glorot_normal
    from tf1compat.ops.random.initializers import GlorotUniform as glorot_uniform
    from tf1compat.ops.random.initializers import Identity as identity
    from tf1compat.ops.random.initializers import Ones as ones
    from tf1compat.ops.random.initializers import Orthogonal as orthogonal
    from tf1compat.ops.random.initializers import RandomNormal as random_normal
    from tf1compat.ops.random.initializers import RandomUniform as random_uniform
    from tf1compat.ops.random.initializers import TruncatedNormal as truncated_normal
    from tf1compat.ops.random.initializers import UniformUnitScaling as uniform_unit_scaling
    from tf1compat.ops.random.initializers import VarianceScaling as variance_scaling
    from tf1compat.ops.random.initializers import Zeros as zeros
    from tf1compat.ops.random.initializers import he_normal, he_uniform, lecun_normal, lecun_uniform

__getattr__, __dir__ = lazy(__name__)
