"""The base classes of recurrent cells, and the shapes of their states."""

import collections
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.layers.base import Layer


class LSTMStateTuple(collections.namedtuple("LSTMStateTuple", "c h")):
    """An LSTM's memory `c` and output `h`."""

    __slots__ = ()

    @property
    def dtype(self) -> Any:
        if self.c.dtype != self.h.dtype:
            raise TypeError(f"The state has two types: c is {self.c.dtype.name} and h is {self.h.dtype.name}.")
        return self.c.dtype


def known_size(size: Any) -> TensorShape:
    """Return what is known of a size: an integer, a shape, or a tensor that holds either."""
    return TensorShape(constant_value(size) if isinstance(size, Tensor) else size)


def size_vector(size: Any) -> Any:
    """Return a size as an integer vector, or None if part of it is unknown."""
    if not isinstance(size, Tensor):
        shape = TensorShape(size)
        return ops.constant(shape.as_list(), dtypes.int32) if shape.is_fully_defined() else None
    if size.shape.ndims not in (0, 1):
        raise ValueError(f"A size must be a scalar or a vector, not {size}.")
    return ops.expand_dims(size, 0) if size.shape.ndims == 0 else size


def batch_shape(batch_size: Any, size: Any) -> Tensor:
    """Return the shape of a batch of items of one size."""
    parts = size_vector(batch_size), size_vector(size)
    if any(part is None for part in parts):
        raise ValueError(f"The batch size {batch_size} and the size {size} must both be known.")
    return ops.concat(parts, 0)


def set_batch_shape(tensor: Tensor, leading: Any, size: Any) -> None:
    """Record that a tensor has the shape `leading` followed by `size`."""
    for part in leading, size:
        size_vector(part)  # Unused, but TF makes these nodes, and later seeds count them.
    tensor.set_shape(known_size(leading).concatenate(known_size(size)))


def zero_state_tensors(state_size: Any, batch_size: Any, dtype: Any) -> Any:
    """Return a batch of zeros for each size in a structure."""

    def zeros(size: Any) -> Tensor:
        tensor = ops.zeros(batch_shape(batch_size, size), dtype)
        set_batch_shape(tensor, batch_size, size)
        return tensor

    return nest.map_structure(zeros, state_size)


def assert_like_rnncell(cell_name: str, cell: Any) -> None:
    """Raise TypeError unless `cell` can be used as a recurrent cell."""
    # The sizes are looked up without being evaluated, since a cell may know them only once it is built.
    lacking = [name for name in ("output_size", "state_size") if name not in dir(cell) and not hasattr(cell, name)]
    if not (hasattr(cell, "zero_state") or hasattr(cell, "get_initial_state")):
        lacking.append("zero_state")
    if not callable(cell):
        lacking.append("__call__")
    if lacking:
        raise TypeError(f"'{cell_name}' ({cell!r}) is not an RNNCell: it lacks {', '.join(lacking)}.")


def input_depth(shape: Any) -> int:
    """Return the last size of a cell's input, which must be known."""
    depth = TensorShape(shape)[-1].value
    if depth is None:
        raise ValueError(f"The last dimension of a cell's input must be known, but its shape is {shape}.")
    return depth


class RNNCell(Layer):
    """One step of a recurrent net: maps an input and a state to an output and the next state."""

    _first_scope: Any = None

    def __init__(self, trainable: bool = True, name: Any = None, dtype: Any = None, **kwargs: Any) -> None:
        super().__init__(trainable=trainable, name=name, dtype=dtype, **kwargs)

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        if scope is not None:
            with ops.variable_scope(scope, custom_getter=self._track_variable) as entered:
                return super().__call__(inputs, state, scope=entered)
        self._first_scope = self._first_scope or ops.get_variable_scope()
        with ops.variable_scope(self._first_scope, custom_getter=self._track_variable):
            return super().__call__(inputs, state)

    def __deepcopy__(self, memo: dict[int, Any]) -> RNNCell:
        """Return a cell like this one, which will find its own variables in the scope of its first call."""

        def copied(value: Any) -> Any:
            if isinstance(value, Layer):
                return memo.get(id(value)) or copied_layer(value)
            if isinstance(value, list | tuple | dict):
                return nest.rebuild(value, [copied(part) for part in nest.children(value)])
            return value

        def copied_layer(layer: Any) -> Any:
            twin = memo[id(layer)] = object.__new__(type(layer))
            vars(twin).update(copied(vars(layer)), built=False, _scope=None, _first_scope=None, _projections={})
            vars(twin).update(_trainable_weights=[], _non_trainable_weights=[])
            return twin

        return copied_layer(self)

    def _track_variable(self, getter: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        variable = getter(*args, **kwargs)
        first = variable._get_variable_list()[0] if hasattr(variable, "_get_variable_list") else variable
        listed = self._trainable_weights if getattr(first, "trainable", False) else self._non_trainable_weights
        if not any(variable is other for other in listed):
            listed.append(variable)
        return variable

    @property
    def state_size(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define state_size.")

    @property
    def output_size(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define output_size.")

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: Any = None) -> Any:
        """Return the zero state for a batch like `inputs`, or for a batch size and type."""
        if inputs is not None:
            inputs = ops.convert_to_tensor(inputs, name="inputs")
            if batch_size is not None and known_size(batch_size) != inputs.shape[:1]:
                raise ValueError(f"The batch size {batch_size} differs from that of {inputs}.")
            if dtype is not None and inputs.dtype != dtype:
                raise ValueError(f"The type {dtype} differs from that of {inputs}.")
            batch_size, dtype = inputs.shape[0].value or ops.shape(inputs)[0], inputs.dtype
        if batch_size is None or dtype is None:
            raise ValueError("An initial state needs inputs, or both batch_size and dtype.")
        return self.zero_state(batch_size, dtype)

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        """Return a state of zeros for a batch."""
        with name_scope(type(self).__name__ + "ZeroState", values=[batch_size]):
            return zero_state_tensors(self.state_size, batch_size, dtype)


class LayerRNNCell(RNNCell):
    """A cell that makes its variables in `build`."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None, *args: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        return Layer.__call__(self, inputs, state, *args, scope=scope, **kwargs)


class UnitSizes:
    """For cells whose output and state both have `_num_units` entries."""

    _num_units: Any

    @property
    def state_size(self) -> Any:
        return self._num_units

    @property
    def output_size(self) -> Any:
        return self._num_units


class LSTMSizes(UnitSizes):
    """For cells with a memory and an output, which may be projected, and may be joined into one state tensor."""

    _num_proj: Any = None
    _state_is_tuple = True

    @property
    def state_size(self) -> Any:
        sizes = LSTMStateTuple(self._num_units, self._num_proj or self._num_units)
        return sizes if self._state_is_tuple else sizes.c + sizes.h

    @property
    def output_size(self) -> Any:
        return self._num_proj or self._num_units

    def _split_state(self, state: Any) -> Any:
        if self._state_is_tuple:
            return state
        units = self._num_units
        return ops.slice(state, [0, 0], [-1, units]), ops.slice(state, [0, units], [-1, self.output_size])

    def _join_state(self, c: Tensor, h: Tensor) -> Any:
        return LSTMStateTuple(c, h) if self._state_is_tuple else ops.concat([c, h], 1)
