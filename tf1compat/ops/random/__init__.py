"""Top-level names for random numbers and initialisers."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.random.draws import (
        multinomial,
        random_crop,
        random_gamma,
        random_normal,
        random_poisson,
        random_shuffle,
        random_uniform,
        truncated_normal,
    )
    from tf1compat.ops.random.initializers import Constant as constant_initializer
    from tf1compat.ops.random.initializers import GlorotNormal as glorot_normal_initializer
    from tf1compat.ops.random.initializers import GlorotUniform as glorot_uniform_initializer
    from tf1compat.ops.random.initializers import Ones as ones_initializer
    from tf1compat.ops.random.initializers import Orthogonal as orthogonal_initializer
    from tf1compat.ops.random.initializers import RandomNormal as random_normal_initializer
    from tf1compat.ops.random.initializers import RandomUniform as random_uniform_initializer
    from tf1compat.ops.random.initializers import TruncatedNormal as truncated_normal_initializer
    from tf1compat.ops.random.initializers import UniformUnitScaling as uniform_unit_scaling_initializer
    from tf1compat.ops.random.initializers import VarianceScaling as variance_scaling_initializer
    from tf1compat.ops.random.initializers import Zeros as zeros_initializer
    from tf1compat.ops.random.seeds import get_seed, set_random_seed

__getattr__, __dir__ = lazy(__name__)
