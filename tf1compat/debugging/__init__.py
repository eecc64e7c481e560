"""`tf.debugging`: assertions and checks."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.debugging.placement import get_log_device_placement, set_log_device_placement
    from tf1compat.ops import Assert
    from tf1compat.ops.math.shape_checks import (
        assert_integer,
        assert_proper_iterable,
        assert_rank,
        assert_rank_at_least,
        assert_rank_in,
        assert_same_float_dtype,
        assert_scalar,
        assert_shapes,
        assert_type,
        is_numeric_tensor,
    )
    from tf1compat.ops.math.unary import is_finite, is_inf, is_nan
    from tf1compat.ops.math.value_checks import (
        assert_all_finite,
        assert_equal,
        assert_greater,
        assert_greater_equal,
        assert_less,
        assert_less_equal,
        assert_near,
        assert_negative,
        assert_non_negative,
        assert_non_positive,
        assert_none_equal,
        assert_positive,
        check_numerics,
        is_non_decreasing,
        is_strictly_increasing,
    )

__getattr__, __dir__ = lazy(__name__)
