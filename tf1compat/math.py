"""`tf.math`: arithmetic, reductions and special functions."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.nn import in_top_k, l2_normalize, log_softmax, softmax, softplus, softsign, top_k, zero_fraction
    from tf1compat.ops import invert_permutation
    from tf1compat.ops.math.binary import (
        accumulate_n,
        add,
        add_n,
        atan2,
        divide,
        equal,
        floordiv,
        floormod,
        greater,
        greater_equal,
        less,
        less_equal,
        logical_and,
        logical_or,
        logical_xor,
        maximum,
        minimum,
        multiply,
        multiply_no_nan,
        nextafter,
        not_equal,
        polyval,
        pow,
        scalar_mul,
        squared_difference,
        subtract,
        truediv,
        xdivy,
        xlogy,
    )
    from tf1compat.ops.math.binary import div_no_nan as divide_no_nan
    from tf1compat.ops.math.binary import floormod as mod
    from tf1compat.ops.math.casts import angle, conj, imag, real
    from tf1compat.ops.math.counting import bincount, confusion_matrix
    from tf1compat.ops.math.reductions import (
        argmax,
        argmin,
        count_nonzero,
        cumprod,
        cumsum,
        cumulative_logsumexp,
        reduce_all,
        reduce_any,
        reduce_euclidean_norm,
        reduce_logsumexp,
        reduce_max,
        reduce_mean,
        reduce_min,
        reduce_prod,
        reduce_std,
        reduce_sum,
        reduce_variance,
    )
    from tf1compat.ops.math.segments import (
        segment_max,
        segment_mean,
        segment_min,
        segment_prod,
        segment_sum,
        unsorted_segment_max,
        unsorted_segment_mean,
        unsorted_segment_min,
        unsorted_segment_prod,
        unsorted_segment_sqrt_n,
        unsorted_segment_sum,
    )
    from tf1compat.ops.math.special_functions import (
        bessel_i0,
        bessel_i0e,
        bessel_i1,
        bessel_i1e,
        betainc,
        digamma,
        erf,
        erfc,
        igamma,
        igammac,
        lbeta,
        lgamma,
        polygamma,
        zeta,
    )
    from tf1compat.ops.math.unary import (
        abs,
        acos,
        acosh,
        asin,
        asinh,
        atan,
        atanh,
        ceil,
        cos,
        cosh,
        exp,
        expm1,
        floor,
        is_finite,
        is_inf,
        is_nan,
        log,
        log1p,
        log_sigmoid,
        logical_not,
        negative,
        reciprocal,
        reciprocal_no_nan,
        rint,
        round,
        rsqrt,
        sigmoid,
        sign,
        sin,
        sinh,
        sqrt,
        square,
        tan,
        tanh,
    )
    from tf1compat.ops.math.value_checks import is_non_decreasing, is_strictly_increasing

__getattr__, __dir__ = lazy(__name__)
