"""`tf.contrib.distributions.bijectors`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.distributions.bijectors.elementwise import (
        Gumbel,
        Inline,
        Kumaraswamy,
        PowerTransform,
        SinhArcsinh,
        Softsign,
        Square,
    )
    from tf1compat.contrib.distributions.bijectors.flows import (
        MaskedAutoregressiveFlow,
        RealNVP,
        masked_autoregressive_default_template,
        masked_dense,
        real_nvp_default_template,
    )
    from tf1compat.contrib.distributions.bijectors.multivariate import (
        Affine,
        AffineLinearOperator,
        CholeskyOuterProduct,
        FillTriangular,
        MatrixInverseTriL,
        Ordered,
        Permute,
        Reshape,
        ScaleTriL,
        SoftmaxCentered,
        TransformDiagonal,
    )
    from tf1compat.contrib.distributions.bijectors.transforms import (
        AffineScalar,
        Bijector,
        Chain,
        Exp,
        Identity,
        Invert,
        Sigmoid,
        Softplus,
    )

__getattr__, __dir__ = lazy(__name__)
