"""`tf.linalg`: products, decompositions, solvers and linear operators."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.linalg.derived_operators import (
        LinearOperatorAdjoint,
        LinearOperatorBlockDiag,
        LinearOperatorComposition,
        LinearOperatorInversion,
        LinearOperatorKronecker,
        LinearOperatorLowRankUpdate,
    )
    from tf1compat.linalg.linear_operator import LinearOperator
    from tf1compat.linalg.structured_operators import (
        LinearOperatorCirculant,
        LinearOperatorCirculant2D,
        LinearOperatorCirculant3D,
        LinearOperatorDiag,
        LinearOperatorFullMatrix,
        LinearOperatorHouseholder,
        LinearOperatorIdentity,
        LinearOperatorLowerTriangular,
        LinearOperatorScaledIdentity,
        LinearOperatorToeplitz,
        LinearOperatorZeros,
    )
    from tf1compat.nn import l2_normalize
    from tf1compat.ops import diag as tensor_diag
    from tf1compat.ops import diag_part as tensor_diag_part
    from tf1compat.ops import eye, global_norm, matrix_transpose
    from tf1compat.ops import matrix_band_part as band_part
    from tf1compat.ops import matrix_diag as diag
    from tf1compat.ops import matrix_diag_part as diag_part
    from tf1compat.ops import matrix_set_diag as set_diag
    from tf1compat.ops import matrix_transpose as transpose
    from tf1compat.ops.math.contractions import einsum, tensordot
    from tf1compat.ops.math.matrices import (
        adjoint,
        cholesky,
        cholesky_solve,
        expm,
        logdet,
        logm,
        lu,
        matrix_rank,
        norm,
        normalize,
        pinv,
        qr,
        slogdet,
        svd,
        trace,
        tridiagonal_matmul,
        tridiagonal_solve,
    )
    from tf1compat.ops.math.matrices import matrix_determinant as det
    from tf1compat.ops.math.matrices import matrix_inverse as inv
    from tf1compat.ops.math.matrices import matrix_solve as solve
    from tf1compat.ops.math.matrices import matrix_solve_ls as lstsq
    from tf1compat.ops.math.matrices import matrix_square_root as sqrtm
    from tf1compat.ops.math.matrices import matrix_triangular_solve as triangular_solve
    from tf1compat.ops.math.matrices import self_adjoint_eig as eigh
    from tf1compat.ops.math.matrices import self_adjoint_eigvals as eigvalsh
    from tf1compat.ops.math.products import cross, matmul, matvec

__getattr__, __dir__ = lazy(__name__)
