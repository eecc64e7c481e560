"""The built-in gradient function of each op type, under TF's private name, such as `_TanhGrad`."""

from tf1compat.graph.registry import find_kernel
from tf1compat.ops.autodiff.registry import GradientFunction, find_builtin_gradient


def __getattr__(name: str) -> GradientFunction:
    op_type = name.removeprefix("_").removesuffix("Grad")
    if name == f"_{op_type}Grad" and find_kernel(op_type) and (function := find_builtin_gradient(op_type)):
        return function
    raise AttributeError(name)
