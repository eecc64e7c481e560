"""Layers that average values by how well their keys match a query."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.configured import known_size


class Attention(Layer):
    """Attend by dot products. The inputs are `[query, value]` or `[query, value, key]`."""

    scale: Any = None
    _extra_config_keys = ("causal",)

    def __init__(self, use_scale: bool = False, **kwargs: Any) -> None:
        self.use_scale, self.causal = use_scale, kwargs.pop("causal", False)
        super().__init__(**kwargs)

    def build(self, input_shape: Any) -> None:
        if not isinstance(input_shape, list) or len(input_shape) not in (2, 3):
            raise ValueError(f"Layer {self.name} takes [query, value] or [query, value, key].")
        if self.use_scale:
            self.scale = self._add_scale(input_shape)
        self.built = True

    def _add_scale(self, input_shape: Any) -> Any:
        return self.add_weight("scale", (), initializer="ones")

    def _scores(self, query: Any, key: Any) -> Any:
        scores = ops.matmul(query, key, transpose_b=True)
        return scores * self.scale if self.use_scale else scores

    def call(self, inputs: Any, mask: Any = None) -> Any:
        query, value, key = inputs[0], inputs[1], inputs[-1]
        query_mask, value_mask = mask[:2] if mask else (None, None)
        scores = self._scores(query, key)
        allowed = ops.ones_like(scores)
        if value_mask is not None:
            allowed *= ops.cast(value_mask, scores.dtype)[:, None, :]
        if self.causal:
            allowed = ops.matrix_band_part(allowed, -1, 0)
        outputs = ops.matmul(nn.softmax(scores - 1e9 * (1 - allowed)), value)
        return outputs if query_mask is None else outputs * ops.cast(query_mask, outputs.dtype)[..., None]

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return mask[0] if mask else None


class AdditiveAttention(Attention):
    """Attend by the sum of `tanh(query + key)`."""

    def __init__(self, use_scale: bool = True, **kwargs: Any) -> None:
        super().__init__(use_scale, **kwargs)

    def _add_scale(self, input_shape: Any) -> Any:
        return self.add_weight("scale", [known_size(input_shape[1], -1, self)])

    def _scores(self, query: Any, key: Any) -> Any:
        matches = ops.tanh(ops.expand_dims(query, -2) + ops.expand_dims(key, -3))
        return ops.reduce_sum(self.scale * matches if self.use_scale else matches, -1)
