"""`tf.distributions`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.distributions.base import (
        FULLY_REPARAMETERIZED,
        NOT_REPARAMETERIZED,
        Distribution,
        RegisterKL,
        ReparameterizationType,
        kl_divergence,
    )
    from tf1compat.distributions.discrete import Bernoulli, Categorical, DirichletMultinomial, Multinomial
    from tf1compat.distributions.positive import Beta, Dirichlet, Exponential, Gamma
    from tf1compat.distributions.real_line import Laplace, Normal, StudentT, Uniform

__getattr__, __dir__ = lazy(__name__)
