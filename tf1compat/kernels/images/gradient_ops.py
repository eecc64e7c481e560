"""TF's gradient ops for resizing and cropping, each as the pullback of its forward kernel."""

from typing import Any

import numpy as np

from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import Node, find_kernel, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace, jax


def _pulled_back(xp: Namespace, op_type: str, attrs: dict[str, Any], inputs: list[Array], wrt: int, g: Array) -> Array:
    forward: Any = find_kernel(op_type, attrs)
    function = bind_attributes(forward.compute, attrs, attrs=attrs)

    def varied(x: Array) -> Array:
        return function(xp, *inputs[:wrt], x, *inputs[wrt + 1 :]).astype(g.dtype)

    return jax.vjp(varied, xp.asarray(inputs[wrt]).astype(g.dtype))[1](xp.asarray(g))[0]


def _size(images: Array) -> np.ndarray:
    return np.array(images.shape[1:3], np.int32)


@kernel(
    "ResizeBilinearGrad ResizeBicubicGrad",
    infer_shape=lambda node: node.shapes[1],
    shape_only_inputs=(1,),
    jax_only=True,
)
def resize_grad(xp: Namespace, g: Array, images: Array, *, op: Operation) -> Array:
    inputs = [xp.zeros(images.shape, g.dtype), _size(g)]
    return _pulled_back(xp, op.type.removesuffix("Grad"), op.attrs, inputs, 0, g)


def _original_shape(node: Node) -> Shape:
    batch, _, _, depth = node.shapes[0] or (None,) * 4
    return (batch, *(node.value_as_shape(1) or (None, None)), depth)


@kernel("ResizeNearestNeighborGrad", infer_shape=_original_shape, static_inputs=(1,), jax_only=True)
def nearest_grad(xp: Namespace, g: Array, size: Array, *, op: Operation) -> Array:
    return resize_grad(xp, g, xp.zeros((g.shape[0], *size.tolist(), g.shape[3])), op=op)


def _crop_attributes(method: str) -> dict[str, Any]:
    return {"method": method, "extrapolation_value": 0.0}


@kernel("CropAndResizeGradImage", infer_shape=lambda node: node.value_as_shape(3), static_inputs=(3,), jax_only=True)
def crop_grad_image(xp: Namespace, g: Array, boxes: Array, owners: Array, shape: Array, *, method: str) -> Array:
    inputs = [xp.zeros(shape.tolist(), g.dtype), boxes, owners, _size(g)]
    return _pulled_back(xp, "CropAndResize", _crop_attributes(method), inputs, 0, g)


@kernel("CropAndResizeGradBoxes", infer_shape=lambda node: node.shapes[2], jax_only=True)
def crop_grad_boxes(xp: Namespace, g: Array, images: Array, boxes: Array, owners: Array, *, method: str) -> Array:
    return _pulled_back(xp, "CropAndResize", _crop_attributes(method), [images, boxes, owners, _size(g)], 1, g)
