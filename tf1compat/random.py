"""`tf.random`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.random.candidates import (
        all_candidate_sampler,
        fixed_unigram_candidate_sampler,
        learned_unigram_candidate_sampler,
        log_uniform_candidate_sampler,
        uniform_candidate_sampler,
    )
    from tf1compat.ops.random.draws import (
        categorical,
        multinomial,
        stateless_categorical,
        stateless_multinomial,
        stateless_normal,
        stateless_truncated_normal,
        stateless_uniform,
        truncated_normal,
    )
    from tf1compat.ops.random.draws import random_gamma as gamma
    from tf1compat.ops.random.draws import random_normal as normal
    from tf1compat.ops.random.draws import random_poisson as poisson
    from tf1compat.ops.random.draws import random_shuffle as shuffle
    from tf1compat.ops.random.draws import random_uniform as uniform
    from tf1compat.ops.random.seeds import get_seed, set_random_seed

__getattr__, __dir__ = lazy(__name__)
