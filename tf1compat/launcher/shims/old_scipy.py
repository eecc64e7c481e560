"""Functions and arguments that SciPy removed or changed."""

from collections import namedtuple
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tf1compat.launcher.shims.patching import Function, adapt, add_missing, rename_keywords

ModeResult = namedtuple("ModeResult", "mode count")
_SPLINE_DEGREES = {"linear": 1, "cubic": 3, "quintic": 5}
_VECTOR_DISTANCES = "braycurtis canberra chebyshev cityblock correlation cosine euclidean hamming minkowski sqeuclidean"


class interp2d:
    """A spline through values on a grid, or at scattered points."""

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        z: ArrayLike,
        kind: str = "linear",
        copy: bool = True,
        bounds_error: bool = False,
        fill_value: float | None = None,
    ) -> None:
        from scipy import interpolate

        if kind not in _SPLINE_DEGREES:
            raise ValueError(f"kind must be one of {', '.join(_SPLINE_DEGREES)}, got {kind!r}")
        degree = _SPLINE_DEGREES[kind]
        self.x, self.y, values = np.ravel(x), np.ravel(y), np.asarray(z)
        self.bounds_error, self.fill_value = bounds_error, fill_value
        if values.size == self.x.size * self.y.size:
            x_order, y_order = np.argsort(self.x), np.argsort(self.y)
            grid = values.reshape(self.y.size, self.x.size).T if values.ndim == 2 else values.reshape(self.x.size, -1)
            grid = grid[x_order][:, y_order]
            spline = interpolate.RectBivariateSpline(self.x[x_order], self.y[y_order], grid, kx=degree, ky=degree)
            self.tck = (*spline.tck, degree, degree)
        else:
            self.tck = interpolate.bisplrep(self.x, self.y, values.ravel(), kx=degree, ky=degree, s=0.0)

    def __call__(self, x: ArrayLike, y: ArrayLike, dx: int = 0, dy: int = 0, assume_sorted: bool = False) -> np.ndarray:
        """Return the values on the grid of the sorted `x` and `y`, with a row for each `y`."""
        from scipy import interpolate

        columns, rows = np.sort(np.atleast_1d(x)), np.sort(np.atleast_1d(y))
        values = np.reshape(interpolate.bisplev(columns, rows, self.tck, dx, dy), (columns.size, rows.size)).T
        is_outside = ((rows < self.y.min()) | (rows > self.y.max()))[:, None]
        is_outside = is_outside | (columns < self.x.min()) | (columns > self.x.max())
        if self.bounds_error and is_outside.any():
            raise ValueError("interp2d got points outside its domain, and bounds_error is True")
        if self.fill_value is not None:
            values[is_outside] = self.fill_value
        return values[0] if rows.size == 1 else values


def itemfreq(a: ArrayLike) -> np.ndarray:
    """Return a row (value, count) for each distinct value."""
    return np.column_stack(np.unique(a, return_counts=True))


def binom_test(x: Any, n: int = 0, p: float = 0.5, alternative: str = "two-sided") -> float:
    """Return the p-value of `x` successes in `n` trials, or of the pair `x` of successes and failures."""
    from scipy import stats

    success_count, trial_count = (x, n) if np.size(x) == 1 else (x[0], x[0] + x[1])
    return stats.binomtest(int(success_count), int(trial_count), p, alternative).pvalue


def _find_mode(original: Function, a: ArrayLike, axis: int | None = 0, *args: Any, **kwargs: Any) -> ModeResult:
    """Keep the reduced axis, and accept values that are not numbers."""
    values = np.asarray(a)
    if axis is None:
        values, axis = values.ravel(), 0
    kwargs.setdefault("keepdims", True)
    if values.dtype.kind in "iuf":
        return original(values, axis, *args, **kwargs)
    distinct_values, codes = np.unique(values, return_inverse=True)
    mode, count = original(codes.reshape(values.shape), axis, *args, **kwargs)
    return ModeResult(distinct_values[mode], count)


def _squeeze_vectors(original: Function, u: ArrayLike, v: ArrayLike, *args: Any, **kwargs: Any) -> float:
    return original(*(np.atleast_1d(np.asarray(vector).squeeze()) for vector in (u, v)), *args, **kwargs)


def _solve(original: Function, *args: Any, sym_pos: bool = False, **kwargs: Any) -> np.ndarray:
    return original(*args, **kwargs | ({"assume_a": "pos"} if sym_pos else {}))


def adjust_interpolate(interpolate: ModuleType) -> None:
    """Replace the `interp2d` that only raises an error."""
    adapt(interpolate, "interp2d", lambda _, *args, **kwargs: interp2d(*args, **kwargs))


def adjust_stats(stats: ModuleType) -> None:
    """Restore `mode`, and the old name of an interval's confidence."""
    adapt(stats, "mode", _find_mode)
    adapt(stats.rv_continuous, "interval", rename_keywords(alpha="confidence"))


def adjust_distance(distance: ModuleType) -> None:
    """Accept row and column vectors."""
    adapt(distance, _VECTOR_DISTANCES, _squeeze_vectors)


def adjust_linalg(linalg: ModuleType) -> None:
    """Accept the old keywords."""
    adapt(linalg, "eigh eigvalsh", rename_keywords(eigvals="subset_by_index", turbo=None))
    adapt(linalg, "solve", _solve)
    adapt(linalg, "sqrtm", _compute_square_root)


def _compute_square_root(original: Function, A: ArrayLike, disp: bool = True, blocksize: int = 64) -> Any:
    root = original(A)
    return root if disp else (root, np.linalg.norm(root @ root - A) ** 2 / np.linalg.norm(A))


def adjust_sparse_linalg(linalg: ModuleType) -> None:
    """Accept the old name of the iterative solvers' tolerance."""
    adapt(linalg, "bicg bicgstab cg cgs gmres lgmres minres qmr", rename_keywords(tol="rtol"))


def adjust_sparse(sparse: ModuleType) -> None:
    """Add the removed attributes of sparse matrices."""
    add_missing(sparse.spmatrix, A=property(lambda matrix: matrix.toarray()), H=property(lambda matrix: matrix.getH()))
    add_missing(sparse.dok_matrix, _update=sparse.dok_matrix.update)
    add_missing(sparse.dok_matrix, iteritems=sparse.dok_matrix.items, iterkeys=sparse.dok_matrix.keys)
