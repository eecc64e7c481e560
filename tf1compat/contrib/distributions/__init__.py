"""`tf.contrib.distributions`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.distributions import bijectors
    from tf1compat.contrib.distributions.compound import (
        Independent,
        Mixture,
        MixtureSameFamily,
        TransformedDistribution,
    )
    from tf1compat.contrib.distributions.constrained import (
        BetaWithSoftplusConcentration,
        Chi2WithAbsDf,
        ExponentialWithSoftplusRate,
        GammaWithSoftplusConcentrationRate,
        InverseGammaWithSoftplusConcentrationRate,
        LaplaceWithSoftplusScale,
        StudentTWithAbsDfSoftplusScale,
    )
    from tf1compat.contrib.distributions.derived import (
        Kumaraswamy,
        MultivariateNormalDiagPlusLowRank,
        QuantizedDistribution,
        SinhArcsinh,
    )
    from tf1compat.contrib.distributions.deterministic import Deterministic, VectorDeterministic
    from tf1compat.contrib.distributions.scalars import (
        Binomial,
        Cauchy,
        Chi2,
        Geometric,
        HalfNormal,
        InverseGamma,
        Logistic,
        NegativeBinomial,
        NormalWithSoftplusScale,
        Poisson,
        RelaxedBernoulli,
    )
    from tf1compat.contrib.distributions.shaping import (
        fill_triangular,
        fill_triangular_inverse,
        matrix_diag_transform,
        softplus_inverse,
        tridiag,
    )
    from tf1compat.contrib.distributions.statistics import (
        SeedStream,
        assign_moving_mean_variance,
        moving_mean_variance,
        normal_conjugates_known_scale_posterior,
        normal_conjugates_known_scale_predictive,
        percentile,
        reduce_weighted_logsumexp,
    )
    from tf1compat.contrib.distributions.vectors import (
        ExpRelaxedOneHotCategorical,
        MultivariateNormalDiag,
        MultivariateNormalDiagWithSoftplusScale,
        MultivariateNormalFullCovariance,
        MultivariateNormalTriL,
        OneHotCategorical,
        RelaxedOneHotCategorical,
    )
    from tf1compat.contrib.distributions.wishart import WishartCholesky, WishartFull
    from tf1compat.contrib.distributions.wrappers import Autoregressive, BatchReshape
    from tf1compat.distributions import *

__getattr__, __dir__ = lazy(__name__)
