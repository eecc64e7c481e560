"""Names that TensorFlow dropped on its way to 1.0, each with the function that took its place."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops import abs as complex_abs
    from tf1compat.ops import cholesky as batch_cholesky
    from tf1compat.ops import cholesky_solve as batch_cholesky_solve
    from tf1compat.ops import concat as concat_v2
    from tf1compat.ops import fft as batch_fft
    from tf1compat.ops import fft2d as batch_fft2d
    from tf1compat.ops import fft3d as batch_fft3d
    from tf1compat.ops import ifft as batch_ifft
    from tf1compat.ops import ifft2d as batch_ifft2d
    from tf1compat.ops import ifft3d as batch_ifft3d
    from tf1compat.ops import matrix_band_part as batch_matrix_band_part
    from tf1compat.ops import matrix_determinant as batch_matrix_determinant
    from tf1compat.ops import matrix_diag as batch_matrix_diag
    from tf1compat.ops import matrix_diag_part as batch_matrix_diag_part
    from tf1compat.ops import matrix_inverse as batch_matrix_inverse
    from tf1compat.ops import matrix_set_diag as batch_matrix_set_diag
    from tf1compat.ops import matrix_solve as batch_matrix_solve
    from tf1compat.ops import matrix_solve_ls as batch_matrix_solve_ls
    from tf1compat.ops import matrix_transpose as batch_matrix_transpose
    from tf1compat.ops import matrix_triangular_solve as batch_matrix_triangular_solve
    from tf1compat.ops import multiply as mul
    from tf1compat.ops import negative as neg
    from tf1compat.ops import reciprocal as inv
    from tf1compat.ops import self_adjoint_eig as batch_self_adjoint_eig
    from tf1compat.ops import self_adjoint_eigvals as batch_self_adjoint_eigvals
    from tf1compat.ops import setdiff1d as list_diff
    from tf1compat.ops import setdiff1d as listdiff
    from tf1compat.ops import stack as pack
    from tf1compat.ops import subtract as sub
    from tf1compat.ops import unstack as unpack
    from tf1compat.ops.legacy_aliases.old_arguments import batch_matmul, batch_svd, select, split_v

__getattr__, __dir__ = lazy(__name__)
