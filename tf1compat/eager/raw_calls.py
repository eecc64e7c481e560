"""Skips the conversion and validation of a raw op's arguments when an equivalent call has been made before."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from tf1compat.eager.execution import PreparedOp
from tf1compat.eager.tensors import EagerTensor, VariableHandle
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Operation
from tf1compat.graph.signatures import get_op_signature

MAX_CACHED_CALLS = 4096
_MAX_LITERAL_LENGTH = 8
_LITERAL_TYPES = frozenset({bool, int, str, DType, type(None)})
_TENSOR_TYPES = frozenset({EagerTensor, VariableHandle})


class _CachedCall(NamedTuple):
    prepared: PreparedOp
    inputs: list[EagerTensor | None]  # a converted literal, or None for the next tensor among the arguments


def _describe_argument(value: Any, tensors: list[EagerTensor]) -> object:
    """Return the cache key of an argument and append its tensors. Raises LookupError if it has no key."""
    value_type = type(value)
    if value_type in _TENSOR_TYPES:
        tensors.append(value)
        return value.dtype.name
    if value_type in _LITERAL_TYPES:
        return value_type, value
    if value_type is float:
        return float, value.hex()  # distinguishes 0.0 from -0.0
    if value_type is list or value_type is tuple:
        if all(type(item) is EagerTensor for item in value):
            tensors += value
            return list, *[item.dtype.name for item in value]
        if len(value) <= _MAX_LITERAL_LENGTH and all(type(item) is int for item in value):
            return tuple, *value
    elif getattr(value, "is_eager", False) and hasattr(value, "read_value"):
        return _describe_argument(value.value(), tensors)
    raise LookupError


class RawCallCache:
    """Prepared ops by op type, argument dtypes and literal arguments."""

    def __init__(self) -> None:
        self._calls: dict[Hashable, _CachedCall] = {}

    def run(
        self, op_type: str, args: tuple[Any, ...], kwargs: dict[str, Any], add_node: Callable[..., Any]
    ) -> Operation:
        """Return what `add_node(op_type, *args, **kwargs)` does in eager mode."""
        tensors: list[EagerTensor] = []
        try:
            key = (
                op_type,
                *[_describe_argument(value, tensors) for value in args],
                *[(name, _describe_argument(value, tensors)) for name, value in kwargs.items() if name != "name"],
            )
        except LookupError:
            return add_node(op_type, *args, **kwargs)
        if call := self._calls.get(key):
            if len(tensors) != len(call.inputs):
                remaining = iter(tensors)
                tensors = [next(remaining) if literal is None else literal for literal in call.inputs]
            return call.prepared.execute(tensors)
        op = add_node(op_type, *args, **kwargs)
        self._remember(key, op, args, len(tensors))
        return op

    def _remember(self, key: Hashable, op: Any, args: tuple[Any, ...], tensor_count: int) -> None:
        signature = get_op_signature(op.type)
        # A seeded op's stream belongs to the graph, which restarts it when the global seed is set.
        is_seeded = op.attrs.get("seed") or op.attrs.get("seed2")
        if op.prepared is None or is_seeded or not signature or len(args) < len(signature.inputs):
            return
        is_passed: list[bool] = []
        for parameter, value in zip(signature.inputs, args):
            is_list = isinstance(value, list | tuple)
            has_tensors = any(getattr(item, "is_eager", False) for item in (value if is_list else [value]))
            if is_list and has_tensors and not parameter.is_list:
                return  # The tensors were packed into one input.
            is_passed += [has_tensors] * (len(value) if parameter.is_list else 1)
        if sum(is_passed) != tensor_count:
            return  # An attribute was given as a tensor.
        if len(self._calls) >= MAX_CACHED_CALLS:
            self._calls.clear()
        self._calls[key] = _CachedCall(op.prepared, [None if p else t for p, t in zip(is_passed, op.inputs)])
