"""Python's operators on tensors and variables. The nodes are made in `ops/`, which loads on first use."""

from collections.abc import Callable
from typing import Any

from tf1compat.graph.modes import modes

_BINARY_OPERATORS = ("add", "sub", "mul", "div", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor")


def _define_binary(name: str) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    def forward(self: Any, other: Any) -> Any:
        from tf1compat.ops.math.operators import binary_operator

        return binary_operator(name, self, other, False)

    def reflected(self: Any, other: Any) -> Any:
        from tf1compat.ops.math.operators import binary_operator

        return binary_operator(name, other, self, True)

    return forward, reflected


def _define_operator(name: str) -> Callable[..., Any]:
    def apply(*operands: Any) -> Any:
        from tf1compat import ops

        return getattr(ops, name)(*operands)

    return apply


class Operators:
    """Arithmetic, comparison and slicing. `==` stays identity, as in TF 1."""

    __slots__ = ()
    OVERLOADABLE_OPERATORS = {
        *(f"__{side}{name}__" for name in _BINARY_OPERATORS for side in ("", "r")),
        *(f"__{name}__" for name in ("lt", "le", "gt", "ge", "neg", "abs", "invert", "getitem")),
    }
    __array_priority__ = 100  # so that `array * tensor` comes to us

    __add__, __radd__ = _define_binary("add")
    __sub__, __rsub__ = _define_binary("sub")
    __mul__, __rmul__ = _define_binary("mul")
    __div__, __rdiv__ = _define_binary("div")
    __truediv__, __rtruediv__ = _define_binary("truediv")
    __floordiv__, __rfloordiv__ = _define_binary("floordiv")
    __mod__, __rmod__ = _define_binary("mod")
    __pow__, __rpow__ = _define_binary("pow")
    __matmul__, __rmatmul__ = _define_binary("matmul")
    __and__, __rand__ = _define_binary("and")
    __or__, __ror__ = _define_binary("or")
    __xor__, __rxor__ = _define_binary("xor")
    __lt__, __le__ = _define_operator("less"), _define_operator("less_equal")
    __gt__, __ge__ = _define_operator("greater"), _define_operator("greater_equal")
    __neg__, __abs__, __invert__ = (
        _define_operator("negative"),
        _define_operator("abs"),
        _define_operator("logical_not"),
    )

    def __getitem__(self, key: Any) -> Any:
        from tf1compat.ops.arrays.slicing import getitem

        return getitem(self, key)


class ElementwiseEquality:
    """`==` and `!=` of eager values, which compare elements once `tf.enable_tensor_equality` has been called."""

    __slots__ = ()
    is_eager: bool
    __hash__ = object.__hash__

    def __eq__(self, other: object) -> Any:
        return self._compare_elements("equal", other) if self._compares_elements(other) else NotImplemented

    def __ne__(self, other: object) -> Any:
        return self._compare_elements("not_equal", other) if self._compares_elements(other) else NotImplemented

    def _compares_elements(self, other: object) -> bool:
        return modes.tensor_equality and self.is_eager and other is not None

    def _compare_elements(self, comparison: str, other: object) -> Any:
        from tf1compat import ops

        try:
            operand = ops.convert_to_tensor(other, preferred_dtype=self.dtype)  # type: ignore[attr-defined]
            ops.broadcast_static_shape(self.shape, operand.shape)  # type: ignore[attr-defined]
        except TypeError, ValueError:
            return NotImplemented
        return getattr(ops, comparison)(self, operand)
