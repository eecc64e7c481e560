"""Polyharmonic splines, and warps that they interpolate from control points."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.contrib.image.flows import dense_image_warp
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor

_MIN_SQUARED_DISTANCE = 1e-10  # keeps logarithms and the derivatives of roots finite


def _compute_radial_basis(points: Tensor, centers: Tensor, order: int) -> Tensor:
    """Return `r ** order` for the distance `r` of each point from each center, times `log(r)` for an even order."""
    squares = ops.reduce_sum(ops.squared_difference(points[:, :, None], centers[:, None]), -1)
    bounded = ops.maximum(squares, _MIN_SQUARED_DISTANCE)
    powers = bounded ** (order / 2)
    return powers if order % 2 else 0.5 * powers * ops.log(bounded)


def _append_ones(points: Tensor) -> Tensor:
    return ops.pad(points, [[0, 0], [0, 0], [0, 1]], constant_values=1)


def interpolate_spline(
    train_points: Any,
    train_values: Any,
    query_points: Any,
    order: int,
    regularization_weight: float = 0.0,
    name: str = "interpolate_spline",
) -> Tensor:
    """Fit a spline to [batch, n, k] values at [batch, n, d] points, and evaluate it at `query_points`."""
    with name_scope(name):
        centers, values, queries = map(ops.convert_to_tensor, (train_points, train_values, query_points))
        if centers.shape[-1].value is None or values.shape[-1].value is None:
            raise ValueError(f"The last sizes of {centers.shape} and {values.shape} must be known.")
        radial, affine = _compute_radial_basis(centers, centers, order), _append_ones(centers)
        if regularization_weight > 0:
            radial += regularization_weight * ops.eye(ops.shape(centers)[1], dtype=centers.dtype)
        # The extra equations make the radial weights orthogonal to every affine function.
        margin = [0, centers.shape[-1].value + 1]
        constraints = ops.pad(ops.matrix_transpose(affine), [[0, 0], [0, 0], margin])
        system = ops.concat([ops.concat([radial, affine], 2), constraints], 1)
        weights = ops.matrix_solve(system, ops.pad(values, [[0, 0], margin, [0, 0]]))
        basis = ops.concat([_compute_radial_basis(queries, centers, order), _append_ones(queries)], 2)
        return ops.matmul(basis, weights)


def _list_boundary_points(height: int, width: int, interval_count: int) -> np.ndarray:
    """Return the points that divide each edge of an image into equal intervals."""
    grid = np.indices([interval_count + 1] * 2).reshape(2, -1).T
    on_edge = (grid % interval_count == 0).any(1)
    return grid[on_edge] * [height - 1, width - 1] / interval_count


def sparse_image_warp(
    image: Any,
    source_control_point_locations: Any,
    dest_control_point_locations: Any,
    interpolation_order: int = 2,
    regularization_weight: float = 0.0,
    num_boundary_points: int = 0,
    name: str = "sparse_image_warp",
) -> tuple[Tensor, Tensor]:
    """Warp a batch so that each source point moves to its destination. Return the images and the dense flow."""
    with name_scope(name):
        image, points = ops.convert_to_tensor(image), ops.convert_to_tensor(dest_control_point_locations)
        flows = points - source_control_point_locations
        _, height, width, _ = image.shape.as_list()
        if None in (height, width):
            raise ValueError(f"The height and width of image must be known, but its shape is {image.shape}.")

        def tile_over_batch(locations: np.ndarray) -> Tensor:
            return ops.tile(ops.constant(locations[None], points.dtype), [ops.shape(image)[0], 1, 1])

        if num_boundary_points > 0:
            fixed = tile_over_batch(_list_boundary_points(height, width, num_boundary_points))
            points, flows = ops.concat([points, fixed], 1), ops.concat([flows, ops.zeros_like(fixed)], 1)
        pixels = tile_over_batch(np.indices([height, width]).reshape(2, -1).T)
        flows = interpolate_spline(points, flows, pixels, interpolation_order, regularization_weight)
        flows = ops.reshape(flows, [-1, height, width, 2])
        return dense_image_warp(image, flows), flows
