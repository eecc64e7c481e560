"""`tf.dtypes`: element types, and conversions between them."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.graph.dtypes import (
        QUANTIZED_DTYPES,
        DType,
        as_dtype,
        bfloat16,
        bool,
        complex64,
        complex128,
        double,
        float16,
        float32,
        float64,
        half,
        int8,
        int16,
        int32,
        int64,
        qint8,
        qint16,
        qint32,
        quint8,
        quint16,
        resource,
        string,
        uint8,
        uint16,
        uint32,
        uint64,
        variant,
    )
    from tf1compat.ops import as_string
    from tf1compat.ops.math.casts import cast, complex, saturate_cast

__getattr__, __dir__ = lazy(__name__)
