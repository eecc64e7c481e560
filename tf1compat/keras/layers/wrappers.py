"""Layers that apply another layer in a special way."""

import operator
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.calls import get_mask
from tf1compat.keras.layers.recurrent import SequenceLayer

_MERGES: dict[str | None, Any] = {
    "concat": lambda x, y: ops.concat([x, y], -1),
    "sum": operator.add,
    "mul": operator.mul,
    "ave": lambda x, y: (x + y) / 2,
    None: lambda x, y: [x, y],
}


class Wrapper(Layer):
    """A layer around `layer`."""

    _layer_config_keys: tuple[str, ...] = ("layer",)

    def __init__(self, layer: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if not isinstance(layer, Layer):
            raise ValueError(f"{type(self).__name__} wraps an instance of Layer, got {layer!r}.")
        self.layer = layer

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Any:
        with naming.custom_object_scope(custom_objects or {}):
            return super().from_config(config)


class TimeDistributed(Wrapper):
    """Apply a layer to every step of sequences."""

    supports_masking = True

    def build(self, input_shape: Any) -> None:
        shape = TensorShape(input_shape).with_rank_at_least(3)
        if not self.layer.built:
            self.layer._dtype = self.layer.dtype or self.dtype
            self.layer.build(self.layer._present_shape(TensorShape([None]).concatenate(shape[2:])))
        self.built = self.layer.built = True

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        steps: Any = ops.reshape(inputs, [-1, *_sizes(inputs)[2:]])
        if mask is not None and mask.shape.ndims > 2:
            steps._keras_mask = ops.reshape(mask, [-1, *_sizes(mask)[2:]])
        outputs = self.layer(steps)
        result: Any = ops.reshape(outputs, _sizes(inputs)[:2] + _sizes(outputs)[1:])
        if (inner_mask := get_mask(outputs)) is not None:
            mask = ops.reshape(inner_mask, _sizes(inputs)[:2] + _sizes(inner_mask)[1:])
        elif mask is not None and mask.shape.ndims > 2:  # A step counts if any part of it does.
            mask = ops.reduce_any(ops.cast(mask, dtypes.bool), list(range(2, mask.shape.ndims)))
        result._keras_mask = mask
        return result

    def _mask_outputs(self, inputs: Any, mask: Any) -> Any:
        return None  # `call` has attached the mask.


def _sizes(x: Any) -> list[Any]:
    return [ops.shape(x)[axis] if size is None else size for axis, size in enumerate(x.shape.as_list())]


class Bidirectional(SequenceLayer, Wrapper):
    """Run a recurrent layer both forwards and backwards, and merge the outputs."""

    _layer_config_keys = ("layer", "backward_layer")
    _zeroes_masked_outputs = True

    def __init__(
        self,
        layer: Any,
        merge_mode: str | None = "concat",
        weights: Any = None,
        backward_layer: Any = None,
        **kwargs: Any,
    ) -> None:
        if merge_mode not in _MERGES:
            raise ValueError(f"merge_mode must be one of {list(_MERGES)}, not {merge_mode!r}.")
        self.forward_layer = layer._clone()
        self.backward_layer = backward_layer or layer._clone(go_backwards=not layer.go_backwards)
        if self.forward_layer.go_backwards == self.backward_layer.go_backwards:
            raise ValueError("The two layers of a Bidirectional must differ in go_backwards.")
        for prefix, each in (("forward", self.forward_layer), ("backward", self.backward_layer)):
            each._name, each.zero_output_for_mask = (
                f"{prefix}_{each.name}",
                each.return_sequences and self._zeroes_masked_outputs,
            )
        super().__init__(layer, weights=weights, **kwargs)
        self._omitted_config_keys = ("weights",) if backward_layer else ("weights", "backward_layer")
        self.merge_mode, self.stateful = merge_mode, layer.stateful
        self.return_sequences, self.return_state = layer.return_sequences, layer.return_state

    def build(self, input_shape: Any) -> None:
        for layer in (self.forward_layer, self.backward_layer):
            with name_scope(layer.name):
                layer._num_constants, layer._dtype = self._num_constants, layer._dtype or self._dtype
                layer.build(input_shape)
        self.built = True

    def _list_sublayers(self) -> list[Any]:
        return [self.forward_layer, self.backward_layer]

    def reset_states(self) -> None:
        """Zero the states of both directions."""
        self.forward_layer.reset_states()
        self.backward_layer.reset_states()

    def call(
        self, inputs: Any, training: Any = None, mask: Any = None, initial_state: Any = None, constants: Any = None
    ) -> Any:
        inputs, initial_state, constants = self._split_inputs(inputs, initial_state, constants)
        mask = nest.flatten(mask)[0]
        half = len(initial_state or ()) // 2
        starts = (initial_state[:half], initial_state[half:]) if half else (None, None)
        (ahead, *ahead_states), (behind, *behind_states) = (
            nest.flatten(layer(inputs, mask=mask, initial_state=start, constants=constants))
            for layer, start in zip((self.forward_layer, self.backward_layer), starts)
        )
        if self.return_sequences:
            behind = ops.reverse(behind, [0 if self.forward_layer.time_major else 1])
        merged = _MERGES[self.merge_mode](ahead, behind)
        return [*nest.flatten(merged), *ahead_states, *behind_states] if self.return_state else merged

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        mask = nest.flatten(mask)[0]
        if mask is None or not self.return_sequences:
            return None
        return [mask, mask] if self.merge_mode is None else mask
