"""Top-level names for making, reshaping, slicing and indexing arrays."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.arrays.blocks import (
        batch_to_space,
        batch_to_space_nd,
        depth_to_space,
        required_space_to_batch_paddings,
        space_to_batch,
        space_to_batch_nd,
        space_to_depth,
    )
    from tf1compat.ops.arrays.diagonals import (
        diag,
        diag_part,
        eye,
        matrix_band_part,
        matrix_diag,
        matrix_diag_part,
        matrix_set_diag,
    )
    from tf1compat.ops.arrays.filling import fill, meshgrid, one_hot, ones, ones_like, sequence_mask, zeros, zeros_like
    from tf1compat.ops.arrays.gathering import batch_gather, boolean_mask, gather, gather_nd, repeat, where, where_v2
    from tf1compat.ops.arrays.joining import concat, pad, parallel_stack, split, stack, tile, unstack
    from tf1compat.ops.arrays.partitioning import (
        dynamic_partition,
        dynamic_stitch,
        setdiff1d,
        unique,
        unique_with_counts,
    )
    from tf1compat.ops.arrays.patches import extract_image_patches, extract_volume_patches
    from tf1compat.ops.arrays.quantized import dequantize, quantize, quantize_v2
    from tf1compat.ops.arrays.scattering import (
        batch_scatter_update,
        scatter_add,
        scatter_div,
        scatter_max,
        scatter_min,
        scatter_mul,
        scatter_nd,
        scatter_nd_add,
        scatter_nd_sub,
        scatter_nd_update,
        scatter_sub,
        scatter_update,
        tensor_scatter_add,
        tensor_scatter_nd_add,
        tensor_scatter_nd_sub,
        tensor_scatter_nd_update,
        tensor_scatter_sub,
        tensor_scatter_update,
    )
    from tf1compat.ops.arrays.shaping import (
        bitcast,
        broadcast_dynamic_shape,
        broadcast_static_shape,
        broadcast_to,
        ensure_shape,
        expand_dims,
        matrix_transpose,
        rank,
        reshape,
        shape,
        shape_n,
        size,
        squeeze,
        transpose,
    )
    from tf1compat.ops.arrays.slicing import slice, strided_slice
    from tf1compat.ops.arrays.sorting import (
        argsort,
        invert_permutation,
        reverse,
        reverse_sequence,
        reverse_v2,
        roll,
        searchsorted,
        sort,
        unravel_index,
    )

__getattr__, __dir__ = lazy(__name__)
